import { type ExactObject, parseExact } from "@/lib/model/json";
import { SYSTEM } from "@/lib/model/permissions";
import { SECOND } from "@/lib/model/time";
import { confirms, renderCheck } from "@/lib/policy/results";
import type { Gate } from "@/lib/records/gate";
import { warrant } from "@/lib/records/requests/attempts";
import { unverified } from "@/lib/records/requests/endings";
import { interpretAnswer } from "@/lib/records/requests/interpret-answer";
import { contentOf, payloadOf } from "@/lib/records/requests/load";
import { transition } from "@/lib/records/requests/transition";
import { answerOf, type Recording, type Work } from "@/lib/records/requests/work";

const MIN_PAUSE_MS = 200;
const MAX_PAUSE_MS = 30 * SECOND;

interface Miss {
  detail: string;
  /** Asking again cannot help. */
  final: boolean;
  retryAfterMs?: number;
}

/** Null if the target shows the effect. */
async function missOf(gate: Gate, { request, action }: Work): Promise<Miss | null> {
  const { row } = request;
  if (!action.verify || action.connector?.name !== row.connector) {
    return { detail: "The policy no longer says how to read it back.", final: true };
  }
  const payload = parseExact(payloadOf(request).text) as ExactObject;
  const result = contentOf(request, "result", row.resultEntry);
  const resultText = result ? answerOf(result.text).bodyText : "null";
  const check = renderCheck(action, payload, resultText);
  if ("problem" in check) return { detail: `It cannot be read back: ${check.problem}`, final: true };
  // A key of its own each time: a target may answer a key that it knows with what it answered before.
  const requestId = `${row.id}-check-${gate.now()}`;
  const received = await gate.transports.send(action.connector, check.call, { requestId, readOnly: true });
  // Without `expect`, a 2xx is the whole proof, so it must pass the check that a write's answer does.
  const outcome = action.verify.expect
    ? received
    : interpretAnswer(action.answerConditions, { call: check.call, readOnly: false, outcome: received });
  const isUsable = action.verify.expect || outcome.kind === "success";
  const answer = isUsable && outcome.result !== null ? answerOf(outcome.result) : null;
  if (answer && confirms(action, { payload, resultText, ...answer })) return null;
  const expected = action.verify.expect ? `The policy expects: ${action.verify.expect.source}` : "";
  return {
    detail: `Reading it back: ${outcome.detail} ${expected}`.trim(),
    final: false,
    retryAfterMs: outcome.retryAfterMs,
  };
}

/** Reads a call's effect back, once. A target may be slow to show it, so a miss is final only when time is up. */
export async function verifyCall(gate: Gate, work: Work): Promise<Recording> {
  const askedAt = gate.now();
  const miss = await missOf(gate, work);
  return () =>
    gate.store.write(async (tx) => {
      const row = await tx.q.request(work.request.row.id);
      if (!row?.verifyUntil) return;
      const at = gate.now();
      if (!miss)
        transition(tx, row, { status: "completed", code: warrant(row), actor: SYSTEM, at, data: { verified: true } });
      else if (miss.final || askedAt >= row.verifyUntil)
        transition(tx, row, unverified("not_confirmed", miss.detail, at));
      else {
        const backoff = Math.min(Math.max(Math.round((at - row.updatedAt) / 2), MIN_PAUSE_MS), MAX_PAUSE_MS);
        const pause = Math.max(backoff, miss.retryAfterMs ?? 0);
        tx.staged.requests.set(row.seq, { ...row, dueAt: Math.min(at + pause, row.verifyUntil), deadlineAt: null });
      }
    });
}
