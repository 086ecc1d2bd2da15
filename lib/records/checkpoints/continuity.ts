import type { Queries } from "@/db/queries/queries";
import { CHAIN_START, hashEntry } from "@/lib/model/chain";
import { Problem } from "@/lib/model/problem";
import { iso } from "@/lib/model/time";
import type { Checkpoint } from "@/lib/model/types/checkpoint";

const ENTRIES_PER_PIECE = 500;

export function contradiction(how: string): Problem {
  return new Problem(
    "log_contradicted",
    `The log is not signed, because ${how}. If an older copy of the database was put back, or this data folder served another one, run \`holdpoint audit checkpoint --accept-log\`. Otherwise someone has changed the database.`,
  );
}

/**
 * The end of the log, once it is known to grow out of the earlier checkpoints. Their hashes stand for all that came
 * before them, so only what came after is read. Null if it was told to stop.
 */
export async function checkedEnd(
  q: Queries,
  earlier: Pick<Checkpoint, "seq" | "hash" | "at">[],
  goOn = (): boolean => true,
): Promise<{ seq: number; hash: string } | null> {
  const end = await q.state();
  const cut = earlier.find(({ seq }) => seq > end.seq);
  if (cut) throw contradiction(`it ends at entry ${end.seq}, and the checkpoint of ${cut.at} covers ${cut.seq}`);
  let after = earlier.length === 0 ? 0 : Math.max(0, Math.min(...earlier.map(({ seq }) => seq)) - 1);
  let head = after === 0 ? CHAIN_START : undefined;
  while (after < end.seq) {
    if (!goOn()) return null;
    const rows = await q.entries({ after, before: end.seq + 1 }, "oldest", ENTRIES_PER_PIECE);
    if (rows.length === 0) throw contradiction(`entry ${after + 1} is missing`);
    for (const { seq, at, type, actor, requestId, data, prev, hash } of rows) {
      if (seq !== ++after) throw contradiction(`entry ${after} is missing`);
      head = hashEntry({ seq, at: iso(at), type, actor, request: requestId, data, prev: head ?? prev });
      if (head !== hash) throw contradiction(`entry ${seq} was changed`);
      const other = earlier.find((checkpoint) => checkpoint.seq === seq && checkpoint.hash !== hash);
      if (other) throw contradiction(`its first ${seq} entries are not those that were signed at ${other.at}`);
    }
    // SQLite answers without ever yielding to the event loop, and agents are waiting.
    await new Promise(setImmediate);
  }
  if (head !== end.hash) throw contradiction(`entry ${end.seq} is not its recorded end`);
  return { seq: end.seq, hash: end.hash };
}
