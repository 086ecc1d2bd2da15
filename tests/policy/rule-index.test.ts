import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { judge } from "@/lib/policy/judge";
import { RequestVariables } from "@/lib/policy/variables";
import { exact } from "./support";

const subjectOf = (payload, action = "email.send") => ({
  agent: "support",
  action,
  run: "ab",
  payload: exact(payload),
  context: null,
  reason: null,
  now: 0,
});

describe("the index of rules", () => {
  const rules = Array.from({ length: 200 }, (_, n) => ({
    id: `r${n}`,
    action: "email.send",
    when:
      n % 2 ? `payload.to == 'p${n}@example.com'` : `size(payload) > 0 && payload.to.endsWith('@d${n}.example.com')`,
    effect: "block",
  }));
  const policy = compilePolicy(JSON.stringify({ rules }));
  const tried = (payload, action = "email.send") =>
    policy.rulesFor("support", action, new RequestVariables(subjectOf(payload), null)).map(({ id }) => id);

  it("tries only the rules whose text the request has", () => {
    expect(tried({ to: "p7@example.com" })).toEqual(["r7"]);
    expect(tried({ to: "boss@d42.example.com" })).toEqual(["r42"]);
    expect(tried({ to: "boss@example.com" })).toEqual([]);
    expect(tried({ to: "p7@example.com" }, "sms.send")).toEqual([]);
  });

  it("still blocks a request whose field is missing or no string", () => {
    for (const payload of [{ cc: "p7@example.com" }, { to: ["p7@example.com"] }, { to: 7 }])
      expect(judge(policy, subjectOf(payload))).toMatchObject({
        effect: "block",
        detail: expect.stringMatching(/failed/),
      });
  });

  it("gives the verdict that trying every rule gives", () => {
    const text = fc.constantFrom("", "a", "b", "ab", "ba", "A", "😀", "a😀");
    const field = fc.constantFrom("payload.x", "payload.y", "payload.y.z", "run", "context.x", "call.url", "action");
    const comparison = fc
      .tuple(field, text, text)
      .chain(([f, one, other]) =>
        fc.constantFrom(
          `${f} == '${one}'`,
          `'${one}' == ${f}`,
          `${f} != '${one}'`,
          `${f} in ['${one}', '${other}']`,
          `${f} in ['${one}', 1]`,
          `${f} in []`,
          `${f}.startsWith('${one}')`,
          `${f}.endsWith('${one}')`,
          `'${one}'.endsWith(${f})`,
          `${f} > 0`,
          "has(payload.x)",
          f,
        ),
      );
    const { when } = fc.letrec((tie) => ({
      when: fc.oneof(
        { maxDepth: 2 },
        comparison,
        fc.tuple(tie("when"), fc.constantFrom("&&", "||"), tie("when")).map(([a, op, b]) => `(${a} ${op} ${b})`),
        tie("when").map((inner) => `!(${inner})`),
      ),
    }));
    const rule = fc.record({
      when,
      action: fc.constantFrom("*", "email.send", "sms.send"),
      effect: fc.constantFrom("allow", "hold", "block"),
      expireAfter: fc.constantFrom(undefined, "1h", "2h"),
    });
    const value = fc.oneof(
      { weight: 4, arbitrary: text },
      fc.constantFrom(undefined, null, 1, true, ["a"], { z: "a" }),
    );
    const payloads = fc.array(fc.record({ x: value, y: value }), { minLength: 10, maxLength: 10 });
    fc.assert(
      fc.property(fc.array(rule, { minLength: 1, maxLength: 5 }), payloads, (some, all) => {
        const indexed = compilePolicy(JSON.stringify({ rules: some.map((one, n) => ({ id: `r${n}`, ...one })) }));
        const plain = { ...indexed, rulesFor: (agent, action) => indexed.rulesFor(agent, action) };
        for (const subject of all.map((payload) => subjectOf(payload))) {
          expect(judge(indexed, subject)).toEqual(judge(plain, subject));
          const variables = new RequestVariables(subject, null);
          const kept = indexed.rulesFor("support", "email.send", variables);
          for (const left of plain.rulesFor("support", "email.send").filter((one) => !kept.includes(one)))
            expect(left.condition.test(variables), left.when).toBe(false);
        }
      }),
      { seed: 8, numRuns: 400 },
    );
  });
});
