import type { Gate } from "@/lib/records/gate";
import { piecesOf, slicesOf } from "./pieces";

/** Taking a term out of its page costs many times what adding it did. */
const TERMS_PER_SLICE = 300;

/** Takes these requests' payloads out of the index. Returns the pieces that stay because their payload is missing. */
export async function unindex({ store }: Gate, requests: number[]): Promise<Set<number>> {
  const indexed = new Set(await store.read.indexedPieces(requests));
  if (indexed.size === 0) return indexed;
  const pieces = (await piecesOf(store.read, requests)).filter(({ id }) => indexed.delete(id));
  for (const { slice } of slicesOf(pieces, TERMS_PER_SLICE)) {
    await store.write(async (tx) => {
      // Another node may be at the same work, and to remove a piece twice would damage the index.
      const present = new Set(await tx.q.indexedPieces(requests));
      await tx.q.unindexPieces(slice.filter(({ id }) => present.has(id)));
    });
  }
  return indexed;
}
