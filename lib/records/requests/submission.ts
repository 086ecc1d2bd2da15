import * as z from "zod";
import { type Contents, requestDigest, seal, sealText } from "@/lib/model/chain";
import { actionName, claimToken, exactObject, parseBody, parseInput, runName } from "@/lib/model/input";
import { stringifyExact } from "@/lib/model/json";
import { automaticRun } from "@/lib/model/runs";
import { sha256, shortHash } from "@/lib/model/secrets";
import type { Verdict } from "@/lib/model/types/verdict";
import { judge } from "@/lib/policy/judge";
import type { Policy, Scope, ToolFacts } from "@/lib/policy/policy";
import { type Comparison, type Likeness, likenessOf } from "@/lib/records/grants/likeness";
import { type Screening, screen } from "@/lib/records/guards/screening";

export const submissionBody = z.strictObject({
  action: actionName,
  payload: exactObject,
  reason: z.string().max(10_000).nullish(),
  context: exactObject.nullish(),
  run: runName.nullish(),
  dryRun: z.boolean().nullish(),
  join: z.boolean().nullish(),
  claim: claimToken.nullish(),
});

/** A verdict without its call, which is stored as a content. */
export interface Ruling extends Omit<Verdict, "call"> {
  connector: string | null;
}

export interface Submitted {
  agent: string;
  body: string;
  /** It came with an idempotency key. */
  keyed: boolean;
  now: number;
  tool?: ToolFacts;
  comparison?: Comparison;
}

/** All of a submission that can be worked out before the lock. Plain data, so that it can cross a thread. */
export interface Submission {
  action: string;
  run: string;
  join: boolean;
  dryRun: boolean;
  claimHash: string | null;
  bodyHash: string | null;
  fingerprint: string;
  digest: string;
  ruling: Ruling;
  contents: Contents;
  screening: Screening | null;
  likeness: Likeness | null;
}

export function splitVerdict(verdict: Verdict): { ruling: Ruling; call: string | null } {
  const { effect, code, rule, detail, call, readOnly, idempotent, cost, poll, expireAfterMs, needs } = verdict;
  const connector = call?.connector ?? null;
  const ruling = { effect, code, rule, detail, connector, readOnly, idempotent, cost, poll, expireAfterMs, needs };
  return { ruling, call: call && JSON.stringify(call) };
}

/** Parses, judges and hashes. Pure but for the salts. */
export function prepareSubmission(
  policy: Policy,
  scope: Scope | undefined,
  { agent, body, keyed, now, tool, comparison }: Submitted,
): Submission {
  const fields = parseBody(body);
  const input = parseInput(submissionBody, fields);
  const { action, payload } = input;
  const context = input.context?.size ? input.context : null;
  const reason = input.reason ?? null;
  const run = input.run ?? automaticRun(now);
  const subject = { agent, action, run, payload, context, reason, now, tool };
  const verdict = judge(policy, subject, scope);
  const { ruling, call } = splitVerdict(verdict);
  const contents: Contents = {
    payload: seal(stringifyExact(payload)),
    context: context ? seal(stringifyExact(context)) : undefined,
    reason: sealText(reason),
    call: call ? seal(call) : undefined,
  };
  return {
    action,
    run,
    join: input.join ?? false,
    dryRun: input.dryRun ?? false,
    claimHash: input.claim ? sha256(input.claim) : null,
    bodyHash: keyed ? sha256(stringifyExact(new Map(Object.entries(fields)), true)) : null,
    fingerprint: shortHash(stringifyExact([agent, action.toLowerCase(), payload, context], true)),
    digest: requestDigest(action, contents),
    ruling,
    contents,
    screening: screen(policy.guardsFor(agent), "payload", payload),
    likeness: comparison ? likenessOf(policy, subject, verdict, comparison) : null,
  };
}
