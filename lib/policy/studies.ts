import { isDeepStrictEqual } from "node:util";
import { type ExactObject, parseExact, stringifyExact } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import type {
  DraftCheck,
  Merge,
  PolicyPreview,
  SuggestedRule,
  Suggestions,
  Trial,
  TrialResult,
  UnboundSecret,
} from "@/lib/model/types/policy";
import { listChanges } from "./changes";
import { compileConnections } from "./compile";
import { compileDraft, compileKept, compileOrEmpty, type DraftTexts, refuseEmpty, wholeText } from "./draft";
import { insertRule } from "./insert-rule";
import { judge } from "./judge";
import { maskPolicy } from "./mask";
import { mergePolicies } from "./merge";
import type { Policy, Subject } from "./policy";
import { type Decided, propose } from "./propose";
import { type Comparison, compare, type Past, saidBy, subjectOf } from "./replay";
import { compileScope } from "./scope";
import { findUnboundSecrets, type SecretUse } from "./secret-bindings";
import { Source } from "./source";
import { traitsOf } from "./traits";
import { hasKnownToken, listWarnings, type Surroundings, type Warning } from "./warnings";

// The editor's work on a policy's text. It can take seconds, so each study takes and returns plain data, and a server
// runs it on another thread.

export interface Texts extends DraftTexts {
  currentText: string;
}

/** What a person's draft is held against, besides the policy in force. */
export interface Trust {
  /** The latest version from the command line. Its secrets stay set up if a page removes them for a while. */
  commandLineText: string;
  /** The secrets that the server has. */
  secretNames: string[];
}

/** `trust` is null on the command line. */
type Checked = Texts & { trust: Trust | null };
type Unbound = UnboundSecret & Pick<SecretUse, "path">;
type Retention = Record<"from" | "to", Policy["retention"]>;

interface Batch extends Texts {
  requests: Past[];
  budgetMs: number;
}

/** An answer for each request; none for one that has no contents, or for which no time is left. */
function judgeEach<Answer>(batch: Batch, answer: (subject: Subject, past: Past) => Answer): (Answer | undefined)[] {
  const end = performance.now() + batch.budgetMs;
  return batch.requests.map((past) =>
    past.contents && performance.now() < end ? answer(subjectOf(past, past.contents), past) : undefined,
  );
}

function objectIn(field: string, text: string): ExactObject {
  try {
    const value = parseExact(text);
    if (value instanceof Map) return value;
  } catch (error) {
    throw error instanceof Problem ? new Problem(error.code, `The ${field}: ${error.message}`) : error;
  }
  throw new Problem("invalid_input", `The ${field} must be a JSON object.`);
}

/** A command runs on the server, so an admin's session or token must not be enough to choose one. */
function newCommand({ text, currentText }: Omit<Texts, "baseText">): { name: string; why: string } | undefined {
  const name = [...compileKept(text).connectors.values()].find(
    (one) => "command" in one && !isDeepStrictEqual(one, compileKept(currentText).connectors.get(one.name)),
  )?.name;
  if (name === undefined) return undefined;
  const why = `The connector ${name} runs a command on the server, so only \`holdpoint policy apply\` can add or change it.`;
  return { name, why };
}

function findUnbound(policy: Policy, { currentText, trust }: Checked): Unbound[] {
  if (!trust) return [];
  const inForce = compileOrEmpty(currentText);
  if (findUnboundSecrets(policy, [inForce]).length === 0) return [];
  return findUnboundSecrets(policy, [inForce, compileOrEmpty(trust.commandLineText)]).map((use) => {
    const { name, origin, place, path } = use;
    const isSet = trust.secretNames.includes(name);
    const remedy = isSet ? "type its value again when you save, or use" : "that takes";
    const why = `The secret ${name} is not set up to go to ${origin} in ${place}; ${remedy} \`holdpoint policy apply\`.`;
    return { name, origin, isSet, why, path };
  });
}

function toWarning({ path, why }: Unbound): Warning {
  return { path, message: why };
}

function compareRetention(policy: Policy, currentText: string): Retention {
  return { from: compileOrEmpty(currentText).retention, to: policy.retention };
}

