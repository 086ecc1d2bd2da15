import { setImmediate } from "node:timers/promises";
import type { RequestRow } from "@/db/rows";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { describeRequest, processRows } from "@/lib/records/quarantine";
import { fitting, loadAll } from "@/lib/records/requests/load";
import { fits, rejudge } from "@/lib/records/requests/rejudge";
import { quorumOf, requeue, setNeeds } from "@/lib/records/requests/waiting";

const ROWS_PER_PIECE = 50;
const MAX_PIECE_SIZE = 256 * 1024;

/** Returns false if one of them, or the policy, changed meanwhile. */
async function refile(gate: Gate, config: Config, rows: RequestRow[]): Promise<boolean> {
  const concerned = rows.filter(
    (row) =>
      row.policyVersion < config.policyVersion &&
      (row.quorum !== null || config.policy.rulesFor(row.agent, row.action).some((rule) => rule.need)),
  );
  const loaded = await loadAll(gate.store.read, concerned);
  const judgements = await Promise.all(loaded.map((request) => rejudge(gate, config, request, gate.now())));
  const moves = judgements.flatMap((judgement) => {
    const { ruling, seen } = judgement;
    const same = JSON.stringify(ruling?.needs) === JSON.stringify(quorumOf(seen).needs);
    return !ruling || ruling.effect === "block" || same ? [] : { judgement, needs: ruling.needs };
  });
  if (moves.length === 0) return true;
  return gate.store.write(async (tx) => {
    const stored = await tx.q.requestsBySeq(moves.map(({ judgement }) => judgement.seen.seq));
    let all = true;
    for (const { judgement, needs } of moves) {
      const row = stored.get(judgement.seen.seq);
      if (fits(tx, row, judgement)) {
        setNeeds(row, needs);
        requeue(tx, row);
      } else all = false;
    }
    return all;
  });
}

/**
 * A duty that brings "mine" and the escalations of waiting requests in line with a new policy. Nothing that may run
 * depends on it, since each decision asks the policy itself.
 */
export function refiler(gate: Gate, goOn: () => boolean): () => Promise<void> {
  const { read } = gate.store;
  let version = 0;
  let after: number | null = null;
  return async () => {
    while (goOn()) {
      const config = await gate.config.current();
      if (config.policyVersion !== version) {
        const matters = config.policy.rules.some((rule) => rule.need) || (await read.anyWaitsByQuorum());
        version = config.policyVersion;
        after = matters ? 0 : null;
      }
      if (after === null) return;
      const found: RequestRow[] = await read.requests(
        { statuses: ["pending_approval"], after },
        "oldest",
        ROWS_PER_PIECE,
      );
      const rows = fitting(found, MAX_PIECE_SIZE);
      let isDone = true;
      await processRows(gate, {
        find: () => rows,
        describe: describeRequest("apply the new policy to"),
        async run(some) {
          if (!(await refile(gate, config, some))) isDone = false;
        },
      });
      if (isDone) after = rows.at(-1)?.seq ?? null;
      await setImmediate();
    }
  };
}
