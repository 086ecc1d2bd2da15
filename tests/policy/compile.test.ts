import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { gate, refusal } from "./support";

const CONNECTORS = `connectors:
  crm: {type: http, baseUrl: "https://crm.example.com"}
  mail: {type: smtp, url: "smtp://localhost", from: agent@example.com}
`;
const action = (settings) => `${CONNECTORS}actions:\n  a: {${settings}}`;
const rule = (settings) => `rules:\n  - {id: r, effect: hold, ${settings}}`;

test.each(["", "# nothing yet\n", "connectors:\nactions:\nrules:\n"])(
  "the policy %j holds everything for a day",
  (text) => {
    expect(compilePolicy(text)).toMatchObject({ maxPending: 1000, rules: [], usesClock: false });
    expect(gate(text)("anything")).toEqual({
      effect: "hold",
      code: "default",
      rule: null,
      detail: null,
      call: null,
      readOnly: false,
      idempotent: false,
      cost: null,
      poll: false,
      needs: [],
      expireAfterMs: 86_400_000,
    });
  },
);

test("settings that are left out get their defaults", () => {
  const policy = compilePolicy(action('connector: crm, call: POST /a, verify: {call: "GET /a"}'));
  expect(policy.connectors.get("crm")).toEqual({
    type: "http",
    name: "crm",
    baseUrl: "https://crm.example.com",
    headers: {},
    encoding: "json",
    timeoutMs: 30_000,
    concurrency: 16,
  });
  expect(policy.connectors.get("mail")).toMatchObject({ timeoutMs: 30_000, concurrency: 4 });
  expect(policy.action("A")).toMatchObject({
    retry: { attempts: 5, firstDelayMs: 10_000 },
    verify: { withinMs: 30_000 },
  });
  expect(policy.action("constructor")).toMatchObject({ connector: null, reportWithinMs: 3_600_000, verify: null });
});

test("settings that are given are read", () => {
  const policy = compilePolicy(`maxPending: 7
connectors:
  crm: {type: http, baseUrl: "https://crm.example.com", timeout: 1.5s, concurrency: 2}
actions:
  a: {connector: crm, call: POST /a, description: Adds, retry: {attempts: 2, firstDelay: 500ms}, verify: {call: GET /a, within: 2m}}
  b: {reportWithin: 2d}
rules:
  - {id: r, description: Why, when: "run == 'x'", effect: hold}`);
  expect(policy).toMatchObject({ maxPending: 7, rules: [{ id: "r", description: "Why", when: "run == 'x'" }] });
  expect(policy.action("a")).toMatchObject({
    description: "Adds",
    connector: { timeoutMs: 1500, concurrency: 2 },
    retry: { attempts: 2, firstDelayMs: 500 },
    verify: { withinMs: 120_000 },
  });
  expect(policy.action("b").reportWithinMs).toBe(172_800_000);
});

test("a policy says whether a condition reads the clock", () => {
  expect(compilePolicy(rule('when: "now.getHours() > 1"')).usesClock).toBe(true);
  expect(compilePolicy(action('readOnly: "now.getHours() > 1"')).usesClock).toBe(true);
  expect(compilePolicy(rule("when: \"payload.now == 'now' || [1].all(now, now > 0)\"")).usesClock).toBe(false);
});

test("case 6: a misspelt effect and an unknown key are refused, each with its line and field", () => {
  const problem = refusal(
    "rules:\n  - id: a\n    effect: hlod\n  - id: b\n    effect: hold\n    wehn: x\nmaxpending: 3",
  );
  expect(problem.message.split("\n")).toEqual([
    'line 3: rules[0].effect: must be allow or hold or block, not "hlod"; did you mean "hold"?',
    'line 6: rules[1].wehn: is not a known key; did you mean "when"?',
    'line 7: maxpending: is not a known key; did you mean "maxPending"?',
  ]);
  expect(problem.extras.errors[0]).toMatchObject({ pointer: "/rules/0/effect", line: 3 });
});

