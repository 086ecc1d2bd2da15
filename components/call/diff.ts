import { diffArrays, diffWordsWithSpace } from "diff";
import { MAX_BLANK_LINES } from "./blank-space";

/** The work of a diff grows with lines times changes, so both are bounded. */
const MAX_LINES = 5000;
const MAX_CHANGED_LINES = 500;
const MAX_REFINED_CHARACTERS = 400;
const MAX_CHANGED_WORDS = 12;
const CONTEXT_LINES = 4;
const MIN_FOLDED_LINES = 6;

export interface Line {
  kind: "same" | "added" | "removed" | "heading" | "fold";
  text: string;
  /** The line that this one replaces, or is replaced by. */
  twin?: string;
  /** How many blank lines this one stands for. */
  blankLines?: number;
}

function split(text: string): string[] {
  return text === "" ? [] : text.split("\n");
}

export function linesOf(text: string, kind: Line["kind"]): Line[] {
  return split(text).map((line) => ({ kind, text: line }));
}

/** The bounds count from the first line that differs to the last, so a long text with a small change stays readable. */
export function compareLines(before: string, after: string): Line[] {
  const [olds, news] = [split(before), split(after)];
  const { start, end } = olds.length + news.length > MAX_LINES ? sharedEnds([olds, news]) : { start: 0, end: 0 };
  const same = (lines: string[]): Line[] => lines.map((text) => ({ kind: "same", text }));
  return same(olds.slice(0, start)).concat(
    compareStretch(olds.slice(start, olds.length - end), news.slice(start, news.length - end)),
    same(olds.slice(olds.length - end)),
  );
}

/** Past the bounds, all old lines count as removed and all new ones as added, which is still true. */
function compareStretch(olds: string[], news: string[]): Line[] {
  const changes =
    olds.length + news.length <= MAX_LINES && diffArrays(olds, news, { maxEditLength: MAX_CHANGED_LINES });
  if (!changes)
    return olds.map((text): Line => ({ kind: "removed", text })).concat(news.map((text) => ({ kind: "added", text })));
  return changes.flatMap(({ added, removed, value }, index) => {
    const kind = added ? "added" : removed ? "removed" : "same";
    const other = changes[added ? index - 1 : index + 1];
    const paired = (added ? other?.removed : removed && other?.added) && other?.value.length === value.length;
    return value.map((text, line): Line => ({ kind, text, twin: paired ? other.value[line] : undefined }));
  });
}

/** Replaces each long stretch of unchanged lines by a line that counts them, so that the change is in view. */
export function foldLines(lines: Line[]): Line[] {
  const folded: Line[] = [];
  let start = 0;
  for (let end = 0; end <= lines.length; end++) {
    const line = lines[end];
    if (line?.kind === "same") continue;
    const from = start === 0 ? 0 : start + CONTEXT_LINES;
    const to = line ? end - CONTEXT_LINES : end;
    if (to - from < MIN_FOLDED_LINES) folded.push(...lines.slice(start, end));
    else {
      const fold: Line = { kind: "fold", text: `${to - from} unchanged lines are not shown` };
      folded.push(...lines.slice(start, from), fold, ...lines.slice(to, end));
    }
    if (line) folded.push(line);
    start = end + 1;
  }
  return folded;
}

/** Replaces each long run of blank lines by a line that counts them, so that it cannot push the rest out of sight. */
export function foldBlankLines(lines: Line[], signsInText: boolean): Line[] {
  const isBlank = ({ text }: Line): boolean => (signsInText ? /^[+-]?[ \t\r]*$/ : /^[ \t\r]*$/).test(text);
  const folded: Line[] = [];
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const first = lines[end++] as Line;
    while (isBlank(first) && lines[end]?.kind === first.kind && isBlank(lines[end] as Line)) end++;
    if (end - start > MAX_BLANK_LINES) folded.push({ kind: first.kind, text: "", blankLines: end - start });
    else folded.push(...lines.slice(start, end));
  }
  return folded;
}

const PATCH_HEADING = /^(@@|\*\*\* |diff |index |Index: )/;

/** Colours a patch by each line's first character. The lines keep every character, signs included. */
export function patchLines(patch: string): Line[] {
  return split(patch).map((text) => {
    if (PATCH_HEADING.test(text)) return { kind: "heading", text };
    return { kind: text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : "same", text };
  });
}

/** A line's text in stretches that its twin has or lacks; null when the two have too little in common. */
export function refine({ kind, text, twin }: Line): { text: string; changed: boolean }[] | null {
  if (twin === undefined || text.length + twin.length > MAX_REFINED_CHARACTERS) return null;
  const [before, after] = kind === "added" ? [twin, text] : [text, twin];
  const changes = diffWordsWithSpace(before, after, { maxEditLength: MAX_CHANGED_WORDS });
  const own = changes?.filter((change) => (kind === "added" ? !change.removed : !change.added));
  return own?.map(({ value, added, removed }) => ({ text: value, changed: added || removed })) ?? null;
}

/** How many characters, or lines, all the texts share at their start, and after that at their end. */
export function sharedEnds([first = "", ...others]: (string | string[])[]): { start: number; end: number } {
  const most = Math.min(first.length, ...others.map((text) => text.length));
  let start = 0;
  while (start < most && others.every((text) => text[start] === first[start])) start++;
  let end = 0;
  while (start + end < most && others.every((text) => text.at(-1 - end) === first.at(-1 - end))) end++;
  return { start, end };
}
