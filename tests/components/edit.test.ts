import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, pathName } from "@/components/call/json";
import { differences } from "@/components/edit/compare";
import { draftOf, inOtherMode, payloadOf } from "@/components/edit/draft";
import { inField, retyped } from "@/components/edit/line-ends";
import { readValues, withEntry, writeValues } from "@/components/edit/values";

const EXACT =
  '{"2":9007199254740993,"1":10.50,"__proto__":[-0,1E+400,{},[]],"text":"a\\r\\n\u200b\u2028\\ud800","":null}';

test("a payload comes back from both modes with its digits, order and characters", () => {
  const json = inOtherMode(draftOf(EXACT)).value;
  expect(json.text).toContain('\n  "1": 10.50,\n');
  for (const draft of [draftOf(EXACT), json, inOtherMode(json).value])
    expect(payloadOf(draft)).toEqual({ value: EXACT });
  fc.assert(
    fc.property(fc.dictionary(fc.string({ unit: "binary" }), fc.jsonValue()), (object) => {
      const text = JSON.stringify(object);
      expect(payloadOf(draftOf(text))).toEqual({ value: text });
    }),
    { seed: 7 },
  );
});

test("what is no number, no JSON or no object is named, and is never sent", () => {
  const draft = draftOf('{"order":{"prices":[1,2]}}');
  const price = draft.values.entries[0].value.entries[0].value.entries[1].value;
  for (const text of ["10,50", "", "007", '1,"admin":true']) {
    price.text = text;
    expect(payloadOf(draft)).toEqual({ fault: "Not a number: order › prices 2." });
  }
  price.text = " 2.50 ";
  expect(payloadOf(draft)).toEqual({ value: '{"order":{"prices":[1,2.50]}}' });
  expect(payloadOf({ mode: "json", text: '{\n"a": 1\n"b": 2}' }).fault).toBe(
    "Not valid JSON in line 3. Comma expected.",
  );
  expect(inOtherMode({ mode: "json", text: "[]" }).fault).toContain("an object");
});

test("a payload of many values opens as JSON", () => {
  const draft = draftOf(JSON.stringify({ ids: Array(400).fill(1) }));
  expect(draft.mode).toBe("json");
  expect(inOtherMode(draft).fault).toContain("edited as JSON");
});

test("a new item has the shape of the last, and no text of it", () => {
  const lines = readValues('{"lines":[{"sku":"a","gift":true}]}').entries[0].value;
  expect(writeValues(withEntry(lines))).toBe('[{"sku":"a","gift":true},{"sku":"","gift":true}]');
});

test("typing keeps the line ends that it does not touch, and new ones follow the first", () => {
  expect(retyped("one\r\ntwo\nthree\rfour", "one\ntwo!\nthree\nfour")).toBe("one\r\ntwo!\nthree\rfour");
  expect(retyped("one\r\ntwo", "one\ntwo\nthree")).toBe("one\r\ntwo\r\nthree");
  expect(retyped("one\r\ntwo", "onetwo")).toBe("onetwo");
  const made = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units) });
  fc.assert(
    fc.property(made("a", "b", "\r", "\n", "\r\n"), made("a", "b", "\n"), (text, typed) => {
      expect(inField(retyped(text, typed))).toBe(typed);
      expect(retyped(text, inField(text))).toBe(text);
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test("the difference names each value that was changed, added or removed, and no other", () => {
  const found = differences(
    parseJson('{"sum":10.50,"same":[1],"to":["a"],"lines":[{"n":1,"m":1}],"a.b":1}'),
    parseJson('{"sum":10.5,"same":[1],"to":["a","b"],"lines":[{"n":2,"m":1}],"cc":"c"}'),
  );
  expect(found.map(({ path, before, after }) => [pathName(path), Boolean(before), Boolean(after)])).toEqual([
    ["sum", true, true],
    ["to", true, true],
    ["lines[0].n", true, true],
    ['"a.b"', true, false],
    ["cc", false, true],
  ]);
});
