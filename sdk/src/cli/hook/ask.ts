import { setTimeout as sleep } from "node:timers/promises";
import { GateProblem, GateUnavailable, send } from "../../http";
import { isClaimable, isStatus } from "../../outcome";
import type { GateRequest } from "../../types";
import { askToRepeat, inputFor, isSameInput } from "./edit";
import { membersOf, type ToolCall } from "./event";
import { type Gate, MAX_BODY_BYTES, post, withField } from "./gate";
import { type HostName, PROBE } from "./hosts";
import type { Claim } from "./ledger";
import { uniqueMark } from "./marks";

type Answer = GateRequest & { joined?: boolean };

/** The claim to run the call with, or the words that tell the model why not. */
export type Permission = Claim | { refusal: string };

/** Endings of an earlier, equal call that say nothing about this one. The user may have refused it in the host. */
const BYGONE = ["expired", "outcome_unknown", "completed", "failed"];
const POLL_MS = 100;
/** A claim that is won as the time runs out would use up the approval. */
const CLAIM_MS = 300;

function checked({ settings }: Gate, answer: Partial<Answer>): Answer {
  if (typeof answer.id === "string" && isStatus(answer.status) && typeof answer.cause?.message === "string")
    return answer as Answer;
  throw new GateUnavailable(`Holdpoint at ${settings.url} is unavailable: the answer is not Holdpoint's.`);
}

async function submit(gate: Gate, { action, payload, context, run }: ToolCall, claim: string): Promise<Answer> {
  const dryRun = action === PROBE.tool || undefined;
  const body = withField({ action, context, run, dryRun, join: true, claim }, "payload", payload);
  if (Buffer.byteLength(body) > MAX_BODY_BYTES) throw new Error("The call is larger than 4 MiB. Split it up.");
  return checked(gate, await post(gate, { path: "/requests", body, idempotencyKey: uniqueMark() }));
}

async function wins(gate: Gate, { id, digest, edited }: Answer, claim: string): Promise<boolean> {
  try {
    const body = JSON.stringify({ claim, digest, edited: edited ? true : undefined });
    const sent = { path: `/requests/${encodeURIComponent(id)}/claim`, body };
    return checked(gate, await post(gate, sent)).status === "executing";
  } catch (error) {
    if (error instanceof GateProblem && error.status === 409) return false;
    throw error;
  }
}

async function next(gate: Gate, { id }: Answer): Promise<Answer> {
  const { settings, deadline } = gate;
  const waitSeconds = (deadline - CLAIM_MS - Date.now()) / 1000;
  const path = `/requests/${encodeURIComponent(id)}`;
  return checked(gate, (await send<Answer>(settings, { method: "GET", path, waitSeconds, deadline })).fields);
}

/** The edit with its digits as written. Were it edited again meanwhile, the claim would fail on the digest. */
async function editText({ settings, deadline }: Gate, { id }: Answer): Promise<string> {
  const { text } = await send(settings, { method: "GET", path: `/requests/${encodeURIComponent(id)}`, deadline });
  return membersOf(text).get("payload") as string;
}

/** What a claim would run: the call as it stands or an edit in its place. Otherwise, why nothing may. */
async function inPlaceOf(
  gate: Gate,
  host: HostName,
  call: ToolCall,
  request: Answer,
): Promise<{ edit?: string } | { refusal: string }> {
  const edit = request.edited && (await editText(gate, request));
  if (!edit || isSameInput(edit, call.payload)) return {};
  const input = inputFor(host, call, edit);
  return input ? { edit: JSON.stringify(input) } : { refusal: askToRepeat(call, request, edit) };
}

function isWaiting({ status }: Answer): boolean {
  return status === "pending_approval" || status === "approved";
}

function refusalOf(request: Answer): string {
  const { cause, url, status, call } = request;
  if (isWaiting(request)) {
    const why = status === "approved" && cause.code === "decision" ? "It has just been approved." : cause.message;
    return `Holdpoint: pending, not run. ${why}\nShow the user this link: ${url}\nOnce it is approved, repeat exactly this call: that reaches the same request. Do not look for another way to do it.`;
  }
  const taken = call === null && ["executing", "completed", "failed"].includes(status);
  return `Holdpoint: ${taken ? "Not run: an equal call has used this approval." : cause.message}\n${url}`;
}

/** Submits the call and waits for a person until the deadline. `onWait` gets what to say if the wait is cut short. */
export async function ask(
  gate: Gate,
  host: HostName,
  call: ToolCall,
  onWait: (refusal: string) => void,
): Promise<Permission> {
  const claim = uniqueMark();
  let request = await submit(gate, call, claim);
  if (call.action === PROBE.tool) return { refusal: PROBE.answer };
  if (request.joined && request.call === null && BYGONE.includes(request.status))
    request = await submit(gate, call, claim);
  const { id } = request;
  if (request.claimed === true && request.status === "executing") return { id, claim };

  while (isWaiting(request) && Date.now() < gate.deadline - CLAIM_MS) {
    onWait(refusalOf(request));
    if (isClaimable(request)) {
      const plan = await inPlaceOf(gate, host, call, request);
      if ("refusal" in plan) return plan;
      if (await wins(gate, request, claim)) return { id, claim, ...plan };
    }
    const [askedAt, before] = [Date.now(), request.status];
    request = await next(gate, request);
    // The last second cannot be waited for, and a gate that is shutting down answers at once.
    if (request.status === before) await sleep(Math.max(0, askedAt + POLL_MS - Date.now()));
  }
  return { refusal: refusalOf(request) };
}
