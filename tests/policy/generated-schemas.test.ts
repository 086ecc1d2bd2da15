import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { compilePattern } from "@/lib/policy/schema-patterns";
// What `model_json_schema()` of Pydantic 2.14.1 gave for a model of a refund.
import PYDANTIC from "./pydantic-schema.json";
import { gate, refusal } from "./support";

/** Gives the faults of a payload under this schema, or null. */
function checkerFor(schema) {
  const ask = gate({ actions: { a: { schema } } });
  return (payload) => ask("a", payload).detail;
}
const fieldChecker = (schema) => {
  const faults = checkerFor({ properties: { v: schema } });
  return (v) => faults({ v }) === null;
};

/** What Pydantic 2.13 writes for a Decimal: unbounded, and with five digits of which two are decimals. */
const DECIMAL = String.raw`^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$`;
const MONEY = String.raw`^(?!^[-+.]*$)[+-]?0*(?:\d{0,3}|(?=[\d.]{1,6}0*$)\d{0,3}\.\d{0,2}0*$)`;

describe("a schema from a generator", () => {
  test("case 56: Pydantic's tagged union loads, and is checked", () => {
    const faults = checkerFor(PYDANTIC);
    const refund = { method: { kind: "card", last4: "4242" }, amount: "10.50", count: 1 };
    expect(faults(refund)).toBeNull();
    expect(faults({ ...refund, method: { kind: "card", iban: "DE02" } })).toContain("payload.method.last4 is required");
    expect(faults({ ...refund, count: 0 })).toBe("payload.count must be greater than 0");
  });

  test("case 56: Pydantic's Decimal loads, and is checked", () => {
    const fits = fieldChecker({ anyOf: [{ type: "number" }, { type: "string", pattern: DECIMAL }] });
    expect([10.5, "10.50", "-.5", "", "+.", "ten"].map(fits)).toEqual([true, true, true, false, false, false]);
    expect(fits(`${"0".repeat(20_000)}x`)).toBe(false);
  });

  test.each(["draft-2020-12", "draft-07", "draft-04", "openapi-3.0"])("case 56: Zod's %s agrees with Zod", (target) => {
    const fields = [
      [z.hostname(), "example.com", "-a.com", "a.".repeat(200)],
      [z.iso.duration(), "P3W", "P1DT2H", "P", "P1W2D", "PT"],
      [z.emoji(), "😀", "1", "a"],
      [z.email(), "ann@example.com", "ann"],
      [z.number().positive().nullable(), 0.5, null, 0],
      [z.int().lt(5), 4, 5],
      [z.tuple([z.string(), z.number()]), ["a", 1], ["a"], ["a", 1, 2], [true, 1]],
      [z.enum(["a", "b"]).nullable(), "a", null, "c"],
      [z.union([z.string(), z.number()]).nullable(), "a", null, true],
      [z.discriminatedUnion("k", [z.object({ k: z.literal(1) }), z.object({ k: z.literal(2) })]), { k: 2 }, { k: 3 }],
    ];
    for (const [field, ...values] of fields) {
      const faults = checkerFor(z.toJSONSchema(z.object({ v: field }), { target }));
      const verdicts = (fits) => values.map((v) => [v, fits(v)]);
      expect(verdicts((v) => faults({ v }) === null)).toEqual(verdicts((v) => field.safeParse(v).success));
    }
  });

  test("case 56: OpenAPI's annotations, components and nullable references load", () => {
    const pet = {
      type: "object",
      required: ["name"],
      xml: { name: "pet" },
      externalDocs: { url: "https://example.com" },
    };
    const faults = checkerFor({
      properties: { pet: { nullable: true, allOf: [{ $ref: "#/components/schemas/Pet" }] }, xml: { type: "string" } },
      components: { schemas: { Pet: pet } },
    });
    expect([faults({ pet: null }), faults({ pet: { name: "Rex" } })]).toEqual([null, null]);
    expect(faults({ pet: {} })).toContain("payload.pet.name is required");
    expect(faults({ xml: 1 })).toBe("payload.xml must be string");
  });

  test("case 56: a bound in an older form keeps every digit", () => {
    const ask = gate("actions: {a: {schema: {properties: {n: {maximum: 9007199254740993, exclusiveMaximum: true}}}}}");
    expect(ask("a", '{"n":9007199254740992}').detail).toBeNull();
    expect(ask("a", '{"n":9007199254740993}').detail).toBe("payload.n must be less than 9007199254740993");
  });

  test.each([String.raw`(a)\1`, "(?<=a)b(?=c)", "(?=a", "(?=a))"])("the pattern %s is refused", (pattern) => {
    expect(refusal(JSON.stringify({ actions: { a: { schema: { pattern } } } })).message).toContain("has a pattern");
  });
});

test("case 56: a pattern with lookaround matches what JavaScript matches", () => {
  const patterns = [
    DECIMAL,
    MONEY,
    "^(?!\\.)(?!.*\\.\\.)[a.]+$",
    "a(?=0(?!1))",
    "(?<!0)1$",
    "^(?<n>a|\\x30{2,}?)(?![\\].(]|\\u{1F600})\\b",
  ];
  const texts = fc.array(fc.constantFrom(..."0019.+a](😀"), { maxLength: 9 }).map((parts) => parts.join(""));
  for (const pattern of patterns) {
    const [ours, theirs] = [compilePattern(pattern), new RegExp(pattern, "u")];
    const agrees = (text) => void expect([pattern, ours.test(text)]).toEqual([pattern, theirs.test(text)]);
    fc.assert(fc.property(texts, agrees), { seed: 56, numRuns: 500 });
  }
});