test.each([
  ["default: allow", "default: must be hold or block"],
  ["default: Block", 'did you mean "block"?'],
  ["constructor: 1", "constructor: is not a known key"],
  ["maxPending: 0", "maxPending: must be a whole number"],
  ["maxPending: '5'", "maxPending: must be a whole number"],
  ["expireAfter: 30", "expireAfter: must be a duration"],
  ["expireAfter: 0s", "expireAfter: must be between"],
  ["expireAfter: 99999999d", "expireAfter: must be between"],
  ["- a", "must be a mapping"],
  ["rules: {id: a}", "rules: must be a list"],
  ["rules: [hold]", "rules[0]: must be a mapping"],
  ["rules: [{effect: hold}]", "rules[0].id: is required"],
  ["rules: [{id: a}]", "rules[0].effect: is required"],
  ["rules: [{id: a, effect: allow}]", "rules[0].action: is required in an allow rule"],
  ["rules: [{id: a, effect: hold}, {id: A, effect: block}]", 'rules[1].id: "A" is the id of an earlier rule'],
  ...["default", "schema", "maxPending"].map((id) => [`rules: [{id: ${id}, effect: hold}]`, "is reserved"]),
  [rule("action: []"), "must not be an empty list"],
  [rule("action: [a, ' b']"), "rules[0].action[1]: must be text of 1 to 128"],
  [rule("action: “a”"), "printable ASCII"],
  [rule("agent: "), "rules[0].agent: must be text"],
  [rule("when: "), "rules[0].when: must be text"],
  ["actions: {Bash: {}, bash: {}}", 'actions.bash: is the same action as "Bash"'],
  ["actions: {'db.*': {}}", '"*" works only in rules'],
  [action("connector: crn, call: GET /a"), 'is not declared under connectors; did you mean "crm"?'],
  [action("connector: crm"), "actions.a.call: is required"],
  [action("call: GET /a"), "actions.a.call: needs a connector of type http"],
  [action("connector: mail, call: GET /a"), "actions.a.call: needs a connector of type http"],
  [action("verify: {call: GET /a}"), "actions.a.verify: needs a connector of type http"],
  [action("connector: mail, resultSchema: {}"), "actions.a.resultSchema: does not apply"],
  [action("connector: mail, reportWithin: 1h"), "actions.a.reportWithin: is for actions that the agent runs"],
  [action("retry: {attempts: 2}"), "actions.a.retry: needs a connector"],
  [action("connector: mail, retry: {attemps: 2}"), 'did you mean "attempts"?'],
  [action("connector: crm, call: POST /a, verify: {call: POST /b}"), "verify.call: must be a GET"],
  [action("connector: crm, call: POST /a, verify: {call: GET /b, expect: text == ''}"), 'unknown variable "text"'],
  [action("idempotent: yes"), "must be true or false"],
  [action("readOnly: yes"), 'unknown variable "yes"'],
  [action("readOnly: 1"), "must be true, false or a condition"],
])("%s is refused", (text, cause) => {
  expect(refusal(text).message).toContain(cause);
});

