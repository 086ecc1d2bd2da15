import { expect, test } from "vitest";
import { gate, refusal } from "./support";

const policy = (schema) => `actions:\n  a:\n    schema: ${schema}`;
const faults = (schema, payload) => gate(policy(schema))("a", payload).detail;

test("case 17: a payload that misses its schema is blocked with each field named", () => {
  const schema = `{required: [to], additionalProperties: false,
      properties: {to: {}, kind: {enum: [a, b]}, items: {items: {properties: {n: {type: integer}}}}}}`;
  const verdict = gate(policy(schema))("A", { kind: "c", items: [{ n: 1 }, { n: "2" }], extra: 1 });
  expect(verdict).toMatchObject({ effect: "block", code: "invalid_payload" });
  expect(verdict.detail.split("; ")).toEqual([
    "payload.to is required",
    "payload.extra is not an allowed field",
    'payload.kind must be one of "a", "b"',
    "payload.items[1].n must be integer",
  ]);
  expect(faults(schema, { to: 1, kind: "a", items: [{ n: 1 }] })).toBeNull();
});

test("case 12: no default is filled in, for the rules or for the call", () => {
  const verdict = gate({
    connectors: { crm: { type: "http", baseUrl: "https://crm.example.com" } },
    actions: { a: { connector: "crm", call: "POST /a", schema: { properties: { amount: { default: 500 } } } } },
    rules: [{ id: "absent", action: "a", when: "!has(payload.amount)", effect: "allow" }],
  })("a", { note: "x" });
  expect(verdict).toMatchObject({ effect: "allow", call: { body: '{"note":"x"}' } });
});

test.each([
  ["{type: number}", "500", '"500"'],
  ["{type: string, format: email}", '"no address"', "1"],
  ["{type: integer}", "123456789012345678901234567890", "1.5"],
  ["{maximum: 9007199254740992}", "9007199254740992", "9007199254740993"],
  ["{minimum: 9007199254740993}", "9007199254740993", "9007199254740992"],
  ["{exclusiveMinimum: 0, exclusiveMaximum: 2}", "1", "2"],
  ["{exclusiveMinimum: 0}", "0.1", "0"],
  ["{maximum: 100}", "100.0", "1e999"],
  ["{const: 9007199254740993}", "9007199254740993", "9007199254740992"],
  ["{const: 1e21}", "1000000000000000000000", "1000000000000000000001"],
  ["{const: 0}", "-0.0", "false"],
  ["{enum: [[9007199254740993], null]}", "[9007199254740993]", "[9007199254740992]"],
  ["{const: {a: 1, constructor: 2}}", '{"constructor":2,"a":1.0}', '{"a":1,"valueOf":2}'],
  ["{multipleOf: 0.01}", "19.99", "19.999"],
  ["{multipleOf: 2}", "9007199254740994", "9007199254740993"],
  ["{multipleOf: 5}", "0", "1e999"],
  ["{uniqueItems: true}", '[9007199254740992,9007199254740993,1,"1"]', '[{"a":1,"b":2},{"b":2,"a":1.0}]'],
  ["{uniqueItems: true, items: {type: string}}", '["__proto__","a"]', '["__proto__","__proto__"]'],
  ["{required: [constructor]}", '{"constructor":1}', "{}"],
  ["{required: [a]}", '{"a":1}', '{"__proto__":{"a":1}}'],
  ["{properties: {toString: {type: string}}}", "{}", '{"toString":1}'],
  ["{additionalProperties: false}", "{}", '{"__proto__":1}'],
  [
    "{anyOf: [{properties: {a: {}}}, {properties: {b: {}}}], unevaluatedProperties: false}",
    '{"a":1}',
    '{"constructor":1}',
  ],
  ["{propertyNames: {enum: [a]}}", '{"a":9007199254740993}', '{"b":1}'],
  ["{pattern: '^(a+)+$'}", '"aaa"', `"${"a".repeat(60)}!"`],
  ["{allOf: [{pattern: a}, {pattern: '\\u00e9'}]}", '"aé"', '"a"'],
  ["{type: string, nullable: true, example: a, x-order: 1}", "null", "1"],
  ["{type: object, properties: {next: {$ref: '#/properties/v'}}}", '{"next":{}}', '{"next":{"next":1}}'],
])("%s takes %s and not %s", (schema, good, bad) => {
  const ask = gate(policy(`{properties: {v: ${schema}}}`));
  expect(ask("a", `{"v":${good}}`).detail).toBeNull();
  expect(ask("a", `{"v":${bad}}`).detail).toMatch(/^payload\.v/);
});

test("schemas may name draft 7, share an $id and refer to themselves", () => {
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    $id: "https://example.com/node",
    type: "object",
    definitions: { id: { type: "string" } },
    properties: { id: { $ref: "#/definitions/id" }, next: { $ref: "#" } },
  };
  const ask = gate({ actions: { a: { schema }, b: { schema: { ...schema, required: ["id"] } } } });
  expect(ask("a", { next: {} }).detail).toBeNull();
  expect(ask("a", { next: { id: 1 } }).detail).toBe("payload.next.id must be string");
  expect(ask("b", { id: "x", next: {} }).detail).toBe("payload.next.id is required");
});

test("a long list is checked for repeats, and only its first fault is named", () => {
  const list = Array.from({ length: 50_000 }, (_, n) => ({ n }));
  expect(faults("{properties: {v: {uniqueItems: true}}}", { v: list })).toBeNull();
  expect(faults("{properties: {v: {items: {type: string}}}}", { v: list })).toBe("payload.v[0] must be string");
});

test("contains gets through a long list", () => {
  const list = Array(300_000).fill(0);
  expect(faults("{properties: {v: {contains: {const: 1}}}}", { v: [...list, 1] })).toBeNull();
  expect(faults("{properties: {v: {contains: {const: 1}}}}", { v: list })).toContain(
    "payload.v must contain at least 1",
  );
});

test("a schema that never ends blocks the request", () => {
  expect(gate(policy("{allOf: [{$ref: '#'}]}"))("a")).toMatchObject({ effect: "block", code: "invalid_payload" });
});

test.each([
  ["{requierd: [a]}", 'line 3: actions.a.schema.requierd: is not a JSON Schema keyword; did you mean "required"?'],
  [
    "\n      properties:\n        maximun:\n          maximun: 1",
    "line 6: actions.a.schema.properties.maximun.maximun: ",
  ],
  ["{properties: {a: number}}", "schema.properties.a: is not valid in a JSON Schema"],
  ["{properties: {a: {required: true}}}", "schema.properties.a.required: is not valid"],
  ["{type: dict}", "schema.type: is not valid in a JSON Schema: it must be one of array"],
  ["{maximum: '5'}", "schema.maximum: is not valid"],
  ["{items: [{type: string}]}", "schema.items: is not valid"],
  ["{then: {required: [a]}}", "does not compile"],
  ["{$ref: 'https://example.com/other'}", "does not compile"],
  ["{$async: true}", "$async"],
  ["{$schema: 'http://json-schema.org/draft-03/schema#'}", "must name JSON Schema 2020-12"],
  ["{pattern: '(a)\\1'}", "RE2 cannot run"],
  ["", "must be a JSON Schema"],
])("the schema %j is refused", (schema, cause) => {
  expect(refusal(policy(schema)).message).toContain(cause);
});
