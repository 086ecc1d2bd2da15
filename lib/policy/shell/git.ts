import { Arguments } from "./arguments";
import type { Behaviour } from "./programs";
import { literal, setOf, type Use, type Word } from "./types";

const READS = setOf(
  "status diff log show blame grep ls-files ls-tree rev-parse rev-list describe shortlog merge-base cat-file check-ignore",
);
const CHANGES = setOf(
  "add am apply checkout cherry-pick clean commit merge mv pull rebase reset restore revert rm stash switch",
);
const LISTS = /^(branch|tag|remote|stash list|worktree list)( (-[avrl]+|--(all|list|show-current|verbose)))*$/;
/** The options with a value that come before the subcommand. */
export const GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env";
const LEADS_UP = /(^|\/)\.\.(\/|$)|^[/:]/;

function listsFiles(subcommand: string, own: Arguments): boolean {
  if (subcommand === "grep") return own.has("-l --files-with-matches --name-only");
  return subcommand === "ls-files" || (subcommand === "diff" && own.has("--name-only") && !own.has("--no-index"));
}

/** What a git command runs besides itself. */
function inner(subcommand: string, args: Word[]): Pick<Behaviour, "scripts" | "commands"> {
  const { operands } = new Arguments(args, "", true);
  if (subcommand === "rebase") return { scripts: new Arguments(args, "-x --exec").values("-x --exec") };
  if (subcommand === "bisect" && operands[0]?.text === "run") return { commands: [{ words: operands.slice(1) }] };
  if (subcommand !== "submodule" || operands[0]?.text !== "foreach") return {};
  const words = new Arguments(operands.slice(1), "", true).operands;
  return words.length === 1 ? { scripts: words } : { commands: [{ words }] };
}

export function git(args: Word[]): Behaviour {
  const global = new Arguments(args, GIT_OPTIONS, true);
  const [verb = literal(""), ...rest] = global.operands;
  const subcommand = verb.text;
  const own = new Arguments(rest, "-m --message -b --branch --depth --output --grep -e");
  const readOnly =
    (READS.has(subcommand) || LISTS.test(global.operands.map(({ text }) => text).join(" "))) &&
    !global.has("-c --config-env --exec-path") &&
    !own.has("--output --ext-diff -O --open-files-in-pager") &&
    !args.some(({ dynamic }) => dynamic);
  const operands =
    subcommand === "check-ignore" ? [] : own.operands.slice(subcommand === "grep" && !own.has("-e") ? 1 : 0);
  const uses = [...operands, ...own.values("-F --file")].map((file): Use => [file, readOnly ? "read" : "named"]);
  const written = own.values("--output");
  if (CHANGES.has(subcommand) && !readOnly) written.push(literal("."), ...global.values("--git-dir --work-tree"));
  const removed = subcommand === "worktree" && own.operands[0]?.text === "remove" ? own.operands.slice(1) : [];
  if (subcommand === "clone") written.push(own.operands[1] ?? literal("."));
  if (subcommand === "config" && own.has("--global --system") && (own.operands.length > 1 || own.has("--unset")))
    written.push(literal("~/.gitconfig"));
  return {
    ...inner(subcommand, rest),
    subcommand,
    readOnly,
    uses: [...uses, ...written.map((file): Use => [file, "write"]), ...removed.map((file): Use => [file, "delete"])],
    chdir: global.values("-C"),
    opaque: verb.dynamic || verb.pattern || global.values("-c --config-env").some(({ text }) => /^alias\./i.test(text)),
    listed:
      listsFiles(subcommand, own) && !operands.some(({ text }) => LEADS_UP.test(text)) ? [literal("./*")] : undefined,
  };
}
