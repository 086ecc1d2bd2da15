/** A payload is indexed in pieces. Their ids are `request * PIECES_PER_REQUEST`, plus their number in the request. */
export const PIECES_PER_REQUEST = 2 ** 20;

export interface IndexedPiece {
  id: number;
  /** Lower-case letters and digits, so that neither engine reads anything into them. */
  terms: string[];
}

/** Piece ids from `from` up to, and without, `to`. */
export interface IdRange {
  from: number;
  to: number;
}

/** The full-text index, which each engine keeps in its own way. It is derived from the payloads and never copied. */
export interface SearchIndex {
  /** How many requests one `match` may cover. Its range must not cross a multiple of this. */
  span: number;
  add(pieces: IndexedPiece[]): Promise<void>;
  /** The pieces must be in the index, with these very terms. */
  remove(pieces: IndexedPiece[]): Promise<void>;
  /** The ids of these requests' pieces. */
  piecesOf(requests: number[]): Promise<number[]>;
  /** The pieces that have every term, highest id first. */
  match(terms: string[], range: IdRange, limit: number): Promise<number[]>;
}
