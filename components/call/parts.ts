/** Values longer than this start shortened where many of them stand together. */
export const PREVIEW_CHARACTERS = 2000;
/** For text that is the subject of the page, such as a mail's body. */
export const MAIN_PREVIEW_CHARACTERS = 10_000;

const PART_WEIGHT = 40_000;
const ROW_WEIGHT = 100;

/** What a row of so many characters adds to a part. */
export function rowWeight(characters: number): number {
  return ROW_WEIGHT + Math.min(characters, PREVIEW_CHARACTERS);
}

/** Groups rows into parts that a browser draws at once: at most 400 rows, and fewer when they are long. */
export function intoParts<Row>(rows: Iterable<Row>, weigh: (row: Row) => number): Row[][] {
  let part: Row[] = [];
  const parts = [part];
  let filled = 0;
  for (const row of rows) {
    const weight = weigh(row);
    if (filled > 0 && filled + weight > PART_WEIGHT) {
      part = [];
      parts.push(part);
      filled = 0;
    }
    part.push(row);
    filled += weight;
  }
  return parts;
}
