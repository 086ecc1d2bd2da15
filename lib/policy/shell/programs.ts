import { git } from "./git";
import { reader } from "./readers";
import { runner } from "./runners";
import { findSubcommand } from "./subcommands";
import type { Input, Use, Word } from "./types";
import { writer } from "./writers";

/** What a program does with its arguments, as far as that is known here. */
export interface Behaviour {
  uses?: Use[];
  readOnly?: boolean;
  subcommand?: string;
  opaque?: boolean;
  /** The directories that it enters first, one after the other. */
  chdir?: Word[];
  /** The commands that it runs. */
  commands?: { words: Word[]; chdir?: Word[] }[];
  /** The shell scripts that it runs. */
  scripts?: Word[];
  /** Those run in the calling shell, whose directory and variables they share. */
  sameShell?: boolean;
  /** The file that it runs as code. */
  codeFile?: Word;
  /** The commands whose output it runs as code. */
  codeFrom?: string[];
  assigns?: string[];
  /** The file names that it prints, as patterns. */
  listed?: Word[];
}

/** In quotes, `.*Foo` or `.items[0]` is a regular expression or a query, and the shell finds no files for it. */
const EXPRESSION = /\.\*|\.\w{0,64}\[/;

/** Any other argument of an unknown program may be a file. */
function namedFiles(args: Word[]): Use[] {
  return args
    .filter(({ text, pattern }) => (!text.startsWith("-") || /[=@]/.test(text)) && (pattern || !isExpression(text)))
    .map((word) => [word, "named"]);
}

function isExpression(text: string): boolean {
  return EXPRESSION.test(text) && !text.includes(".env");
}

export function behaviourOf(name: string, args: Word[], input: Input): Behaviour {
  const known =
    name === "git" ? git(args) : (runner(name, args, input) ?? writer(name, args, input) ?? reader(name, args, input));
  const behaviour = known ?? {};
  return {
    ...behaviour,
    uses: (behaviour.uses ?? namedFiles(args)).flatMap(withInnerPath),
    subcommand: behaviour.subcommand ?? findSubcommand(name, args),
  };
}

/** A path may stand inside an argument, as in `--env-file=.env`, `file=@key.pem` or `HEAD:.env`. */
function withInnerPath(use: Use): Use[] {
  const [word, access] = use;
  if (access !== "read" && access !== "named") return [use];
  if (/^[a-z][a-z+]*:\/\//i.test(word.text) && !word.text.startsWith("file:")) return [];
  const at = Math.max(...[..."=@:<"].map((mark) => word.text.lastIndexOf(mark)));
  return at < 0 ? [use] : [use, [{ ...word, text: word.text.slice(at + 1) }, access]];
}
