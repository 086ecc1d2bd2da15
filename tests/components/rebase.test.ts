import { expect, test } from "vitest";
import { rebase } from "@/components/edit/rebase";
import { readValues, writeValues } from "@/components/edit/values";

test.each([
  ["other fields", '{"a":1,"b":1}', '{"a":2,"b":1}', '{"a":1,"b":3}', '{"a":2,"b":3}', ["b"], []],
  ["the same field", '{"a":1}', '{"a":2}', '{"a":3}', '{"a":2}', [], ["a"]],
  ["the same change", '{"a":1}', '{"a":2}', '{"a":2}', '{"a":2}', [], []],
  [
    "one object",
    '{"o":{"a":1,"b":1}}',
    '{"o":{"a":2,"b":1}}',
    '{"o":{"a":1,"b":3}}',
    '{"o":{"a":2,"b":3}}',
    ["o › b"],
    [],
  ],
  ["added and removed fields", '{"a":1,"b":1}', '{"b":1,"c":1}', '{"a":1,"d":1}', '{"c":1,"d":1}', ["b", "d"], []],
  ["a field that one removed", '{"a":1}', "{}", '{"a":3}', "{}", [], ["a"]],
  ["one list", '{"to":["x"]}', '{"to":["x","y"]}', '{"to":["z"]}', '{"to":["x","y"]}', [], ["to"]],
  [
    "digits",
    '{"n":9007199254740992}',
    '{"n":9007199254740992}',
    '{"n":9007199254740993}',
    '{"n":9007199254740993}',
    ["n"],
    [],
  ],
])("F10: two edits of %s are merged", (_name, base, mine, theirs, merged, taken, conflicts) => {
  const { values, ...found } = rebase(readValues(base), readValues(mine), readValues(theirs));
  expect(writeValues(values)).toBe(merged);
  expect(found).toEqual({ taken, conflicts });
});
