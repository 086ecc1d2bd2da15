import { GateProblem, GateUnavailable } from "./http";
import type { GateRequest, Outcome, Refusal, Status } from "./types";

const RAN: Record<Status, Refusal["ran"]> = {
  blocked: "no",
  pending_approval: "no",
  approved: "no",
  executing: "maybe",
  completed: "yes",
  simulated: "no",
  rejected: "no",
  expired: "no",
  cancelled: "no",
  failed: "no",
  outcome_unknown: "maybe",
  unverified: "yes",
};

export function isStatus(status: unknown): status is Status {
  return typeof status === "string" && Object.hasOwn(RAN, status);
}

export function isOpen({ status }: GateRequest): boolean {
  return status === "pending_approval" || status === "approved" || status === "executing";
}

export function isClaimable(request: GateRequest): boolean {
  return request.status === "approved" && request.call === null;
}

export function editOf({ edited, payload }: Pick<GateRequest, "edited" | "payload">): { edit?: object } {
  return edited ? { edit: payload } : {};
}

export function outcomeOf<Result>({ id, url, status, cause, result, call, ...rest }: GateRequest): Outcome<Result> {
  const { code, message, rule } = cause;
  const about = { id, url, ...editOf(rest) };
  if (status === "completed") return { ok: true, status, ran: "yes", result: result as Result, message, ...about };
  // A function that threw may have done a part of its work.
  const ran = status === "failed" && call === null ? "maybe" : RAN[status];
  return { ok: false, status, ran, code, message, rule, result: result ?? undefined, ...about };
}

export type Fault = GateUnavailable | GateProblem;

export function isFault(error: unknown): error is Fault {
  return error instanceof GateUnavailable || error instanceof GateProblem;
}

/** Lets through what is not the gate's doing, such as an abort. */
export function faultOf(error: unknown): Fault {
  if (isFault(error)) return error;
  throw error;
}

export function statusOf(fault: Fault): "unavailable" | "invalid" {
  return fault instanceof GateUnavailable ? "unavailable" : "invalid";
}

/** The function has not run here. A connector may still make the call, if the gate got the request. */
export function refusalOf(fault: Fault, request?: GateRequest): Refusal {
  const mayBeRecorded = fault instanceof GateUnavailable ? fault.mayHaveArrived : fault.code === "idempotency_mismatch";
  const mayRun = request ? request.call !== null || request.status === "executing" : mayBeRecorded;
  const message = mayRun
    ? `No clear answer: it may have run, or may still. ${fault.message} Do not send it again before someone has checked.`
    : `Not run: ${fault.message}`;
  const ran = mayRun ? "maybe" : "no";
  const id = request?.id ?? (fault instanceof GateProblem ? fault.request : undefined);
  return { ok: false, status: statusOf(fault), ran, code: fault.code, message, id, url: request?.url };
}
