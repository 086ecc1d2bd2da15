/** `named` is an argument of a program that is not known here, which may do anything with it. */
export type Access = "read" | "write" | "move" | "delete" | "named";

/** An item of `files` in a condition; docs/policy.md describes the fields. */
export interface TouchedFile {
  path: string;
  access: Access;
  place: "project" | "temp" | "outside" | "unknown";
}

/** An item of `commands` in a condition; docs/policy.md describes the fields. */
export interface ShellCommand {
  name: string;
  args: string[];
  subcommand: string;
  line: string;
  dynamic: boolean;
  opaque: boolean;
  readOnly: boolean;
  dryRun: boolean;
  destroys: "" | "work" | "data" | "infrastructure";
  files: TouchedFile[];
  redirects: TouchedFile[];
  pipedFrom: string[];
  codeFrom: string[];
  expands: string[];
  assigns: string[];
}

/** A word after quote removal and the expansions that the text alone decides. */
export interface Word {
  text: string;
  /** Part of it is known only when it runs, and stands as it was written. */
  dynamic: boolean;
  /** It holds an unquoted wildcard. */
  pattern?: boolean;
  /** The commands whose output is substituted into it. */
  from?: string[];
}

export type Use = [file: Word, access: Access];

/** A command's standard input. */
export interface Input {
  /** The commands whose output arrives there. */
  from: string[];
  /** A here-document or here-string. */
  text?: Word;
  /** What `echo` or the like has put into the pipe. */
  piped?: Word;
  file?: Word;
  /** The file names that arrive, as patterns. */
  listed?: Word[];
}

export function literal(text: string): Word {
  return { text, dynamic: false };
}

/** A set from words with spaces between. */
export function setOf(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}
