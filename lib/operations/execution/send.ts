import type { RequestRow } from "@/db/rows";
import type { Batch, Tx } from "@/db/writer";
import { type Sealed, seal, sealText } from "@/lib/model/chain";
import { isPayloadErased } from "@/lib/model/erasure";
import { SYSTEM } from "@/lib/model/permissions";
import type { Call, Connector, Outcome } from "@/lib/model/types/call";
import type { ActionSpec } from "@/lib/policy/policy";
import { checkResult } from "@/lib/policy/results";
import { type Chore, doChore } from "@/lib/records/apart";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { classify } from "@/lib/records/guards/classifier";
import { noteReadings, type Reading, readResult } from "@/lib/records/guards/results";
import { awaitsAnswer, endAttempt, warrant } from "@/lib/records/requests/attempts";
import { isOverdue } from "@/lib/records/requests/deadlines";
import { changeAfter, unverified } from "@/lib/records/requests/endings";
import { type Answered, interpretAnswer } from "@/lib/records/requests/interpret-answer";
import { readingApart } from "@/lib/records/requests/large-answers";
import { callOf, type Loaded } from "@/lib/records/requests/load";
import { transition } from "@/lib/records/requests/transition";
import { checkedPart, type Recording, type Work } from "@/lib/records/requests/work";

interface Sent {
  gate: Gate;
  /** As it was when the attempt started. */
  request: Loaded;
  action: ActionSpec;
  outcome: Omit<Outcome, "result">;
  result: Sealed | undefined;
  /** How the answer misses the action's `resultSchema`. */
  miss: string | null;
  reading: Reading;
}

/** A node that stood still may wake to find that a person has settled the request, or that another node has run it. */
const LEASE_LAPSED: Outcome = {
  kind: "passing",
  fault: "interrupted",
  detail: "Holdpoint stood still until its lease had lapsed; nothing was sent.",
  result: null,
};

const recordAll: Batch<Sent, null> = async (tx, calls) => {
  const rows = await tx.q.requestsBySeq(calls.map(({ request }) => request.row.seq));
  for (const sent of calls) record(tx, rows.get(sent.request.row.seq) as RequestRow, sent);
  await noteReadings(
    tx,
    calls.map(({ gate, request, reading }) => ({
      row: rows.get(request.row.seq) as RequestRow,
      reading,
      at: gate.now(),
    })),
  );
  return calls.map(() => null);
};

function record(tx: Tx, row: RequestRow, { gate, request, action, outcome, result, miss }: Sent): void {
  const started = request.row;
  const isUnchanged = row.entry === started.entry;
  const at = gate.now();
  const ran = outcome.kind === "success" || outcome.kind === "partial";
  if (ran && row.status === "approved" && row.attempts === started.attempts) {
    // The lease lapsed and a retry waits. It would repeat a call that is now known to have run.
    const data = { attempt: row.attempts, outcome: outcome.kind };
    transition(tx, row, {
      status: "executing",
      code: warrant(row),
      type: "request.late_answer",
      actor: SYSTEM,
      at,
      data,
    });
  }
  if (!awaitsAnswer(row, gate.node, started.attempts)) {
    // The lease lapsed and the request has moved on. The answer changes nothing, but it is evidence.
    const data = { agent: row.agent, action: row.action, attempt: started.attempts, outcome: outcome.kind };
    const contents = isPayloadErased(row) ? undefined : { result, detail: sealText(outcome.detail) };
    appendAudit(tx, { type: "request.late_answer", actor: SYSTEM, at, request: row, data, contents });
    return;
  }
  // If the lease lapsed meanwhile, that was taken as no answer; now there is one.
  row.uncertain = started.uncertain;
  const change = miss ? unverified("invalid_result", miss, at) : changeAfter(row, action, outcome, at);
  if (change.status === "executing") row.verifyUntil = at + (action.verify?.withinMs ?? 0);
  change.contents = { detail: change.contents?.detail, result };
  const { contents } = endAttempt(tx, row, outcome.kind, change);
  if (isUnchanged) request.sequel = { row, contents: request.contents.concat(contents), decisions: request.decisions };
  // This spares a commit. Should the answer not arrive after all, a `join` repeats a read that a rule allows.
  if (row.status === "completed" && row.readOnly && !row.approved && gate.changes.isWatched(row.seq)) row.told = 1;
}

export const READ_ANSWER: Chore<
  Answered & { agent: string; action: string },
  Pick<Sent, "outcome" | "reading" | "result" | "miss">
> = {
  name: "readAnswer",
  run({ policy }, answered) {
    const action = policy.action(answered.action);
    const { kind, fault, detail, retryAfterMs, result: text } = interpretAnswer(action.answerConditions, answered);
    const checked = kind === "success" && action.resultSchema && text !== null;
    return {
      outcome: { kind, fault, detail, retryAfterMs },
      miss: checked ? checkResult(action, checkedPart(answered.call, text)) : null,
      reading: readResult(policy.guardsFor(answered.agent), text),
      result: text === null ? undefined : seal(text),
    };
  },
};

/** Sends the stored call, once. The outcome is stored by what this returns. */
export async function sendCall(gate: Gate, { request, config, action, idempotencyKey }: Work): Promise<Recording> {
  const { row } = request;
  const call: Call = JSON.parse(callOf(request) as string);
  const readOnly = row.readOnly === 1;
  const options = {
    requestId: row.id,
    idempotencyKey,
    readOnly,
    idempotent: row.idempotent === 1,
    ...readingApart(gate, config),
  };
  const received = isOverdue(row, gate.now())
    ? LEASE_LAPSED
    : await gate.transports.send(action.connector as Connector, call, options);
  // Without its body, which need not cross to another thread.
  const target = {
    type: call.type,
    connector: call.connector,
    annotations: call.type === "mcp" ? call.annotations : null,
  };
  const answered = { agent: row.agent, action: row.action, call: target, readOnly, outcome: received };
  const { outcome, reading, result, miss } = await doChore(
    gate,
    config,
    READ_ANSWER,
    answered,
    received.result?.length ?? 0,
  );
  reading.screening = await classify(gate, config, row.agent, reading.screening);
  const sent = { reading, gate, request, action, outcome, result, miss };
  return () => gate.store.batch(recordAll, sent);
}
