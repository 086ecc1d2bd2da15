import type { Batch } from "@/db/writer";
import { SYSTEM } from "@/lib/model/permissions";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { describeRequest, processRows } from "@/lib/records/quarantine";
import { LEASE_MS, startAttempt } from "@/lib/records/requests/attempts";
import { renewedKey } from "@/lib/records/requests/idempotency-key";
import { callOf, contentOf, fitting, type Loaded, loadAll, payloadOf } from "@/lib/records/requests/load";
import { loadReadiness } from "@/lib/records/requests/readiness";
import { fits, type Judgement, rejudge } from "@/lib/records/requests/rejudge";
import { type Work, workOn } from "@/lib/records/requests/work";

interface Candidate {
  gate: Gate;
  request: Loaded;
  judgement: Judgement;
  idempotencyKey: string | undefined;
}

const takeAll: Batch<Candidate, Work | null> = async (tx, candidates) => {
  const rows = await tx.q.requestsBySeq(candidates.map(({ request }) => request.row.seq));
  const at = (candidates[0] as Candidate).gate.now();
  const judged = candidates.flatMap(({ judgement }) => {
    const row = rows.get(judgement.seen.seq);
    return row ? [{ row, judgement }] : [];
  });
  const check = await loadReadiness(tx, judged, at);
  return candidates.map(({ gate, request, judgement, idempotencyKey }) => {
    const row = rows.get(request.row.seq);
    // Another node was first, or something changed: the next look finds what is due then.
    if (!fits(tx, row, judgement) || row.dueAt !== request.row.dueAt) return null;
    const work = { ...workOn({ ...request, row }, judgement.config), idempotencyKey };
    if (row.verifyUntil !== null) {
      tx.staged.requests.set(row.seq, Object.assign(row, { owner: gate.node, dueAt: null, deadlineAt: at + LEASE_MS }));
      return work;
    }
    if (check(row, judgement)) return null;
    startAttempt(tx, row, { actor: SYSTEM, owner: gate.node, at, leaseMs: LEASE_MS });
    return work;
  });
};

async function prepareCandidate(gate: Gate, config: Config, request: Loaded): Promise<Candidate> {
  // What cannot be read must throw now: once the attempt is on disk, it would count as one that may have run.
  const result = contentOf(request, "result", request.row.resultEntry);
  for (const text of [payloadOf(request).text, callOf(request) ?? "", result?.text ?? "null"]) JSON.parse(text);
  const judgement = await rejudge(gate, config, request, gate.now());
  return { gate, request, judgement, idempotencyKey: await renewedKey(gate.store.read, request.row) };
}

/**
 * Judges a connector's due requests again and takes those that may run. `busy` is how many of its calls this node
 * has in flight. Returns null when there was nothing to look at, or no room.
 */
export async function takeDue(gate: Gate, connector: string, busy: number): Promise<Work[] | null> {
  const config = await gate.config.current();
  // A connector that has left the policy has no cap; its requests still have to be judged again.
  const room = (config.policy.connectors.get(connector)?.concurrency ?? 64) - busy;
  if (config.paused || room <= 0) return null;
  const { read } = gate.store;
  const taken: Work[] = [];
  try {
    const tried = await processRows(gate, {
      find: (extra) => read.dueRequests(connector, gate.now(), room + extra),
      trim: fitting,
      describe: describeRequest("start"),
      async run(rows) {
        const due = await loadAll(read, rows);
        const candidates = await Promise.all(due.map((request) => prepareCandidate(gate, config, request)));
        const results = await Promise.allSettled(candidates.map((candidate) => gate.store.batch(takeAll, candidate)));
        taken.push(...results.flatMap((result) => (result.status === "fulfilled" && result.value) || []));
        for (const result of results) if (result.status === "rejected") throw result.reason;
      },
    });
    return tried.length > 0 ? taken : null;
  } catch (error) {
    // What was taken must be run, so a failure beside it waits for the next look.
    if (taken.length === 0) throw error;
    return taken;
  }
}
