import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { type Api, deadlineAfter } from "./api";
import { GateProblem } from "./http";
import { stringify } from "./json";
import { editOf, faultOf, isClaimable, isFault, isOpen, outcomeOf, refusalOf } from "./outcome";
import type { Action, CallOptions, GateRequest, Outcome } from "./types";

interface Attempt {
  api: Api;
  payload: object;
  options: CallOptions;
  deadline: number;
  /** New for every call, so that a replay can never pass for the first caller. */
  claim: string;
  /** The latest that is known. */
  request?: GateRequest;
  /** Why the reviewer's edit cannot run here. */
  unfit?: string;
}

const EDITED = "A reviewer edited the payload on purpose, so do not send or run your original.";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : typeof error === "string" ? error : inspect(error);
}

/** Null means to wait on: it is not its turn yet, or the request has changed. */
function tryClaim(
  { api, claim, payload, options, deadline }: Attempt,
  request: GateRequest,
): Promise<GateRequest | null> {
  return api.claim(request, claim, payload, { deadline, signal: options.signal }).catch((error) => {
    if (error instanceof GateProblem && error.status === 409) return null;
    throw error;
  });
}

async function whyUnfit({ options }: Attempt, { edited, payload }: GateRequest): Promise<string | undefined> {
  if (!edited) return undefined;
  return edited.rounded ? `JavaScript would round its number ${edited.rounded}` : options.refuseEdit?.(payload);
}

/** Follows a request until this caller holds the claim (`claimed`), it has ended, or the caller stops waiting. */
async function follow(attempt: Attempt, first: GateRequest): Promise<GateRequest> {
  const { deadline } = attempt;
  const { signal, detach } = attempt.options;
  let { onHold } = attempt.options;
  const isHeld = ({ status }: GateRequest): boolean => status === "pending_approval";
  let request = first;
  while (!request.claimed && isOpen(request)) {
    if (isClaimable(request)) {
      attempt.unfit = await whyUnfit(attempt, request);
      if (attempt.unfit) break;
      const won = await tryClaim(attempt, request);
      if (won?.status === "executing") return { ...won, claimed: true };
    } else if (isHeld(request)) {
      await onHold?.(request);
      onHold = undefined;
      if (detach) break;
    }
    if (Date.now() >= deadline) break;
    request = attempt.request = await attempt.api.wait(request.id, deadline, signal, detach ? isHeld : undefined);
  }
  return request;
}

/** Nobody would hear of its result, so a reviewer should not be left to approve it. */
async function withdraw({ api, request, options, unfit }: Attempt): Promise<GateRequest | undefined> {
  if (!request || (!unfit && (options.keepOpen || options.detach))) return request;
  return api.cancel(request.id).catch(async (error) => {
    // It has started or ended meanwhile.
    if (error instanceof GateProblem) return api.wait(request.id, 0);
    throw error;
  });
}

async function perform<Result>(
  { api, claim }: Attempt,
  request: GateRequest,
  act: Action<object, Result>,
): Promise<Outcome<Result>> {
  const about = { id: request.id, url: request.url, ...editOf(request) };
  const { id, edit } = about;
  // Before `act`, which may change its argument.
  const instead = edit ? ` ${EDITED} This is what ran instead of yours: ${stringify(edit)}` : "";
  let result: Result;
  try {
    result = await act(request.payload, request);
  } catch (error) {
    await api.report(id, { claim, ok: false, error: messageOf(error) }).catch(faultOf);
    const message = `It failed with an error: ${messageOf(error)}${instead}`;
    return { ok: false, status: "failed", ran: "maybe", code: "error", message, error, ...about };
  }
  const reported = await api.report(id, { claim, ok: true, result }).catch(() => null);
  if (reported) return { ...outcomeOf<Result>(reported), result };
  return {
    ok: true,
    status: "completed",
    ran: "yes",
    result,
    message: `It ran.${instead}`,
    ...about,
    unreported: true,
  };
}

/** Runs `act` at most once, and only with a claim that the gate has confirmed. Throws only an abort, a bad option or what a callback threw. */
export async function execute<Result>(
  api: Api,
  action: string,
  payload: object,
  act: Action<object, Result>,
  options: CallOptions,
): Promise<Outcome<Result>> {
  const attempt: Attempt = { api, payload, options, deadline: deadlineAfter(options.timeoutMs), claim: randomUUID() };
  let request: GateRequest;
  try {
    // A key is bound to the whole body. With a claim in it, a replay, which has its own, would be refused.
    attempt.request = await api.submit(action, payload, options, options.key === undefined ? attempt.claim : undefined);
    request = await follow(attempt, attempt.request);
    if (!request.claimed && isOpen(request)) request = (await withdraw(attempt)) ?? request;
  } catch (error) {
    if (!isFault(error)) await withdraw(attempt).catch(faultOf);
    return refusalOf(faultOf(error), attempt.request);
  }
  if (request.claimed) return perform(attempt, request, act);
  const outcome = outcomeOf<Result>(request);
  if (!attempt.unfit || outcome.status !== "cancelled") return outcome;
  const message = `Not run: the edit that a reviewer made cannot run here: ${attempt.unfit}. Tell the user. ${outcome.message}`;
  return { ...outcome, code: "edit_unfit", message };
}
