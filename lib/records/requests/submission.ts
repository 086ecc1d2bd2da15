import * as z from "zod";
import { type Contents, requestDigest, type Sealed, seal, sealText } from "@/lib/model/chain";
import { actionName, claimToken, exactObject, parseBody, parseInput, runName } from "@/lib/model/input";
import { parseExact, stringifyExact } from "@/lib/model/json";
import { findOwnCredential } from "@/lib/model/own-credentials";
import { automaticRun } from "@/lib/model/runs";
import { sha256, shortHash } from "@/lib/model/secrets";
import type { Verdict } from "@/lib/model/types/verdict";
import { judge, refusal } from "@/lib/policy/judge";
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

function refuseOwnCredential(kind: string): Verdict {
  const advice = "Leave it out, or name an environment variable that holds it.";
  return refusal("invalid_payload", `It holds a Holdpoint ${kind}, which is never stored or passed on. ${advice}`);
}

/** Refuses an object in which two keys have become one by losing a credential, since it could not be read again. */
function sealObject(json: string): Sealed {
  const sealed = seal(json);
  if (sealed.text !== json) parseExact(sealed.text);
  return sealed;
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
  const payloadText = stringifyExact(payload);
  const own = findOwnCredential(payloadText);
  let verdict = own ? refuseOwnCredential(own) : judge(policy, subject, scope);
  let { ruling, call } = splitVerdict(verdict);
  // A call is sent as it is stored, so one that would lose a credential must not be sent at all.
  const ownInCall = call && findOwnCredential(call);
  if (ownInCall) {
    verdict = refusal(
      "invalid_payload",
      `Its call would hold a Holdpoint ${ownInCall}. An admin can make that a secret.`,
    );
    ({ ruling, call } = splitVerdict(verdict));
  }
  const contents: Contents = {
    payload: sealObject(payloadText),
    context: context ? sealObject(stringifyExact(context)) : undefined,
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
    screening: own ? null : screen(policy.guardsFor(agent), "payload", payload),
    likeness: comparison ? likenessOf(policy, subject, verdict, comparison) : null,
  };
}
