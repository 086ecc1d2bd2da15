import { removeCredentials } from "@/lib/guards/credentials/mask";
import { scanText } from "@/lib/guards/injection/scan";
import { collectStrings, type Exact } from "@/lib/model/json";
import { REDACTED, sha256 } from "@/lib/model/secrets";
import type { Finding, FindingSource, FindingView } from "@/lib/model/types/guard";
import type { AgentGuards } from "@/lib/policy/policy";

export interface Alarm extends Finding {
  /** A `FindingView["excerpt"]` as JSON. */
  excerpt: string;
  hash: string;
}

/** What the injection checks made of one text, before the lock. Plain data, so that it can cross a thread. */
export interface Screening {
  source: FindingSource;
  mode: "block" | "hold";
  alarms: Alarm[];
  /** The text, if it has passed the rules and the classifier has yet to read it. */
  unread?: string;
}

const CONTEXT_LENGTH = 200;
const MATCH_LENGTH = 1000;

/** Far enough to recognise a credential that an excerpt would cut in two. */
const READ_LENGTH = 2000;

function excerptAround(text: string, { start, end }: Finding, clean = (part: string) => part): FindingView["excerpt"] {
  const before = clean(text.slice(Math.max(0, start - READ_LENGTH), start));
  const after = clean(text.slice(end, end + READ_LENGTH));
  return {
    before: before.slice(-CONTEXT_LENGTH).split("\n").at(-1) as string,
    match: text.slice(start, end),
    after: after.slice(0, CONTEXT_LENGTH).split("\n")[0] as string,
  };
}

/** A screened text has each key on the line above its value, where no later masking would connect the two. */
export function redactNamedValues(text: string): string {
  return text
    .split("\n")
    .map((line, at, lines) => {
      const name = lines[at - 1] ?? "";
      if (!/^[\w ./-]{1,64}$/.test(name)) return line;
      const field = removeCredentials(`{"${name}":"${line}"}`, REDACTED);
      return field.slice(field.indexOf('":"') + 3, -2);
    })
    .join("\n");
}

/** `identity` is what a dismissal covers: the line, unless there may be more in the text than the alarms show. */
export function alarmFor(text: string, finding: Finding, identity?: string): Alarm {
  const { start, end, rule } = finding;
  const { before, match, after } = excerptAround(text, finding);
  const excerpt: FindingView["excerpt"] = {
    ...excerptAround(text, finding, (part) => removeCredentials(part, REDACTED)),
    match: redactNamedValues(match.length > MATCH_LENGTH ? `${match.slice(0, MATCH_LENGTH)}…` : match),
  };
  const hash = sha256(`${rule} ${identity ?? before + match + after}`).slice(0, 32);
  return { rule, start, end, excerpt: JSON.stringify(excerpt), hash };
}

const MAX_FINDINGS = 20;

/** Reads a string, or every key and string of a value, one to a line. Null when there is nothing to report or to do. */
export function screen({ injection }: AgentGuards, source: FindingSource, value: Exact | undefined): Screening | null {
  const mode = source === "input" ? injection.input : injection.content;
  if (mode === "off" || value === undefined) return null;
  const text = collectStrings(value).join("\n");
  const findings = scanText(text, injection.ignore);
  const alarms = findings.map((finding, position) =>
    alarmFor(text, finding, position === MAX_FINDINGS - 1 ? text : undefined),
  );
  const unread = injection.classifier && text.trim() !== "" ? text : undefined;
  return alarms.length > 0 || unread ? { source, mode, alarms, unread } : null;
}

export function findingsOf(screening: Screening | null): Finding[] {
  return screening?.alarms.map(({ rule, start, end }) => ({ rule, start, end })) ?? [];
}