describe("the file as YAML", () => {
  const TEXT = "# Blocks drops.\nrules:\n  - id: drops\n    action: db.drop\n    effect: block\n";

  test.each([
    ["a byte order mark", `\uFEFF${TEXT}`],
    ["CRLF", TEXT.replaceAll("\n", "\r\n")],
    ["CR", TEXT.replaceAll("\n", "\r")],
    ["document markers", `---\n${TEXT}...\n`],
    ["anchors", "rules:\n  - &a {id: other, action: x, effect: block}\n  - {<<: *a, id: drops, action: db.drop}"],
  ])("means the same with %s", (_name, text) => {
    expect(gate(text)("db.drop")).toMatchObject({ effect: "block", rule: "drops" });
  });

  test.each([
    ["tabs", TEXT.replaceAll("  ", "\t"), "line 3: YAML is indented with spaces"],
    ["UTF-16", Buffer.from(TEXT, "utf16le").toString(), "save it as UTF-8"],
    [
      "Latin-1",
      Buffer.from(`${TEXT}    when: text.contains('lösch')`, "latin1").toString(),
      "line 6: the file is not UTF-8",
    ],
    ["a Markdown fence", `\`\`\`yaml\n${TEXT}\`\`\``, "Markdown fence"],
    ["a no-break space", `default:\u00a0hold\n${TEXT}`, "line 1 has a no-break space"],
    ["two documents", `${TEXT}---\n${TEXT}`, "line 6: a policy is one YAML document"],
    ["a key twice", `${TEXT}rules: []`, 'line 6: the key "rules" occurs twice'],
    ["a __proto__ key", "actions: {__proto__: {}}", '"__proto__" cannot be a key'],
    ["an unquoted star", TEXT.replace("db.drop", "*.drop"), "line 4: YAML reads *.drop as an alias"],
    ["a negation that YAML would drop", `${TEXT}    when: ! has(payload.ok)`, 'line 6: YAML reads "!" as a tag'],
    ["an unquoted negation", `${TEXT}    when: !has(payload.ok)`, "quotes"],
    ["an unquoted field", action("connector: crm, call: GET /a/{id}"), "quotes"],
    ["an alias inside its anchor", "actions: {a: {schema: &s {items: *s}}}", "inside its own anchor"],
    ["too many aliases", `a: &a 1\nb: [${"*a,".repeat(1001)}]`, "more than 1000 aliases"],
    ["endless nesting", `a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, "line 1: "],
  ])("is refused with %s", (_name, text, cause) => {
    expect(refusal(text).message).toContain(cause);
  });

  test("is refused when its aliases multiply", () => {
    const levels = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(9)}]`);
    expect(refusal(["l0: &l0 x", ...levels].join("\n")).message).toContain("with its aliases written out");
  });

  test("may have 1 MiB and no more", () => {
    expect(compilePolicy("#".repeat(1024 * 1024)).rules).toEqual([]);
    expect(refusal("#".repeat(1024 * 1024 + 1)).message).toContain("larger than 1 MiB");
  });

  test("gets its first hundred faults listed and the rest counted", () => {
    const problem = refusal(`rules:\n${"  - x\n".repeat(130)}`);
    expect(problem.extras.errors).toHaveLength(100);
    expect(problem.message).toMatch(/\nand 30 more$/);
  });

  test("either compiles or is refused with a line, whatever value a key has", () => {
    const places = [
      (value) => value,
      ...["default", "expireAfter", "maxPending", "connectors", "actions", "rules"].map((key) => (value) => ({
        [key]: value,
      })),
      ...["type", "baseUrl", "headers", "timeout"].map((key) => (value) => ({
        connectors: { c: { type: "http", baseUrl: "http://localhost", [key]: value } },
      })),
      ...["call", "schema", "readOnly", "retry", "verify", "cost", "poll", "example"].map((key) => (value) => ({
        actions: { a: { [key]: value } },
      })),
      ...["timezone", "limits", "breaker", "injection", "agents", "models"].map((key) => (value) => ({ [key]: value })),
      ...["id", "max", "per", "count"].map((key) => (value) => ({
        limits: [{ id: "l", max: 1, per: "1h", [key]: value }],
      })),
      ...["limits", "outputSchema"].map((key) => (value) => ({ agents: { a: { [key]: value } } })),
      ...["ignore", "classifier"].map((key) => (value) => ({ injection: { [key]: value } })),
      ...["id", "action", "when"].map((key) => (value) => ({ rules: [{ id: "r", effect: "hold", [key]: value }] })),
    ];
    const property = fc.property(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 }), (place, value) => {
      try {
        compilePolicy(JSON.stringify(place(value)));
      } catch (error) {
        expect(error).toMatchObject({ code: "invalid_policy", message: expect.stringMatching(/^line 1: /) });
      }
    });
    fc.assert(property, { seed: 1, numRuns: 600 });
  });
});
