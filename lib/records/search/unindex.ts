import type { Queries } from "@/db/queries/queries";
import type { Part } from "@/lib/model/types/erasure";
import type { Gate } from "@/lib/records/gate";
import { goesWith, ownerOf, piecesOf, slicesOf } from "./pieces";

/** Taking a term out of its page costs many times what adding it did. */
const TERMS_PER_SLICE = 300;

/** The ids of the pieces that an erasure of these parts must take out of the index. */
export async function indexedPieces(q: Queries, owners: number[], parts: Part[]): Promise<number[]> {
  return (await q.indexedPieces(owners)).filter((id) => goesWith(id, parts));
}

/**
 * Takes these parts of the owners' contents out of the index, and records the gap that this leaves until they are
 * deleted. Returns the pieces that stay because their contents are missing.
 */
export async function unindex({ store }: Gate, owners: number[], parts: Part[]): Promise<Set<number>> {
  const indexed = new Set(await indexedPieces(store.read, owners, parts));
  if (indexed.size === 0) return indexed;
  const pieces = (await piecesOf(store.read, owners)).filter(({ id }) => indexed.delete(id));
  for (const { slice } of slicesOf(pieces, TERMS_PER_SLICE)) {
    const inSlice = [...new Set(slice.map(({ id }) => ownerOf(id)))];
    await store.write(async (tx) => {
      // Another node may be at the same work, and to remove a piece twice would damage the index.
      const present = new Set(await tx.q.indexedPieces(inSlice));
      if (present.size === 0) return;
      await tx.q.openSearchGaps(inSlice, parts);
      await tx.q.unindexPieces(slice.filter(({ id }) => present.has(id)));
    });
  }
  return indexed;
}
