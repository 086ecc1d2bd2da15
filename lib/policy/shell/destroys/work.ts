// Commands that discard uncommitted changes, or the commits that version control could restore them from.
import { Arguments } from "@/lib/policy/shell/arguments";
import { GIT_OPTIONS } from "@/lib/policy/shell/git";
import type { Project } from "@/lib/policy/shell/paths";
import type { TouchedFile } from "@/lib/policy/shell/types";
import { always, byProgram, Call, says } from "./call";

/** What no branch may be called, or what ends like a file's name and not like the version `1.x`. */
const LOOKS_LIKE_PATH = /^[.:/]|\/$|[*?[]|\/\.|\.(?!x$)[a-z][a-z\d]{0,7}$|(^|\/)([A-Z][a-z]+file|README|LICENSE)$/;
const FORCE = "-f --force";

/** Git takes an operand for a branch or for a path, whichever exists. Only the text is known here. */
function checksOutFiles(call: Call): boolean {
  if (call.has(`${FORCE} -p --patch --pathspec-from-file`)) return true;
  // The last two settle a conflict.
  if (call.has("-b -B --orphan -t --track --detach --ours --theirs")) return false;
  const separator = call.args.findIndex(({ text }) => text === "--");
  if (separator >= 0) return separator < call.args.length - 1;
  const [first, second] = call.options.operands;
  return second !== undefined || (first !== undefined && !first.dynamic && LOOKS_LIKE_PATH.test(first.text));
}

const GIT = byProgram({
  checkout: checksOutFiles,
  restore: (call) => call.has("-W --worktree") || !call.has("-S --staged --ours --theirs"),
  reset: (call) => call.has("--hard"),
  switch: (call) => call.has(`${FORCE} --discard-changes`),
  rm: (call) => call.has(FORCE) && !call.has("--cached"),
  "checkout-index submodule": (call) => call.has(FORCE),
  "read-tree": (call) => call.has("--reset") && call.has("-u"),
  worktree: (call) => call.says("remove") && call.has(FORCE),
  stash: ({ operands }) => operands[0] === "drop" || operands[0] === "clear",
  branch: (call) => call.has("-D") || (call.has("-d --delete") && call.has(FORCE)),
  "update-ref": (call) => call.has("-d"),
  reflog: says("expire", "delete", "drop"),
  gc: ({ options }) => options.values("--prune").some(({ text }) => text === "now" || text === "all"),
  "clean prune filter-branch": always,
  "filter-repo": (call) => !call.has("--analyze"),
});

export const WORK = byProgram({
  git({ args }) {
    const [verb, ...rest] = new Arguments(args, GIT_OPTIONS, true).operands;
    return GIT.get(verb?.text ?? "")?.(new Call(rest, "", "-b -B -m --message -s --source")) ?? false;
  },
  hg: (call) =>
    /^(revert|purge|clean|strip|rollback)$/.test(call.operands[0] ?? "") ||
    (call.says("update", "up", "checkout", "co") && call.has("-C --clean")),
  svn: (call) => call.operands[0] === "revert" || call.has("--remove-unversioned"),
});

const REPOSITORY = /\/\.(git|hg|svn|jj)(\/|$)/;
/** A stale lock, a draft of a commit message and a hook hold no work. */
const REPLACEABLE = /\.lock$|_EDITMSG(\.sw.)?$|\/\.git\/hooks\//;
const EVERYTHING = /\/(\*+|\*\.\*|\.\*|\.\[[!^]\.\]\*)$/;

/** Whether this removes a repository's own files, or all that the project or the working directory holds. */
export function removesWork({ path, access }: TouchedFile, project: Project): boolean {
  if (access !== "delete" && access !== "move") return false;
  if (REPOSITORY.test(path)) return !REPLACEABLE.test(path);
  const folder = path.replace(EVERYTHING, "").replace(/\/\*\*$/, "");
  return access === "delete" && (folder === project.root || folder === project.cwd.text);
}
