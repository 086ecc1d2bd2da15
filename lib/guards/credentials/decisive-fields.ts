import type { Span } from "./span";

const NAMES = "to|cc|bcc|recipients?|payee|beneficiary|iban|e-?mail|phone|channel|amount";

/** A field that says who gets something, or how much: in JSON with the quote that it uses, or in a query or a form. */
const FIELD = new RegExp(
  String.raw`"(?:\w{1,30}_)?(?:${NAMES})(\\{0,15}"): ?(?=\[|\1)|[?&"](?:${NAMES})=[^\s&"\\]*`,
  "gi",
);

/** The end of a string whose quotes are written as `quote`. Quotes inside it have more backslashes. */
function endOfString(text: string, start: number, quote: string): number {
  for (let at = text.indexOf('"', start + quote.length); at >= 0; at = text.indexOf('"', at + 1)) {
    let length = 1;
    while (text[at - length] === "\\") length++;
    if (length % (2 * quote.length) === quote.length || length < quote.length) return at + 1;
  }
  return text.length;
}

/** The end of a string, or of the strings with which a list begins. */
function endOfValue(text: string, start: number, quote: string): number {
  if (text[start] !== "[") return endOfString(text, start, quote);
  let end = start;
  while (/[[,]/.test(text[end] ?? "") && text.startsWith(quote, end + 1)) end = endOfString(text, end + 1, quote);
  return end;
}

/** Leaves out the spans that lie in a recipient or an amount, which a reviewer must see whatever they look like. */
export function outsideDecisiveFields(text: string, spans: Span[]): Span[] {
  let [start, end] = [0, 0];
  return spans.filter((span) => {
    while (end <= span.start) {
      FIELD.lastIndex = end;
      const field = FIELD.exec(text);
      start = field?.index ?? Infinity;
      end = start + (field?.[0].length ?? 0);
      if (field?.[1]) end = endOfValue(text, end, field[1]);
    }
    return span.start < start;
  });
}
