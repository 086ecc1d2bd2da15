import type { Batch } from "@/db/writer";
import { SYSTEM } from "@/lib/model/permissions";
import type { Gate } from "@/lib/records/gate";
import { LEASE_MS, startAttempt } from "@/lib/records/requests/attempts";
import { fitting, type Loaded, loadAll } from "@/lib/records/requests/load";
import { loadReadiness } from "@/lib/records/requests/readiness";
import { fits, type Judgement, rejudge } from "@/lib/records/requests/rejudge";
import { type Work, workOn } from "@/lib/records/requests/work";

interface Candidate {
  gate: Gate;
  request: Loaded;
  judgement: Judgement;
}

const takeAll: Batch<Candidate, Work | null> = async (tx, candidates) => {
  const rows = await tx.q.requestsBySeq(candidates.map(({ request }) => request.row.seq));
  const at = (candidates[0] as Candidate).gate.now();
  const judged = candidates.flatMap(({ judgement }) => {
    const row = rows.get(judgement.seen.seq);
    return row ? [{ row, judgement }] : [];
  });
  const check = await loadReadiness(tx, judged, at);
  return candidates.map(({ gate, request, judgement }) => {
    const row = rows.get(request.row.seq);
    // Another node was first, or something changed: the next look finds what is due then.
    if (!fits(tx, row, judgement) || row.dueAt !== request.row.dueAt) return null;
    const work = workOn({ ...request, row }, judgement.config);
    if (row.verifyUntil !== null) {
      tx.staged.requests.set(row.seq, Object.assign(row, { owner: gate.node, dueAt: null, deadlineAt: at + LEASE_MS }));
      return work;
    }
    if (check(row, judgement)) return null;
    startAttempt(tx, row, { actor: SYSTEM, owner: gate.node, at, leaseMs: LEASE_MS });
    return work;
  });
};

/**
 * Judges a connector's due requests again and takes those that may run. `busy` is how many of its calls this node
 * has in flight. Returns null when there was nothing to look at, or no room.
 */
export async function takeDue(gate: Gate, connector: string, busy: number): Promise<Work[] | null> {
  const config = await gate.config.current();
  // A connector that has left the policy has no cap; its requests still have to be judged again.
  const room = (config.policy.connectors.get(connector)?.concurrency ?? 64) - busy;
  if (config.paused || room <= 0) return null;
  const due = await loadAll(gate.store.read, fitting(await gate.store.read.dueRequests(connector, gate.now(), room)));
  if (due.length === 0) return null;
  const candidates = await Promise.all(
    due.map(async (request) => ({ gate, request, judgement: await rejudge(gate, config, request, gate.now()) })),
  );
  const results = await Promise.allSettled(candidates.map((candidate) => gate.store.batch(takeAll, candidate)));
  const taken = results.flatMap((result) => (result.status === "fulfilled" && result.value) || []);
  const failure = results.find((result) => result.status === "rejected");
  // What was taken must be run, so a failure beside it waits for the next look.
  if (failure && taken.length === 0) throw failure.reason;
  return taken;
}
