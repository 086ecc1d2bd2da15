import type { Queries } from "@/db/queries/queries";
import { type IndexedPiece, PIECES_PER_REQUEST } from "@/db/search-index";
import { ONE_OF_SEVERAL, pieceCount, pieceTerms } from "@/lib/model/search-terms";

/** A piece of a stored payload. Its terms are worked out only when they are asked for. */
export interface Piece {
  id: number;
  /** The entry that brought the payload, and the piece's place in that payload. */
  entry: number;
  number: number;
  isLast: boolean;
  read(): IndexedPiece;
}

/** The pieces of these requests' payloads and edits, in the order of the log. */
export async function piecesOf(q: Queries, requests: number[]): Promise<Piece[]> {
  const pieces: Piece[] = [];
  const counts = new Map<number, number>();
  for (const { request, entry, text } of await q.payloadsOf(requests)) {
    const [before, count] = [counts.get(request) ?? 0, pieceCount(text)];
    counts.set(request, before + count);
    for (let number = 0; number < count; number++) {
      const id = request * PIECES_PER_REQUEST + before + number;
      const read = (): IndexedPiece => ({
        id,
        terms: pieceTerms(text, number).concat(count > 1 ? ONE_OF_SEVERAL : []),
      });
      pieces.push({ id, entry, number, isLast: number === count - 1, read });
    }
  }
  return pieces.sort((one, other) => one.entry - other.entry);
}

/** Reads the pieces in slices that end once they have `maxTerms`, which bounds the time that one takes. */
export function* slicesOf(pieces: Piece[], maxTerms: number): Generator<{ slice: IndexedPiece[]; last: Piece }> {
  let slice: IndexedPiece[] = [];
  let terms = 0;
  for (const piece of pieces) {
    const read = piece.read();
    slice.push(read);
    terms += read.terms.length;
    if (terms < maxTerms && piece !== pieces.at(-1)) continue;
    yield { slice, last: piece };
    slice = [];
    terms = 0;
  }
}
