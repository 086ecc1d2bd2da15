import fc from "fast-check";

/** `FUZZ_SEED=7 FUZZ_TIMES=50` tries other inputs, and that many times more of them. */
export const runs = (count) => ({
  seed: Number(process.env.FUZZ_SEED ?? 8),
  numRuns: count * Number(process.env.FUZZ_TIMES ?? 1),
});
export const TIMEOUT = { timeout: 60_000 * Number(process.env.FUZZ_TIMES ?? 1) };

/** What parsers, databases and encoders tend to trip over. */
export const AWKWARD = [
  ..."\0\n\r\t \"'`\\/%&#?=+*:;,.@<>()[]{}|$!~^-_0",
  ...["", "\r\n", "\ud800", "\udc00", "\ufeff", "\u2028", "\u202e", "\u200b", "\uffff", "İ", "ß", "ﬃ", "😀", "e\u0301"],
  ...["%00", "%ff", "%ed%a0%80", "\\u0000", "\\ud800", "..", "__proto__", "constructor", "toString", "null"],
];

export const NUMBERS = ["0", "-0", "-1", "0.5", "1e-400", "1e400", "2147483648", "9007199254740993", "9".repeat(30)];

/** Text made of the given words and awkward characters. */
export const soup = (words = [], maxLength = 12) =>
  fc
    .array(
      fc.oneof(
        { weight: 1, arbitrary: fc.constantFrom(...AWKWARD) },
        { weight: 3, arbitrary: fc.constantFrom("a", " ", ...words) },
      ),
      { maxLength, size: "max" },
    )
    .map((parts) => parts.join(""));

/** One of the samples, with up to three places cut, doubled or overwritten. */
export const mutated = (samples, words = []) =>
  fc
    .tuple(
      Array.isArray(samples) ? fc.constantFrom(...samples) : samples,
      fc.array(
        fc.tuple(fc.noBias(fc.nat(99_999)), fc.nat(12), fc.constantFrom(null, "", ...AWKWARD, ...NUMBERS, ...words)),
        { minLength: 1, maxLength: 3 },
      ),
    )
    .map(([sample, edits]) =>
      edits.reduce((text, [place, length, insert]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + (insert ?? text.slice(at, at + length).repeat(2)) + text.slice(at + length);
      }, sample as string),
    );

export const quoted = (texts) => texts.map((text) => JSON.stringify(text));
export const listOf = (items) => fc.array(items, { maxLength: 3 }).map((all) => `[${all.join(",")}]`);
export const objectText = (members) => `{${members.map(([key, json]) => `${JSON.stringify(key)}:${json}`).join(",")}}`;

/** JSON as text, so that numbers keep their digits. `object` is always an object. */
export function jsonTexts(keys = [], words = []) {
  return fc.letrec<{ value: string; object: string }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      quoted(soup(words, 4)),
      quoted(fc.constantFrom("a", ...words)),
      fc.constantFrom("null", "true", "false", "7", ...NUMBERS),
      listOf(tie("value")),
      tie("object"),
    ),
    object: fc
      .uniqueArray(
        fc.tuple(fc.oneof(fc.constantFrom("a", ...keys), fc.constantFrom("b", ...keys), soup([], 2)), tie("value")),
        {
          maxLength: 5,
          selector: ([key]) => key,
        },
      )
      .map(objectText),
  }));
}

/** The sample as JSON text, with one value anywhere in it replaced by one of `values`. */
export function withOneReplaced(samples, values) {
  return fc.tuple(fc.constantFrom(...samples), fc.noBias(fc.nat(9999)), values).map(([sample, place, json]) => {
    let count = 0;
    JSON.stringify(sample, (_, value) => {
      count++;
      return value;
    });
    let left = place % count;
    const marked = JSON.stringify(sample, (_, value) => (left-- === 0 ? "«here»" : value));
    return marked.replace('"«here»"', () => json as string);
  });
}

/** The result, or undefined if it was refused in the expected way. Any other error is thrown on. */
export function unless(isExpected, work) {
  try {
    return work();
  } catch (error) {
    if (!isExpected(error)) throw error;
  }
}
