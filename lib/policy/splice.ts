/** Text to put in the place of a stretch. */
export interface Splice {
  from: number;
  to: number;
  text: string;
}

/** The stretches must not overlap. All around them stays as it is, which printing a YAML document anew would not do. */
export function spliced(text: string, splices: Splice[]): string {
  let copy = "";
  let copied = 0;
  for (const splice of splices.toSorted((one, other) => one.from - other.from)) {
    copy += text.slice(copied, splice.from) + splice.text;
    copied = splice.to;
  }
  return copy + text.slice(copied);
}
