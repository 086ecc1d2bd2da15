import { readFileSync } from "node:fs";
import { diffChars } from "diff";
import { expect, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { insertRule } from "@/lib/policy/insert-rule";

const RULE = {
  id: "new",
  agent: ["a", "007"],
  action: "*: {odd} #1",
  when: "(payload.a == 'x'\n)",
  effect: "allow" as const,
};
const OLD = "{ id: old, action: x, effect: block }";
const BLOCK = "rules:\n  - id: old # why\n    effect: block\n    when: |\n      true\n\n# Limits\nmaxPending: 5\n";

test.each([
  ["nothing", ""],
  ["only a comment", "# mine"],
  ["no rules", "default: hold # mine\n# the end"],
  ["an empty heading", "rules: # mine\n  # - { id: x }\ndefault: hold\n"],
  ["an empty list", "rules: [] # mine\n"],
  ["one-line rules", `rules:\n  - ${OLD} # mine\ndefault: hold\n`],
  ["dashes at the margin", `rules:\n- ${OLD}`],
  ["block rules", BLOCK],
  ["CRLF and a BOM", `\uFEFF${BLOCK.replaceAll("\n", "\r\n")}`],
  ["a list in brackets", `rules: [\n  ${OLD}, # mine\n]\n`],
  ["document markers", "---\ndefault: hold\n...\n"],
  ["JSON", '{"default": "hold"}'],
  ["the starter policy", readFileSync("examples/policy.yaml", "utf8")],
  ["the coding policy", readFileSync("examples/coding-policy.yaml", "utf8")],
])("a rule goes into a policy with %s, and no character is lost", (_name, text) => {
  const result = insertRule(text, RULE);
  expect(diffChars(text, result).filter(({ removed }) => removed)).toEqual([]);
  expect(compilePolicy(result).rules.at(-1)).toMatchObject({ id: "new", agents: RULE.agent, when: RULE.when });
  if (text.includes("\r")) expect(result).not.toMatch(/[^\r]\n/);
});

test("it follows the style of the rule before it, stays above the next comment, and takes a free id", () => {
  const rule = { id: "OLD", agent: ["a"], action: "b", effect: "block" as const };
  expect(insertRule(`rules:\n  - ${OLD} # mine\n`, rule)).toBe(
    `rules:\n  - ${OLD} # mine\n  - { id: OLD-2, agent: a, action: b, effect: block }\n`,
  );
  expect(insertRule(BLOCK, rule)).toBe(
    BLOCK.replace("true\n", "true\n  - id: OLD-2\n    agent: a\n    action: b\n    effect: block\n"),
  );
});

test("a list that another key shares is left alone", () => {
  expect(() => insertRule("rules: &both []\nlimits: *both\n", RULE)).toThrow(/Paste it in yourself/);
});
