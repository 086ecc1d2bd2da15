import { secretNames } from "@/lib/calls/credentials";
import { findKnownFormats } from "@/lib/guards/credentials/formats";
import { counted } from "@/lib/messages/text";
import type { LineMessage } from "@/lib/model/types/policy";
import { maskPolicy } from "./mask";
import { matchesName } from "./names";
import type { Policy } from "./policy";
import { listConnectors } from "./secret-bindings";
import { Source } from "./source";
import { didYouMean } from "./suggest";

// What makes no policy invalid, but is most likely a slip.

const MAX_WARNINGS = 50;
/** Looking for a similar name takes a pass over all known ones. */
const MAX_UNKNOWN_NAMES = 200;
/** Shorter names, such as `ls` and `lsp`, are often alike by chance. */
const MIN_NEAR_MISS_LENGTH = 7;
/** How other tools write a path's parameter. */
const FOREIGN_PARAMETER = /\/(:([A-Za-z_]\w*)|<([A-Za-z_]\w*)>)(?=[/?.]|$)/;

/** What a policy's names refer to. */
export interface Surroundings {
  /** The secrets that are set, and where that was looked up. */
  secrets: { names: string[]; where: "server" | "shell" };
  /** Missing where there is no database to ask. `actions` are those of recent requests. */
  names?: { agents: string[]; actions: string[]; approvers: string[] };
}

export interface Warning {
  path: PropertyKey[];
  message: string;
}

function* checkSecrets(policy: Policy, { secrets }: Surroundings): Generator<Warning> {
  const passed = new Set(secrets.names);
  const lack = secrets.where === "server" ? "The server was started without" : "This shell does not have";
  for (const { connector, path } of listConnectors(policy)) {
    for (const name of secretNames(connector).filter((one) => !passed.has(one))) {
      passed.add(name);
      const hint = didYouMean(name, secrets.names) || ".";
      yield { path, message: `${lack} HOLDPOINT_SECRET_${name}, and nothing is sent unless the server has it${hint}` };
    }
  }
}

function* checkCalls({ declaredCalls }: Policy): Generator<Warning> {
  for (const { path, text } of declaredCalls) {
    const [, written, name, bracketed] = FOREIGN_PARAMETER.exec(text) ?? [];
    if (written)
      yield {
        path,
        message: `"${written}" is sent as it stands. For the payload's field, write {${name ?? bracketed}}.`,
      };
  }
}

/** Gives a hint for a pattern that fits none of the names, which is empty if none is similar. */
function nameChecker(names: string[]): (pattern: string) => string | undefined {
  const known = new Set(names.map((name) => name.toLowerCase()));
  let lookups = 0;
  return (pattern) => {
    if (pattern === "*" || known.has(pattern.toLowerCase()) || ++lookups > MAX_UNKNOWN_NAMES) return undefined;
    const patterns = [pattern];
    return names.some((name) => matchesName(patterns, name)) ? undefined : didYouMean(pattern, names);
  };
}

function* checkActions(policy: Policy, { names }: Surroundings): Generator<Warning> {
  const known = [...policy.declaredActions, ...(names?.actions ?? [])];
  const ruled = policy.rules.flatMap(({ actions }) => actions.filter((pattern) => pattern !== "*"));
  const check = nameChecker([...known, ...ruled]);
  const counting = [
    ...policy.limits.map(({ actions }, index) => ({ path: ["limits", index, "action"], patterns: actions })),
    ...[...policy.jobs].map(([name, { requires }]) => ({ path: ["jobs", name, "requires"], patterns: requires })),
  ];
  for (const { path, patterns } of known.length + ruled.length > 0 ? counting : []) {
    for (const pattern of patterns) {
      const hint = check(pattern);
      // An MCP connector's tools are not declared, so a rule's pattern may be all that speaks of them.
      if (hint || (hint === "" && !matchesName(ruled, pattern) && !policy.action(pattern).connector))
        yield { path, message: `No declared action, rule or recent request is named "${pattern}"${hint || "."}` };
    }
  }
  // A rule often names an action that nobody has asked for yet, so only a near miss counts there.
  const checkRule = nameChecker(known);
  for (const [index, { actions }] of policy.rules.entries()) {
    for (const pattern of actions) {
      const hint = pattern.length >= MIN_NEAR_MISS_LENGTH && checkRule(pattern);
      const path = ["rules", index, "action"];
      if (hint) yield { path, message: `No declared action or recent request is named "${pattern}"${hint}` };
    }
  }
}

