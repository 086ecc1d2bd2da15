/**
 * Contents are indexed in pieces, under their owner: the `seq` of their request, or of their entry if that is about
 * no request. A piece's id is `owner * PIECES_PER_REQUEST`, plus its number within the owner.
 */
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

/** The full-text index, which each engine keeps in its own way. It is derived from the contents and never copied. */
export interface SearchIndex {
  /** How many requests one `match` may cover. Its range must not cross a multiple of this. */
  span: number;
  add(pieces: IndexedPiece[]): Promise<void>;
  /** The pieces must be in the index, with these very terms. */
  remove(pieces: IndexedPiece[]): Promise<void>;
  /** The ids of these owners' pieces. */
  piecesOf(owners: number[]): Promise<number[]>;
  /** The pieces that have every term, highest id first. */
  match(terms: string[], range: IdRange, limit: number): Promise<number[]>;
}
