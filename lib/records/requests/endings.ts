import type { RequestRow } from "@/db/rows";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { DAY, HOUR } from "@/lib/model/time";
import type { Outcome } from "@/lib/model/types/call";
import type { ActionSpec } from "@/lib/policy/policy";
import { warrant } from "./attempts";
import { keyAfterRefusal } from "./idempotency-key";
import type { Change } from "./transition";

type Ending = Pick<Change, "status" | "code" | "type" | "dueAt" | "attention">;

type Classified = Omit<Outcome, "result">;

const MAX_BACKOFF_MS = HOUR;
/** A target that asks for a longer pause than this has a lasting fault. */
const MAX_RETRY_AFTER_MS = DAY;

/** Doubles each time, with up to a quarter more so that calls that failed together do not return together. */
function retryDelay(action: ActionSpec, tries: number, outcome: Classified): number | null {
  const asked = outcome.retryAfterMs ?? 0;
  if (tries >= action.retry.attempts || asked > MAX_RETRY_AFTER_MS) return null;
  const { firstDelayMs } = action.retry;
  const backoff = Math.min(firstDelayMs * 2 ** (tries - 1), Math.max(firstDelayMs, MAX_BACKOFF_MS));
  return Math.ceil(Math.max(asked, backoff * (1 + Math.random() / 4)));
}

/** `mayRepeat` is false once the request has been given out as ended: only a person starts it again then. */
function ending(row: RequestRow, action: ActionSpec, outcome: Classified, at: number, mayRepeat: boolean): Ending {
  const attention = outcome.fault ?? outcome.kind;
  switch (outcome.kind) {
    case "success":
      return action.verify
        ? { status: "executing", code: warrant(row), type: "request.verifying", dueAt: at }
        : { status: "completed", code: warrant(row) };
    case "partial":
      return { status: "unverified", code: "partial", attention };
    case "agents_business":
      return { status: "failed", code: "error" };
    case "needs_person":
      return { status: "failed", code: "needs_person", attention };
    case "unclear_answer": {
      if (row.readOnly) return { status: "failed", code: "needs_person", attention };
      const code = outcome.fault === "error_in_answer" ? outcome.fault : "no_answer";
      return { status: "outcome_unknown", code, attention };
    }
    default: {
      const repeatable = outcome.kind === "passing" || row.readOnly || row.idempotent;
      if (!repeatable) return { status: "outcome_unknown", code: "no_answer", attention };
      const delay = mayRepeat ? retryDelay(action, row.tries, outcome) : null;
      if (delay !== null)
        return { status: "approved", code: "retry", type: "request.retry_scheduled", dueAt: at + delay };
      return outcome.kind === "no_answer" && !row.readOnly
        ? { status: "outcome_unknown", code: "no_answer", attention }
        : { status: "failed", code: "retries_exhausted", attention };
    }
  }
}

/** The classes of error: where a connector's outcome takes the request. */
export function changeAfter(row: RequestRow, action: ActionSpec, outcome: Classified, at: number): Change {
  const contents = { detail: outcome.kind === "success" ? undefined : sealText(outcome.detail) };
  // After an attempt that may have run, only the same key keeps the target from running the call twice.
  // A 409 may mean that a call with this key is running.
  const isKeyUnused = !row.uncertain && outcome.fault !== "http_409";
  const renewsKey = outcome.kind === "needs_person" && isKeyUnused && action.connector?.type === "http";
  return {
    actor: SYSTEM,
    at,
    data: { fault: outcome.fault ?? undefined, nextKey: renewsKey ? keyAfterRefusal(row) : undefined },
    contents,
    ...ending(row, action, outcome, at, row.status === "executing"),
  };
}

/** It ran, but its answer or its effect is not what the policy expects. */
export function unverified(code: "invalid_result" | "not_confirmed", detail: string, at: number): Change {
  return { status: "unverified", code, attention: code, actor: SYSTEM, at, contents: { detail: sealText(detail) } };
}
