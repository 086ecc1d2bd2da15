import type { Queries } from "@/db/queries/queries";
import type { SearchCursor } from "@/db/queries/search";
import type { IndexedPiece } from "@/db/search-index";
import { PARTS } from "@/lib/model/erasure";
import { Problem } from "@/lib/model/problem";
import type { Gate } from "@/lib/records/gate";
import { processEntries } from "@/lib/records/quarantine";
import { fitting } from "@/lib/records/requests/load";
import { type Piece, piecesOf, slicesOf } from "./pieces";

/** These keep one read, and one hold of the lock, to a few milliseconds. */
const ENTRIES_PER_READ = 250;
const SIZE_PER_READ = 128 * 1024;
const TERMS_PER_SLICE = 1500;

/** The longest that a search works on the index before it answers. */
const READER_MS = 250;

interface Read {
  /** The pieces of the entries after `after`, up to `upTo`. */
  pieces: Piece[];
  after: number;
  upTo: number;
  /** The latest erasure before the read. */
  erasure: number;
}

/** A large content takes many turns to index. Its read is kept until then, so that it is searched for credentials once. */
const unfinishedReads = new WeakMap<Gate, Read>();

async function readAfter(q: Queries, after: number, end: number, erasure: number): Promise<Read> {
  const looked = Math.min(end, after + ENTRIES_PER_READ);
  const all = await q.searchedEntries(after + 1, looked);
  const entries = fitting(all, SIZE_PER_READ);
  const upTo = (all[entries.length]?.seq ?? looked + 1) - 1;
  const owners = entries.map(({ owner }) => owner);
  return { pieces: (await piecesOf(q, owners)).filter(({ entry }) => entry <= upTo), after, upTo, erasure };
}

async function* slicesAfter(
  gate: Gate,
  cursor: SearchCursor,
  end: number,
  erasure: number,
): AsyncGenerator<{ slice: IndexedPiece[]; to: SearchCursor }> {
  let read = unfinishedReads.get(gate);
  if (read?.erasure !== erasure || cursor.seq < read.after || cursor.seq >= read.upTo || read.upTo > end)
    read = await readAfter(gate.store.read, cursor.seq, end, erasure);
  unfinishedReads.set(gate, read);
  const { upTo } = read;
  const pieces = read.pieces.filter(({ entry, number }) =>
    entry === cursor.seq + 1 ? number >= cursor.pieces : entry > cursor.seq,
  );
  if (pieces.length === 0) yield { slice: [], to: { seq: upTo, pieces: 0 } };
  for (const { slice, last } of slicesOf(pieces, TERMS_PER_SLICE)) {
    const next = pieces[pieces.indexOf(last) + 1];
    yield {
      slice,
      to: next
        ? { seq: next.entry - 1, pieces: next.entry === last.entry ? next.number : 0 }
        : { seq: upTo, pieces: 0 },
    };
  }
}

/**
 * Indexes the contents of the log as it stands, for as long as `goOn` says so. Returns how many entries are left.
 * A slice is read before the lock, and stored only if no other node has moved the cursor and nothing was erased meanwhile.
 */
export async function indexLog(gate: Gate, goOn: () => boolean | Promise<boolean>): Promise<number> {
  const q = gate.store.read;
  const { seq: end } = await q.state();
  for (let stopped = false; ; ) {
    const erasure = await q.erasureMark("latest");
    let cursor = await q.searchCursor();
    if (cursor.seq >= end) unfinishedReads.delete(gate);
    if (stopped || cursor.seq >= end) return Math.max(0, end - cursor.seq);
    const store = async (slice: IndexedPiece[], to: SearchCursor): Promise<boolean> => {
      const stored = await gate.store.write(async (tx) => {
        const { seq, pieces } = await tx.q.searchCursor();
        if (seq !== cursor.seq || pieces !== cursor.pieces || (await tx.q.erasureMark("latest")) !== erasure)
          return false;
        await tx.q.indexPieces(slice);
        await tx.q.saveSearchCursor(to);
        return true;
      });
      cursor = to;
      stopped = !(await goOn());
      return stored && !stopped;
    };
    const start = cursor;
    await processEntries(
      gate,
      { after: start.seq, upTo: Math.min(end, start.seq + ENTRIES_PER_READ) },
      {
        verb: "index",
        async run(upTo) {
          // A step that failed half-way has moved the cursor, and the next round narrows down from there.
          if (cursor !== start) return;
          for await (const { slice, to } of slicesAfter(gate, start, upTo, erasure))
            if (!(await store(slice, to))) break;
        },
        async skip(seq) {
          if (cursor !== start) return;
          // A search then reads these contents itself, so that an erasure does not miss them.
          const owners = (await q.searchedEntries(seq, seq)).map(({ owner }) => owner);
          await gate.store.write((tx) => tx.q.openSearchGaps(owners, PARTS));
          await store([], { seq, pieces: 0 });
        },
      },
    );
  }
}

/** Makes the index current if little is missing, and says how many entries it still lacks. */
export async function indexForReader(gate: Gate): Promise<number> {
  const until = performance.now() + READER_MS;
  try {
    return await indexLog(gate, () => performance.now() < until);
  } catch (error) {
    // With a full disk, what is indexed can still be searched.
    if (!(error instanceof Problem && error.code === "unavailable")) throw error;
    const { seq } = await gate.store.read.searchCursor();
    return (await gate.store.read.state()).seq - seq;
  }
}
