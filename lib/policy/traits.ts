import { type Exact, ExactNumber } from "@/lib/model/json";
import type { Verdict } from "@/lib/model/types/verdict";
import { conditionCompiler } from "./conditions";
import type { Condition, Policy, Subject } from "./policy";
import { REQUEST_VARIABLES, RequestVariables } from "./variables";

/** How far a rule may go on the strength of one request. Plain data. */
export type Traits =
  /** Something better than a name says which calls are reads: those that meet `when`, or all. */
  | { kind: "known"; when: string | null; isRead: boolean }
  /** The payload is a program, or too deep to pin down, so earlier calls say nothing about the next. */
  | { kind: "open"; why: string }
  /** `values` has every key, with its value in CEL if that is short. `steering` are the keys that choose what happens. */
  | { kind: "flat"; values: Record<string, string | null>; steering: string[] };

const MAX_KEYS = 20;
const MAX_LITERAL = 120;

const anyOf = (words: string): RegExp => new RegExp(`(^| )(${words.trim().replace(/\s+/g, "|")})s?( |$)`);

const SHELLS = anyOf("bash shell sh zsh");
const EDITORS = /^(str_replace_editor|str_replace_based_edit_tool|file_editor)$/i;
const IN_PROJECT = "files.all(f, f.place == 'project')";
const SHELL_READ = `has(payload.command) && size(commands) > 0 && commands.all(c, c.readOnly) && ${IN_PROJECT}`;
const EDITOR_READ = `payload.command == 'view' && ${IN_PROJECT}`;

/** Actions, and fields, whose text is commonly run. */
const RUNNERS = anyOf(`exec execute eval run bash shell sh zsh powershell pwsh cmd terminal console repl python ipython
  node script sql mysql psql postgres sqlite redis mongo mongodb db database query graphql cypher kubectl cli`);
const PROGRAMS = anyOf("command cmd script code sql statement stmt program arg argv argument snippet patch pipeline");
const LOOKS_RUN = [
  /^[\s(]*(select\b|with\s+\w+\s+as\b|explain\s|pragma\s|match\s*\(|(show|describe|desc)\s+\w+\s*;?\s*$|--|\/\*)/i,
  /^\s*(\{|(query|mutation)\b[^{\n]{0,200}\{|(GET|HEAD|KEYS|SCAN|SHOW) |\w+(\.\w+)+\()/,
  /^\s*(ls|cat|head|tail|grep|rg|find|pwd|echo|ps|df|du|wc|dir|cd|git|docker|kubectl|aws|gh|npm|curl|Get-\w+)\s/,
];

/** Fields that choose the operation, the recipient or the sum. */
const STEERING = anyOf(`op operation action method mode type kind verb subcommand function tool task intent
  to cc bcc recipient receiver url uri endpoint host channel env environment amount price total sum`);
const READ_VERBS =
  /^(get|head|list|ls|read|view|show|select|search|find|fetch|query|status|describe|check|info|plan|preview|diff)(?![a-z])/;

/** `listFiles` and `list_files` give "list files". */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ");
}

/** Text in CEL. Beside what would end it, `$` is escaped, which could begin a secret's reference. */
export function celText(text: string): string {
  const escaped = text.replace(/[^ -~]|[$'"\\]/gu, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
  return `'${escaped}'`;
}

function literalOf(value: Exact): string | null {
  let literal: string | null = null;
  if (typeof value === "string") {
    literal = value.length <= MAX_LITERAL && !/\p{Cs}/u.test(value) ? celText(value) : null;
  } else if (value instanceof ExactNumber) {
    literal = /^-?\d{1,15}(\.\d{1,6})?$/.test(value.text) ? value.text.replace(/\.0+$|(\.\d*[1-9])0+$/, "$1") : null;
  } else if (Array.isArray(value)) {
    const items = value.length <= MAX_KEYS ? value.map(literalOf) : [null];
    literal = items.includes(null) ? null : `[${items.join(", ")}]`;
  } else if (!(value instanceof Map)) literal = String(value);
  return literal !== null && literal.length <= 4 * MAX_LITERAL ? literal : null;
}

function flatTraits({ action, payload }: Subject): Traits {
  if (payload.size > MAX_KEYS) return { kind: "open", why: `Its payload has more than ${MAX_KEYS} fields` };
  const isRunner = RUNNERS.test(wordsOf(action));
  const values: [string, string | null][] = [];
  const steering: string[] = [];
  for (const [key, value] of payload) {
    if (!/^[!-~]{1,64}$/.test(key)) return { kind: "open", why: "Its payload has a field with an unusual name" };
    const items = [value].flat();
    if (items.some((item) => item instanceof Map || Array.isArray(item)))
      return { kind: "open", why: `Its field ${key} is nested, and may hold anything` };
    const texts = items.filter((item) => typeof item === "string").map((text) => text.slice(0, 300));
    const words = wordsOf(key);
    const isProgram =
      ((isRunner || PROGRAMS.test(words)) && texts.length > 0) ||
      texts.some((text) => LOOKS_RUN.some((pattern) => pattern.test(text)));
    // One word, such as `view`, is a choice and no program.
    if (isProgram && !(typeof value === "string" && /^[\w-]{1,40}$/.test(value)))
      return { kind: "open", why: `Its field ${key} may hold a command or a query, which can read or write` };
    const literal = literalOf(value);
    const isVerb = texts.some((text) => /^[\w.:/-]+$/.test(text) && READ_VERBS.test(wordsOf(text)));
    if (isProgram || isVerb || typeof value === "boolean" || STEERING.test(words)) {
      if (literal === null)
        return { kind: "open", why: `Its field ${key} chooses what happens, and is too long to fix` };
      steering.push(key);
    }
    values.push([key, literal]);
  }
  return { kind: "flat", values: Object.fromEntries(values), steering: steering.sort() };
}

const compileCondition = conditionCompiler();
const conditions = new Map<string, Condition>();

export function traitsOf(policy: Policy, subject: Subject, verdict: Verdict): Traits {
  const { readOnly, cost } = policy.action(subject.action);
  if (typeof readOnly === "object") return { kind: "known", when: readOnly.source, isRead: verdict.readOnly };
  if (readOnly) return { kind: "known", when: null, isRead: true };
  if (cost) return { kind: "open", why: "It has a cost" };
  const isShell =
    SHELLS.test(wordsOf(subject.action)) && !/power/i.test(subject.action) && subject.payload.has("command");
  const when = EDITORS.test(subject.action) ? EDITOR_READ : isShell ? SHELL_READ : undefined;
  if (when === undefined) return flatTraits(subject);
  if (!conditions.has(when)) conditions.set(when, compileCondition(when, REQUEST_VARIABLES));
  const isRead = conditions.get(when)?.test(new RequestVariables(subject, verdict.call)) === true;
  return { kind: "known", when, isRead };
}
