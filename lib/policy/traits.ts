import { holdsCredential } from "@/lib/guards/credentials/mask";
import { type Exact, type ExactObject, shorten, stringifyExact } from "@/lib/model/json";
import type { Verdict } from "@/lib/model/types/verdict";
import { conditionCompiler } from "./conditions";
import type { Condition, Policy, Subject } from "./policy";
import { type Sample, toSample } from "./samples";
import { REQUEST_VARIABLES, RequestVariables } from "./variables";

/** One field of a request's payload or context. */
export interface Field {
  root: "payload" | "context";
  key: string;
  sample: Sample;
  /** It chooses what happens, so each of its values has to earn a rule by itself. */
  steers: boolean;
}

/** How far a rule may go on the strength of one request. Plain data. */
export type Traits =
  /** Something better than a name says which calls are reads: those that meet `when`, or all. `fields` say where. */
  | { kind: "known"; when: string | null; isRead: boolean; fields: Field[] }
  /** The payload is a program, or too deep to pin down, so earlier calls say nothing about the next. */
  | { kind: "open"; why: string }
  /** `fields` has every field of the payload and the context. */
  | { kind: "flat"; fields: Field[] };

const MAX_KEYS = 20;

export const anyOf = (words: string): RegExp => new RegExp(`(^| )(${words.trim().replace(/\s+/g, "|")})s?( |$)`);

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
const ENVIRONMENT = anyOf("env environment stage tenant");
const READ_VERBS =
  /^(get|head|list|ls|read|view|show|select|search|find|fetch|query|status|describe|check|info|plan|preview|diff)(?![a-z])/;

/** `listFiles` and `list_files` give "list files". */
export function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ");
}

/** A rule stays in the policy for good, where everybody can read it, so it never repeats a credential. */
function sampleField(key: string, value: Exact): Sample {
  return holdsCredential(stringifyExact(new Map([[key, value]]))) ? { literal: null, kind: "other" } : toSample(value);
}

function contextFields(context: ExactObject | null): Field[] {
  return [...(context ?? [])].map(([key, value]) => {
    const steers = typeof value === "boolean" || [STEERING, ENVIRONMENT].some((words) => words.test(wordsOf(key)));
    return { root: "context", key, sample: sampleField(key, value), steers };
  });
}

function flatTraits({ action, payload, context }: Subject): Traits {
  for (const [name, { size }] of [["payload", payload] as const, ["context", context ?? new Map()] as const])
    if (size > MAX_KEYS) return { kind: "open", why: `Its ${name} has more than ${MAX_KEYS} fields` };
  const isRunner = RUNNERS.test(wordsOf(action));
  const fields: Field[] = [];
  for (const [key, value] of payload) {
    const items = [value].flat();
    if (items.some((item) => item instanceof Map || Array.isArray(item)))
      return { kind: "open", why: `Its field ${shorten(key, 64)} is nested, and may hold anything` };
    const texts = items.filter((item) => typeof item === "string").map((text) => text.slice(0, 300));
    const words = wordsOf(key);
    const isProgram =
      ((isRunner || PROGRAMS.test(words)) && texts.length > 0) ||
      texts.some((text) => LOOKS_RUN.some((pattern) => pattern.test(text)));
    // One word, such as `view`, is a choice and no program.
    if (isProgram && !(typeof value === "string" && /^[\w-]{1,40}$/.test(value)))
      return {
        kind: "open",
        why: `Its field ${shorten(key, 64)} may hold a command or a query, which can read or write`,
      };
    const isVerb = texts.some((text) => /^[\w.:/-]+$/.test(text) && READ_VERBS.test(wordsOf(text)));
    const steers = isProgram || isVerb || typeof value === "boolean" || STEERING.test(words);
    fields.push({ root: "payload", key, sample: sampleField(key, value), steers });
  }
  fields.push(...contextFields(context));
  for (const { root, key, sample, steers } of fields) {
    if (!/^[!-~]{1,64}$/.test(key)) return { kind: "open", why: `Its ${root} has a field with an unusual name` };
    if (steers && sample.literal === null)
      return {
        kind: "open",
        why: `Its field ${key} chooses what happens, and is too long to fix or holds a credential`,
      };
  }
  return { kind: "flat", fields };
}

/** A read that was approved for one environment says nothing about another. */
function readTraits({ context }: Subject, when: string | null, isRead: boolean): Traits {
  const environment = [...(context ?? [])].filter(([key]) => key.length <= 64 && ENVIRONMENT.test(wordsOf(key)));
  return { kind: "known", when, isRead, fields: contextFields(new Map(environment.slice(0, MAX_KEYS))) };
}

const compileCondition = conditionCompiler();
const conditions = new Map<string, Condition>();

export function traitsOf(policy: Policy, subject: Subject, verdict: Verdict): Traits {
  const { readOnly, cost } = policy.action(subject.action);
  if (typeof readOnly === "object") return readTraits(subject, readOnly.source, verdict.readOnly);
  if (readOnly) return readTraits(subject, null, true);
  if (cost) return { kind: "open", why: "It has a cost" };
  const isShell =
    SHELLS.test(wordsOf(subject.action)) && !/power/i.test(subject.action) && subject.payload.has("command");
  const when = EDITORS.test(subject.action) ? EDITOR_READ : isShell ? SHELL_READ : undefined;
  if (when === undefined) return flatTraits(subject);
  if (!conditions.has(when)) conditions.set(when, compileCondition(when, REQUEST_VARIABLES));
  const isRead = conditions.get(when)?.test(new RequestVariables(subject, verdict.call)) === true;
  return readTraits(subject, when, isRead);
}
