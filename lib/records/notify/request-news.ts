import type { Piece } from "@/db/queries/usage";
import type { RequestRow } from "@/db/rows";
import { escalatedTo } from "@/lib/model/quorum";
import type { Gate } from "@/lib/records/gate";
import { quorumOf } from "@/lib/records/requests/waiting";
import type { Alerts } from "./alerts";
import { MAX_ITEMS, requestItem, sampled } from "./draft";
import type { News } from "./outbox";

const FAULTY = ["failed", "outcome_unknown", "unverified"];

/** What an agent runs itself has no connector, so there the agent is what fails and recovers. */
function subjectOf({ connector, agent }: { connector: string | null; agent: string }): string {
  return connector === null ? `agent ${agent}` : `connector ${connector}`;
}

/** One alert for each connector and cause, until a success of that connector. */
async function faultNews(gate: Gate, piece: Piece, outcomes: Set<string | null>, alerts: Alerts): Promise<News[]> {
  const q = gate.store.read;
  const faults = FAULTY.some((status) => outcomes.has(status)) ? await q.faultsIn(piece) : [];
  const successes = outcomes.has("completed") ? await q.successesIn(piece) : [];
  await alerts.load([...faults, ...successes].map(subjectOf));
  const steps = [
    ...successes.flatMap((success) => [success.first, success.last].map((seq) => ({ seq, of: success, fault: null }))),
    ...faults.map((fault) => ({ seq: fault.last, of: fault, fault })),
  ].sort((one, other) => one.seq - other.seq);
  const news: News[] = [];
  for (const { of, fault } of steps) {
    const subject = subjectOf(of);
    if (!fault) alerts.rearm(subject);
    if (!fault?.fault || alerts.stands(subject, fault.fault)) continue;
    alerts.raise(subject, fault.fault);
    const row = (await q.requestsBySeq([fault.seq])).get(fault.seq) as RequestRow;
    const facts = { count: fault.count, connector: fault.connector, fault: fault.fault, status: row.status };
    news.push({
      topic: `${subject} ${fault.fault}`,
      draft: { event: "request.needs_attention", ...facts, items: [requestItem(gate, row)] },
    });
  }
  return news;
}

export async function requestNews(gate: Gate, piece: Piece, alerts: Alerts): Promise<News[]> {
  const q = gate.store.read;
  const outcomes = await q.outcomesIn(piece);
  const news = await faultNews(gate, piece, outcomes, alerts);
  if (outcomes.has("pending_approval")) {
    const expiresAt = await q.firstExpiryOfHeld(piece);
    news.push({ draft: { event: "request.held", after: piece.first - 1, upTo: piece.last }, expiresAt });
  }
  // An escalation changes no status.
  const escalated = outcomes.has(null) ? await q.escalatedIn(piece, MAX_ITEMS) : undefined;
  if (escalated?.count) {
    const items = escalated.rows.map((row) => ({ ...requestItem(gate, row), to: escalatedTo(quorumOf(row)) }));
    news.push({ draft: { event: "request.escalated", count: escalated.count, items } });
  }
  if (outcomes.has("expired"))
    news.push({ draft: { event: "request.expired", ...sampled(gate, await q.expiredIn(piece, MAX_ITEMS)) } });
  return news;
}
