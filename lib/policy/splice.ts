/** Text to put in the place of a stretch. */
export interface Splice {
  from: number;
  to: number;
  text: string;
}

/**
 * All around the stretches stays as it is, which printing a YAML document anew would not do. One that lies inside
 * another, as a comment can in a block scalar, goes with that.
 */
export function spliced(text: string, splices: Splice[]): string {
  let copy = "";
  let copied = 0;
  for (const splice of splices.toSorted((one, other) => one.from - other.from)) {
    if (splice.from < copied) continue;
    copy += text.slice(copied, splice.from) + splice.text;
    copied = splice.to;
  }
  return copy + text.slice(copied);
}
