import type { Queries } from "@/db/queries/queries";
import { Problem } from "@/lib/model/problem";
import type { Gate } from "@/lib/records/gate";
import { processEntries } from "@/lib/records/quarantine";
import { dayOf, hourOf } from "./calendar";
import { countRequests, survey } from "./count-requests";
import { countSpend } from "./count-spend";
import { rowsFor } from "./rows";

/** Bounds how long one piece keeps the event loop. */
const PIECE_ENTRIES = 2000;

/** The most that a reader folds in before it answers. */
export const READ_ENTRIES = 10 * PIECE_ENTRIES;

/**
 * Adds the entries after `cursor` that lie in one hour. It counts before the lock, and stores the counts with the
 * cursor only if no other node has moved that meanwhile, so each entry counts once. Returns the cursor as it is then.
 */
async function foldPiece(gate: Gate, cursor: number, upTo: number): Promise<number> {
  const q = gate.store.read;
  const { policy } = await gate.config.current();
  const first = await q.entryAfter(cursor);
  if (!first) return upTo;
  const nextHour = (await q.firstSeqFrom(hourOf(policy.timezone, first.at).end)) ?? Infinity;
  const last = Math.max(first.seq, Math.min(upTo, first.seq + PIECE_ENTRIES - 1, nextHour - 1));
  const piece = await survey(q, { first: first.seq, last });
  const { counts, runs } = await countSpend(q, piece, dayOf(policy.timezone, first.at));
  for await (const count of countRequests(q, piece)) counts.push(count);
  const rows = await rowsFor(q, policy, counts, first.at);
  return storePiece(gate, cursor, last, rows, runs);
}

function storePiece(gate: Gate, cursor: number, ...piece: Parameters<Queries["saveUsage"]>): Promise<number> {
  return gate.store.write(async (tx) => {
    const stored = await tx.q.usageCursor();
    if (stored !== cursor) return stored;
    await tx.q.saveUsage(...piece);
    return piece[0];
  });
}

/** Folds in the log as it stands, for as long as `goOn` says so. Returns how many entries are left. */
export async function foldLog(gate: Gate, goOn: (left: number) => boolean): Promise<number> {
  const { seq } = await gate.store.read.state();
  let cursor = await gate.store.read.usageCursor();
  while (cursor < seq && goOn(seq - cursor)) {
    const after = cursor;
    cursor = await processEntries(
      gate,
      { after, upTo: Math.min(seq, after + PIECE_ENTRIES) },
      {
        verb: "count the usage in",
        run: (upTo) => foldPiece(gate, after, upTo),
        skip: (entry) => storePiece(gate, after, entry, [], []),
      },
    );
  }
  return Math.max(0, seq - cursor);
}

/** Makes the figures current if little is missing, and says how many entries they still lack. */
export async function foldForReader(gate: Gate): Promise<number> {
  try {
    return await foldLog(gate, (left) => left <= READ_ENTRIES);
  } catch (error) {
    // With a full disk the figures can still be read, and are wanted most.
    if (!(error instanceof Problem && error.code === "unavailable")) throw error;
    return foldLog(gate, () => false);
  }
}
