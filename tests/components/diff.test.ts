import fc from "fast-check";
import { expect, test } from "vitest";
import { compareLines, foldLines, type Line, patchLines, refine } from "@/components/call/diff";
import { intoParts, rowWeight } from "@/components/call/parts";

const without = (kind: string, lines: Line[]) =>
  lines
    .filter((line) => line.kind !== kind)
    .map(({ text }) => text)
    .join("\n");

test("a diff holds all of both texts, down to each refined line", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\t", "\r", "\n") });
  const property = fc.property(text, text, (before, after) => {
    const lines = compareLines(before, after);
    expect([without("added", lines), without("removed", lines)]).toEqual([before, after]);
    for (const line of lines)
      expect(
        refine(line)
          ?.map((word) => word.text)
          .join("") ?? line.text,
      ).toBe(line.text);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test("texts with too many changes are shown whole instead of compared", () => {
  const numbered = (prefix: string, count: number) =>
    `kept\n${Array.from({ length: count }, (_, line) => prefix + line).join("\n")}`;
  expect(compareLines(numbered("a", 100), numbered("b", 100))[0]?.kind).toBe("same");
  const lines = compareLines(numbered("a", 2000), numbered("b", 2000));
  expect(lines[0]?.kind).toBe("removed");
  expect(without("removed", lines)).toBe(numbered("b", 2000));
});

test("folding hides only unchanged lines, and counts them", () => {
  const stretch = fc.tuple(fc.constantFrom("same", "added", "removed"), fc.nat(20));
  const property = fc.property(fc.array(stretch), (stretches) => {
    const lines = stretches.flatMap(([kind, count]) => Array.from({ length: count }, (): Line => ({ kind, text: "" })));
    const unfolded = foldLines(lines).flatMap(({ kind, text }) =>
      kind === "fold" ? Array(Number.parseInt(text, 10)).fill("same") : kind,
    );
    expect(unfolded).toEqual(lines.map(({ kind }) => kind));
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
  const same = "same\n".repeat(30);
  expect(foldLines(compareLines(`${same}old`, `${same}new`))).toHaveLength(7);
});

test("a patch is coloured and otherwise untouched", () => {
  const patch = "@@ -1,2 +1,2 @@\n same\n-old\n+new";
  expect(patchLines(patch).map(({ kind }) => kind)).toEqual(["heading", "same", "removed", "added"]);
  expect(without("", patchLines(patch))).toBe(patch);
});

test("parts are bounded and hold every row in order", () => {
  const rows = Array.from({ length: 5000 }, (_, row) => row);
  const parts = intoParts(rows, () => rowWeight(0));
  expect(parts.flat()).toEqual(rows);
  expect(Math.max(...parts.map((part) => part.length))).toBe(400);
});

test("F46: one changed line in a very long text is shown as one", () => {
  const before = Array.from({ length: 20_000 }, (_, line) => `line ${line}`).join("\n");
  const lines = compareLines(before, before.replace("line 9000\n", "changed\n"));
  expect(lines.filter(({ kind }) => kind !== "same").map(({ text }) => text)).toEqual(["line 9000", "changed"]);
  expect(without("added", lines)).toBe(before);
});
