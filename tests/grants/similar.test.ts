import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldsOf, patternOf } from "@/lib/guards/similar";
import { parseExact, stringifyExact } from "@/lib/model/json";

const pattern = (json, free) => patternOf(parseExact(json), free);

test.each([
  ['{"a":1,"b":{"c":"x","d":2}}', [], '{"b":{"d":2,"c":"x"},"a":1}', true],
  ['{"a":10.50}', [], '{"a":10.5}', false],
  ['{"a":9007199254740993}', [], '{"a":9007199254740992}', false],
  ['{"a":[1,2]}', [], '{"a":[2,1]}', false],
  ['{"b":{"c":"x","d":2}}', ["/b/c"], '{"b":{"c":"y","d":2}}', true],
  ['{"b":{"c":"x","d":2}}', ["/b/c"], '{"b":{"c":"y","d":3}}', false],
  ['{"b":{"c":"x"}}', ["/b/c"], '{"b":{"c":"x","e":null}}', false],
  ['{"b":{"c":"x"}}', ["/b/c"], '{"b":{}}', false],
  ['{"b":{"c":"x"}}', ["/b/c"], '{"b":"c"}', false],
  ['{"id":"7"}', ["/id"], '{"id":{"$ne":null}}', false],
  ['{"id":"7"}', ["/id"], '{"id":["7","8"]}', false],
  ['{"id":"7"}', ["/id"], '{"id":null}', false],
  ['{"to":["a"]}', ["/to"], '{"to":["b","c"]}', true],
  ['{"to":["a"]}', ["/to"], '{"to":[]}', false],
  ['{"l":[{"n":1}]}', ["/l"], '{"l":[{"n":2},{"n":3}]}', true],
  ['{"l":[{"n":1}]}', ["/l"], '{"l":[{"n":2},{"n":3,"force":true}]}', false],
  ['{"a/b":"x","a":{"b":"y"}}', ["/a~1b"], '{"a/b":"z","a":{"b":"y"}}', true],
  ['{"a/b":"x","a":{"b":"y"}}', ["/a~1b"], '{"a/b":"x","a":{"b":"z"}}', false],
  ['{"__proto__":"x","":1}', ["/__proto__", "/"], '{"__proto__":"y","":2}', true],
])("%s with %j free, against %s: similar is %s", (approved, free, other, similar) => {
  expect(pattern(approved, free)).not.toBeNull();
  expect(pattern(other, free) === pattern(approved, free)).toBe(similar);
});

test("every listed field can be freed, a new field is never similar, and with none free only an equal object is", () => {
  const object = fc
    .dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }))
    .map((value) => parseExact(JSON.stringify(value)));
  fc.assert(
    fc.property(object, object, (one, other) => {
      const free = fieldsOf(one, []).fields.flatMap(({ pointer, kind }) => (kind ? pointer : []));
      expect(patternOf(one, free)).not.toBeNull();
      expect(patternOf(new Map([...one, ["a key that is too long to be drawn", 1 as never]]), free)).not.toBe(
        patternOf(one, free),
      );
      expect(patternOf(one, []) === patternOf(other, [])).toBe(
        stringifyExact(one, true) === stringifyExact(other, true),
      );
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("a wide payload lists 200 fields and counts the rest, and marks those that steer the call", () => {
  const wide = {
    id: 1,
    bcc: "a",
    text: "b",
    ...Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`f${n}`, n])),
  };
  const { fields, moreFields } = fieldsOf(parseExact(JSON.stringify(wide)), ["/id"]);
  expect([fields.length, moreFields]).toEqual([200, 53]);
  expect(fields.filter(({ steers }) => steers).map(({ pointer }) => pointer)).toEqual(["/id", "/bcc"]);
});
