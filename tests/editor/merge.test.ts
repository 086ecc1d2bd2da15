import fc from "fast-check";
import { expect, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { mergePolicies } from "@/lib/policy/merge";

const BASE = "default: hold\ntimezone: UTC\nexpireAfter: 1h\nmaxPending: 50\n";
const MINE = BASE.replace("50", "60");
const THEIRS = BASE.replace("hold", "block");
const BOTH = THEIRS.replace("50", "60");
const crlf = (text: string) => text.replaceAll("\n", "\r\n");

const rule = (name, approvals = 1) =>
  `  - id: ${name}\n    action: ${name}.create\n    effect: hold\n    approvals: ${approvals}\n    expireAfter: 1h\n`;
const rules = (...items) => `rules:\n${items.join("")}`;

test("another's save merges into a draft, whatever their editor did to line breaks and the BOM", () => {
  expect(mergePolicies(MINE, BASE, THEIRS)).toEqual({ text: BOTH });
  expect(mergePolicies(MINE, BASE, `\uFEFF${crlf(THEIRS)}`)).toEqual({ text: crlf(BOTH) });
  expect(mergePolicies(crlf(MINE), crlf(BASE), THEIRS)).toEqual({ text: BOTH });
});

test("changes to the same line, one key in two places and a draft that is no YAML are not merged", () => {
  expect(mergePolicies(MINE, BASE, crlf(BASE.replace("50", "70"))).conflict).toContain("the same or neighbouring");
  expect(mergePolicies(`${BASE}breaker: off\n`, BASE, `breaker: off\n${BASE}`).conflict).toContain("Together");
  expect(mergePolicies(`${MINE}rules: [`, BASE, THEIRS).conflict).toContain("Your draft is not valid YAML");
});

test("F12: a change to the second of two similar rules stays with it when the draft adds a rule above", () => {
  const base = rules(rule("refund"), rule("payout"));
  const draft = rules(rule("invoice"), rule("refund"), rule("payout"));
  expect(mergePolicies(draft, base, rules(rule("refund"), rule("payout", 2)))).toEqual({
    text: rules(rule("invoice"), rule("refund"), rule("payout", 2)),
  });
});

test("F12: however a draft adds, removes and moves similar rules, a merge never changes the wrong one", () => {
  const names = ["a", "b", "c", "d"];
  const drafts = fc.shuffledSubarray([...names, "e", "f"], { minLength: 1 });
  const outcomes = { merged: 0, refused: 0 };
  const holds = fc.property(drafts, fc.constantFrom(...names), (order, changed) => {
    const saved = rules(...names.map((name) => rule(name, name === changed ? 2 : 1)));
    const { text } = mergePolicies(
      rules(...order.map((name) => rule(name))),
      rules(...names.map((name) => rule(name))),
      saved,
    );
    outcomes[text ? "merged" : "refused"]++;
    if (!text) return;
    const approvals = compilePolicy(text).rules.map(({ id, need }) => [id, need?.approvals ?? 1]);
    expect(approvals).toEqual(order.map((name) => [name, name === changed ? 2 : 1]));
    expect(order).toContain(changed);
  });
  fc.assert(holds, { seed: 12, numRuns: 200 });
  expect(Math.min(outcomes.merged, outcomes.refused)).toBeGreaterThan(10);
});
