import { Arguments } from "./arguments";
import { setOf, type Word } from "./types";

/** These are known to honour the option. Others may ignore it, or hand it to a script that does. */
const HAS_DRY_RUN = setOf("git hg kubectl oc helm aws bq wrangler rsync rclone make semantic-release eksctl supabase");
const PACKAGE_MANAGERS = setOf("npm pnpm yarn bun cargo poetry uv");
const SHORT_IN_GIT = setOf("push clean rm prune");
/** These may hand `--help` on to a script or a remote command. */
const PASSES_ON = setOf("ssh just task make rake composer heroku docker podman");
const IS_ON = /^--dry-?run(=(client|server|true))?$/;

/** Whether the command only says what it would do, or prints its help. */
export function isDryRun(name: string, subcommand: string, args: Word[]): boolean {
  const separator = args.findIndex(({ text }) => text === "--");
  const own = args.slice(0, separator < 0 ? undefined : separator).map(({ text }) => text);
  const mentions = own.filter((text) => /^--(no-)?dry-?run/.test(text));
  if (mentions.some((text) => !IS_ON.test(text)) || own[own.indexOf("--dry-run") + 1] === "false") return false;
  const asksForHelp = separator < 0 && own.at(-1) === "--help";
  if (PACKAGE_MANAGERS.has(name)) return subcommand === "publish" && (asksForHelp || mentions.length > 0);
  if (name === "git" && SHORT_IN_GIT.has(subcommand) && new Arguments(args, "-e -o").has("-n")) return true;
  return (asksForHelp && !PASSES_ON.has(name)) || (mentions.length > 0 && HAS_DRY_RUN.has(name));
}
