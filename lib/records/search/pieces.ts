import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Queries } from "@/db/queries/queries";
import { type IndexedPiece, PIECES_PER_REQUEST } from "@/db/search-index";
import { classOf, partsOf } from "@/lib/model/erasure";
import { ONE_OF_SEVERAL, pieceCount, pieceTerms } from "@/lib/model/search-terms";
import type { Part } from "@/lib/model/types/erasure";
import { removeCredentialsInSlices } from "@/lib/records/credentials/remove";

/**
 * Retention erases an owner's contents class by class. Each class numbers its pieces in a range of its own, so that
 * erasing one class changes no id in another.
 */
const PIECES_PER_CLASS = PIECES_PER_REQUEST / 4;

/** A piece of a text: the contents of one class that one entry brought. Its terms are worked out only when asked for. */
export interface Piece {
  id: number;
  entry: number;
  /** Its number within its owner. */
  number: number;
  read(): IndexedPiece;
}

export const ownerOf = (id: number): number => Math.floor(id / PIECES_PER_REQUEST);

/** Whether an erasure of these parts takes the piece. */
export function goesWith(id: number, parts: Part[]): boolean {
  return (Math.floor((id % PIECES_PER_REQUEST) / PIECES_PER_CLASS) & classOf(parts)) !== 0;
}

/**
 * Cuts JSON into pieces with ids from `firstId` on. Credentials are left out, so that no search can confirm one. A
 * change to their detector therefore changes terms, and needs a migration that empties the index.
 */
export async function cut(texts: string[], firstId = 0, entry = 0): Promise<Piece[]> {
  const json = (await Promise.all(texts.map((text) => removeCredentialsInSlices(text)))).join();
  const count = pieceCount(json);
  return Array.from({ length: count }, (_, place) => {
    const id = firstId + place;
    const read = (): IndexedPiece => ({ id, terms: pieceTerms(json, place).concat(count > 1 ? ONE_OF_SEVERAL : []) });
    return { id, entry, number: id % PIECES_PER_REQUEST, read };
  });
}

/** The pieces of these owners' contents, in the order of the log. */
export async function piecesOf(q: Queries, owners: number[]): Promise<Piece[]> {
  // A call repeats most of its payload, so as one text they have few more terms than the payload alone.
  const texts = new Map<string, { range: number; entry: number; contents: string[] }>();
  for (const { request, entry, name, text } of await q.contentsOfOwners(owners)) {
    const range = (request || entry) * PIECES_PER_REQUEST + classOf(partsOf(name)) * PIECES_PER_CLASS;
    const key = `${range} ${entry}`;
    if (!texts.has(key)) texts.set(key, { range, entry, contents: [] });
    texts.get(key)?.contents.push(text);
  }
  const nextIds = new Map<number, number>();
  const all: Piece[][] = [];
  for (const { range, entry, contents } of texts.values()) {
    const firstId = nextIds.get(range) ?? range;
    const pieces = await cut(contents, firstId, entry);
    nextIds.set(range, firstId + pieces.length);
    all.push(pieces);
  }
  return all.flat().sort((one, other) => one.entry - other.entry || one.id - other.id);
}

/** Tests one owner's pieces as the index would: one piece has every term, or those of its long texts have together. */
export async function hasTerms(pieces: Piece[], terms: string[]): Promise<boolean> {
  const missing = new Set(terms);
  for (const piece of pieces) {
    const present = new Set(piece.read().terms);
    if (present.has(ONE_OF_SEVERAL)) for (const term of present) missing.delete(term);
    if (missing.size === 0 || terms.every((term) => present.has(term))) return true;
    await letOthersRun();
  }
  return false;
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
