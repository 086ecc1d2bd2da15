import { expect, test } from "vitest";
import { merged } from "@/components/policy/lines";

const BASE = "default: hold\ntimezone: UTC\nexpireAfter: 1h\nmaxPending: 50\n";
const MINE = BASE.replace("50", "60");
const THEIRS = BASE.replace("hold", "block");
const BOTH = THEIRS.replace("50", "60");
const crlf = (text: string) => text.replaceAll("\n", "\r\n");

test("another's save merges into a draft, whatever their editor did to line breaks and the BOM", () => {
  expect(merged(MINE, BASE, THEIRS)).toBe(BOTH);
  expect(merged(MINE, BASE, `\uFEFF${crlf(THEIRS)}`)).toBe(crlf(BOTH));
  expect(merged(crlf(MINE), crlf(BASE), THEIRS)).toBe(BOTH);
});

test("changes to the same line are not merged", () => {
  expect(merged(MINE, BASE, crlf(BASE.replace("50", "70")))).toBe(false);
});
