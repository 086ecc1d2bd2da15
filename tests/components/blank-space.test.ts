import fc from "fast-check";
import { expect, test } from "vitest";
import { splitAtPadding } from "@/components/call/blank-space";
import { foldBlankLines, linesOf, patchLines } from "@/components/call/diff";

const marks = (text) => [...splitAtPadding(text)].flatMap(({ padding }) => padding ?? []);

test.each([
  [`Regards${"\n".repeat(80)}P.S.`, ["80 line breaks"]],
  [`a${"\r\n".repeat(4)}b`, ["4 line breaks, 4 carriage returns"]],
  [`select 1;${" ".repeat(41)}drop table users`, ["41 spaces"]],
  [`a${"\t".repeat(11)}b${" \n".repeat(30)}c`, ["11 tabs", "30 line breaks, 30 spaces"]],
  ["one\n\n\ntwo", []],
  [`if:\n${" ".repeat(40)}deep\n${"\t".repeat(10)}deep`, []],
])("F16: only padding is folded in %j", (text, expected) => {
  expect(marks(text)).toEqual(expected);
});

test("the segments of any text add up to it, and a folded one is all blank", () => {
  const unit = fc.constantFrom("a", " ", "\n", "\r\n", "\t", " ".repeat(30));
  const property = fc.property(fc.string({ unit, maxLength: 40 }), (text) => {
    const segments = [...splitAtPadding(text)];
    expect(segments.map((segment) => segment.text).join("")).toBe(text);
    for (const segment of segments) if (segment.padding) expect(segment.text.trim()).toBe("");
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test("F16: a run of blank lines in a file or a patch is one line, and a line with only a sign is blank in a patch alone", () => {
  const shown = (lines, signs) => foldBlankLines(lines, signs).map(({ text, blankLines }) => blankLines ?? text);
  expect(shown(linesOf("a\n\n\nb\n\n \n\t\nc\n-\n-\n-", "added"), false)).toEqual([..."a", "", "", "b", 3, ..."c---"]);
  expect(shown(patchLines("+a\n+\n+\n+ \n-\n+b"), true)).toEqual(["+a", 3, "-", "+b"]);
});