function* checkAgents(policy: Policy, agents: string[]): Generator<Warning> {
  const check = nameChecker(agents);
  const named = [
    ...[...policy.jobs].map(([name, { agent }]) => ({ path: ["jobs", name, "agent"], patterns: [agent] })),
    ...policy.declaredAgents.map((name) => ({ path: ["agents", name], patterns: [name] })),
    ...policy.limits.map((limit, index) => ({ path: ["limits", index, "agent"], patterns: limit.agents })),
    ...policy.rules.map((rule, index) => ({ path: ["rules", index, "agent"], patterns: rule.agents })),
  ];
  for (const { path, patterns } of named) {
    for (const pattern of patterns) {
      const hint = check(pattern);
      if (hint !== undefined) yield { path, message: `There is no agent "${pattern}"${hint || " yet."}` };
    }
  }
}

function* checkApprovers({ rules }: Policy, approvers: string[]): Generator<Warning> {
  const check = nameChecker(approvers);
  for (const [index, { need }] of rules.entries()) {
    for (const [key, people] of Object.entries({ approvers: need?.approvers, escalate: need?.escalate?.to })) {
      for (const email of people ?? []) {
        const hint = check(email);
        if (hint !== undefined)
          yield { path: ["rules", index, key], message: `${email} is no reviewer or admin here${hint || " yet."}` };
      }
    }
  }
}

/** Whether the text has a token of a well-known format. */
export function hasKnownToken(text: string): boolean {
  return !findKnownFormats(text).next().done;
}

/** Credentials that the masked text still shows, because they stand where Holdpoint expects none. */
function findExposedCredentials(text: string, policy: Policy): LineMessage[] {
  if (!hasKnownToken(text)) return [];
  const maskedText = maskPolicy(text, policy);
  return [...findKnownFormats(maskedText)].slice(0, MAX_WARNINGS).map(({ start, kind }) => ({
    line: maskedText.slice(0, start).split(/\r\n?|\n/).length,
    message: `This looks like a credential (${kind}), and everyone who can read the policy or the call sees it. Put it in a connector, as \${secret.NAME}.`,
  }));
}

/** The warnings about a policy that has no faults, by line. `text` is as it was typed; `more` are the caller's own. */
export function listWarnings(
  text: string,
  policy: Policy,
  surroundings: Surroundings,
  more: Warning[] = [],
): LineMessage[] {
  const { names } = surroundings;
  const found = [
    ...more,
    ...checkSecrets(policy, surroundings),
    ...checkCalls(policy),
    ...checkActions(policy, surroundings),
    ...(names ? [...checkAgents(policy, names.agents), ...checkApprovers(policy, names.approvers)] : []),
  ];
  const exposed = findExposedCredentials(text, policy);
  if (found.length === 0) return exposed;
  const source = Source.parse(text);
  const listed = found.slice(0, MAX_WARNINGS).map(({ path, message }) => ({ line: source.lineOf(path), message }));
  const warnings = [...exposed, ...listed].sort((one, other) => one.line - other.line);
  const next = found[MAX_WARNINGS];
  const rest = `Not listed: ${counted(found.length - MAX_WARNINGS, "more warning")}.`;
  return next ? [...warnings, { line: source.lineOf(next.path), message: rest }] : warnings;
}