export const STUDIES = {
  newCommand,

  mask: ({ text }: { text: string }): string => maskPolicy(text, compileConnections(text)),

  /** What to store, the audit's copy, and what a person may have to confirm. */
  complete(draft: Checked): { text: string; masked: string; unbound: UnboundSecret[]; retention: Retention } {
    const text = wholeText(draft);
    const policy = compileKept(text);
    const retention = compareRetention(policy, draft.currentText);
    return { text, masked: maskPolicy(text, policy), unbound: findUnbound(policy, draft), retention };
  },

  preview(
    input: Checked & { surroundings: Surroundings },
  ): Omit<PolicyPreview, "version" | "retentionCut"> & { retention: Retention } {
    const policy = compileDraft(input);
    const unbound = findUnbound(policy, input);
    const isRollback = input.baseText !== input.currentText;
    return {
      changes: listChanges(compileOrEmpty(input.currentText), policy, isRollback),
      unboundSecrets: unbound.map(({ path, ...secret }) => secret),
      warnings: listWarnings(input.text, policy, input.surroundings, unbound.map(toWarning)),
      retention: compareRetention(policy, input.currentText),
    };
  },

  merge: ({ text, baseText, currentText }: Texts): Merge => mergePolicies(text, baseText, currentText),

  check(texts: Checked & { surroundings: Surroundings }): Omit<DraftCheck, "version"> {
    const { text } = texts;
    try {
      refuseEmpty(text);
      const policy = compileDraft(texts);
      const command = newCommand({ ...texts, text: wholeText(texts) });
      const unbound = findUnbound(policy, texts).map(toWarning);
      return {
        faults: command
          ? [{ line: Source.parse(text).lineOf(["connectors", command.name]), message: command.why }]
          : [],
        warnings: listWarnings(text, policy, texts.surroundings, unbound),
        showsCredentials: hasKnownToken(text) || maskPolicy(text, policy) !== text,
      };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      // The message has a line for each fault, with its path as people write it.
      const messages = error.message.split(/(?:^|\n)line \d+: /).slice(1);
      const faults = (error.extras.errors ?? []).map(({ line = 1, detail }, index) => ({
        line,
        message: messages[index] ?? detail,
      }));
      return { faults, warnings: [], showsCredentials: false };
    }
  },

  try(input: Texts & Trial & { scope: Parameters<typeof compileScope>[0]; now: number }): TrialResult {
    const { agent, action, now } = input;
    const policy = compileDraft(input);
    const payload = objectIn("payload", input.payload);
    const context = input.context?.trim() ? objectIn("context", input.context) : null;
    const subject = { agent, action, run: "trial", payload, context, reason: null, now };
    const scope = compileScope(input.scope);
    const verdict = judge(policy, subject, scope);
    return {
      ...saidBy(verdict),
      detail: verdict.detail,
      when: policy.rules.find(({ id }) => id === verdict.rule)?.when ?? null,
      needs: verdict.needs,
      readOnly: verdict.readOnly,
      action,
      payload: stringifyExact(payload),
      context: context?.size ? stringifyExact(context) : null,
      call: verdict.call && JSON.stringify(verdict.call),
      inForce: saidBy(judge(compileKept(input.currentText), subject, scope)),
    };
  },

  replay(batch: Batch): (Comparison | undefined)[] {
    const [draft, current] = [compileDraft(batch), compileKept(batch.currentText)];
    return judgeEach(batch, (subject, { outcome }) => compare(outcome, judge(current, subject), judge(draft, subject)));
  },

  /** `notes` is for `propose`. As text, it costs the thread in between nothing to pass on. */
  observe(batch: Batch): { judged: boolean[]; notes: string } {
    const draft = compileDraft(batch);
    const seen = judgeEach(batch, (subject) => {
      const verdict = judge(draft, subject);
      return { ...saidBy(verdict), traits: traitsOf(draft, subject, verdict) };
    });
    const decided = batch.requests.map(({ contents, ...past }, index): Decided => ({ ...past, seen: seen[index] }));
    return { judged: seen.map(Boolean), notes: JSON.stringify(decided.filter(({ outcome }) => outcome !== null)) };
  },

  propose: (input: DraftTexts & { notes: string[] }): Omit<Suggestions, "coverage"> =>
    propose(
      compileDraft(input),
      input.notes.flatMap((notes) => JSON.parse(notes)),
    ),

  insert: ({ text, rule }: { text: string; rule: SuggestedRule }): string => insertRule(text, rule),
};
