import { plural } from "@/components/ui/plural";

/** Ordinary text stays below these: two blank lines in a row, and ten levels of indentation. */
export const MAX_BLANK_LINES = 2;
const MAX_COLUMNS = 40;
const TAB_COLUMNS = 4;

const BLANK_RUN = /[ \t\r\n]{4,}/g;
const NAMES = { "\n": "line break", "\r": "carriage return", "\t": "tab", " ": "space" };

export interface Segment {
  start: number;
  text: string;
  /** For blank space that is long enough to push what follows out of sight: what it consists of, as in "80 line breaks". */
  padding?: string;
}

function describePadding(run: string): string | undefined {
  const counts = { "\n": 0, "\r": 0, "\t": 0, " ": 0 };
  for (const character of run) counts[character as keyof typeof counts]++;
  const columns = counts[" "] + counts["\t"] * TAB_COLUMNS;
  // Each line may be indented.
  if (counts["\n"] <= MAX_BLANK_LINES + 1 && columns <= MAX_COLUMNS * Math.max(counts["\n"], 1)) return undefined;
  return (Object.keys(NAMES) as (keyof typeof NAMES)[])
    .filter((character) => counts[character] > 0)
    .map((character) => plural(counts[character], NAMES[character]))
    .join(", ");
}

/** The whole text, in order, with each run of padding as a segment of its own. */
export function* splitAtPadding(text: string): Generator<Segment> {
  let start = 0;
  for (const { 0: run, index } of text.matchAll(BLANK_RUN)) {
    const padding = describePadding(run);
    if (!padding) continue;
    if (index > start) yield { start, text: text.slice(start, index) };
    yield { start: index, text: run, padding };
    start = index + run.length;
  }
  if (start < text.length) yield { start, text: text.slice(start) };
}
