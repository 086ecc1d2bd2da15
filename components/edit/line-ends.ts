import { sharedEnds } from "@/components/call/diff";

/** A text as a browser's field holds it, which knows only one line end. */
export function inField(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Where in `text` the character stands that is at `place` in its field. */
function placeIn(text: string, place: number): number {
  let at = 0;
  for (let count = 0; count < place; count++) at += text.startsWith("\r\n", at) ? 2 : 1;
  return at;
}

/** `text` with the change that left `typed` in its field. Other line ends stay, and new ones follow the first. */
export function retyped(text: string, typed: string): string {
  if (!text.includes("\r")) return typed;
  const shown = inField(text);
  const { start, end } = sharedEnds([shown, typed]);
  const added = typed.slice(start, typed.length - end).replaceAll("\n", /^[^\n]*\r\n/.test(text) ? "\r\n" : "\n");
  const parts = [text.slice(0, placeIn(text, start)), added, text.slice(placeIn(text, shown.length - end))];
  // A lone CR that comes to stand before an LF would make one line end of two.
  return parts.reduce((all, part) => (all.endsWith("\r") && part.startsWith("\n") ? `${all}\n${part}` : all + part));
}
