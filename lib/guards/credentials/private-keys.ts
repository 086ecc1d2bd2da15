import { looksRandom } from "./random";
import { CUT, findAll, LINE_BREAK, type Span } from "./span";

const BEGIN = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;

/** Line breaks, with what tools put around a line: indentation, a line number, the sign of a diff, or a header. */
const GAP = String.raw`(?:${LINE_BREAK}(?:[A-Z][A-Za-z-]{3,10}: [\w ,.-]{1,60}(?=${LINE_BREAK}))?|[ \t]|\\{1,8}t|\d{1,7}(?:[\t →|:]|\\{1,8}t)|[",|>]|\\{1,8}"){1,40}?`;
const LINE = new RegExp(
  String.raw`(${GAP})([A-Za-z\d+/]{40,8000}={0,2}|[A-Za-z\d+/]{1,39}={0,2}(?=${GAP}\+?-----END|${CUT}))`,
  "y",
);
const ONLY_LINE_BREAK = new RegExp(`^${LINE_BREAK}$`);

/** A word or a path between the two markers is no part of a key. */
function isKeyMaterial(line: string): boolean {
  return /[A-Z]/.test(line) && /[a-z]|=$/.test(line) && (!line.startsWith("/") || looksRandom(line));
}

/** The Base64 lines of PEM keys, up to the first line that is anything else. */
export function* findPrivateKeys(text: string): Generator<Span> {
  for (const begin of findAll(BEGIN, text)) {
    let span: Span | undefined;
    for (let at = begin.index + begin[0].length; ; ) {
      LINE.lastIndex = at;
      const [whole, gap = "", line = ""] = LINE.exec(text) ?? [];
      if (!whole || !isKeyMaterial(line)) break;
      at += whole.length;
      if (span && ONLY_LINE_BREAK.test(gap)) span.end = at;
      else {
        if (span) yield span;
        span = { start: at - line.length, end: at, kind: "private key" };
      }
    }
    if (span) yield span;
  }
}
