import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { insertRule } from "@/lib/policy/insert-rule";
import { STUDIES } from "@/lib/policy/studies";
import { exact, gate } from "@/tests/policy/support";
import { ENGINES } from "@/tests/support/engines";
import { startEditor, times } from "./support";

const CONTEXT = { cwd: "/srv/shop" };

const history = (action, make, { count = 10, outcome = "approved", agent = "support", context = CONTEXT } = {}) =>
  times(count, (n) => ({
    id: `${outcome}-${n}`,
    agent,
    action,
    run: `run-${n}`,
    at: n,
    people: ["reviewer@example.com"],
    outcome,
    contents: { payload: JSON.stringify(make(n)), context: JSON.stringify(context) },
  }));

/** The suggestions, and what the policy says once all of them are in it. */
function accept(requests, text = "") {
  const texts = { text, baseText: "", currentText: "" };
  const { notes } = STUDIES.observe({ ...texts, requests, budgetMs: 60_000 });
  const found = STUDIES.propose({ ...texts, notes: [notes] });
  const judge = gate(found.suggestions.reduce((draft, { rule }) => insertRule(draft, rule), text));
  const effect = (action, payload, agent = "support", context = CONTEXT) =>
    judge(action, payload, { agent, context: exact(context) }).effect;
  return { ...found, effect };
}

const ticket = (n) => ({ id: n });

test("ten approvals earn a rule for that agent and those fields, and nine do not", () => {
  const { effect, suggestions } = accept(history("ticket.get", ticket));
  expect(suggestions).toMatchObject([{ evidence: { decisions: 10, people: 1, runs: 10 }, onlyReads: false }]);
  expect(effect("ticket.get", { id: 77 })).toBe("allow");
  expect(effect("ticket.get", { id: 77 }, "billing")).toBe("hold");
  expect(effect("ticket.get", { id: 77, delete: true })).toBe("hold");
  expect(accept(history("ticket.get", ticket, { count: 9 })).suggestions).toEqual([]);
});

test("a rule names each agent that has earned it alone", () => {
  const by = (agent, count) => history("ticket.get", ticket, { agent, count });
  const { suggestions } = accept([...by("a", 10), ...by("b", 10), ...by("c", 9)]);
  expect(suggestions.map(({ rule }) => rule.agent)).toEqual([["a", "b"]]);
});

test.each(["rejected", "edited", "strict"])(
  "a request that was %s is no evidence, and one is an objection",
  (outcome) => {
    const allows = (requests) => accept(requests).suggestions.filter(({ rule }) => rule.effect === "allow");
    expect(allows(history("ticket.get", ticket, { outcome }))).toEqual([]);
    expect(allows([...history("ticket.get", ticket), ...history("ticket.get", ticket, { outcome, count: 1 })])).toEqual(
      [],
    );
  },
);

test.each(["*", "ticket.*", `a'b"\\ #: {x}`, "${secret.A}*", "null"])("the name %s stays a literal", (action) => {
  const { effect } = accept(history(action, ticket));
  expect(effect(action, { id: 1 })).toBe("allow");
  expect(effect(`${action.replace("*", "")}delete`, { id: 1 })).toBe("hold");
});

test.each([
  [
    "Bash",
    (n) => ({ command: `cat src/${n}.ts` }),
    [{ command: "rm -r src" }, { command: "cat a > b" }, { command: "cat ~/.ssh/id" }],
  ],
  ["str_replace_editor", (n) => ({ command: "view", path: `${n}.ts` }), [{ command: "create", path: "a.ts" }]],
  ["notes", (n) => ({ command: "show", id: n }), [{ command: "wipe", id: 1 }, { id: 1 }]],
  ["http", (n) => ({ method: "GET", path: `/${n}` }), [{ method: "DELETE", path: "/1" }]],
  ["things", (n) => ({ what: "inspect", id: n }), [{ what: "destroy", id: 1 }]],
  ["sync", (n) => ({ dryRun: true, id: n }), [{ dryRun: false, id: 1 }]],
  ["mail", (n) => ({ to: ["o'b$é😀@example.com"], body: `No. ${n}` }), [{ to: ["other@example.com"], body: "No. 1" }]],
  ["refund", (n) => ({ amount: 10.5, orderId: n }), [{ amount: 9000, orderId: 1 }]],
])("approvals of %s allow only what was approved in kind", (action, approved, others) => {
  const { effect } = accept(history(action, approved));
  expect(effect(action, approved(99))).toBe("allow");
  for (const other of others) expect(effect(action, other), JSON.stringify(other)).toBe("hold");
});

test.each([
  ["db.query", (n) => ({ q: `from users take ${n}` })],
  ["warehouse", (n) => ({ text: `SELECT * FROM t${n}` })],
  ["warehouse", (n) => ({ sql: `table t${n}` })],
  ["cmd_controller.execute", (n) => ({ command: `dir ${n}` })],
  ["PowerShell", (n) => ({ command: `ls ${n}` })],
  ["box", (n) => ({ input: `kubectl get pod ${n}` })],
  ["api", (n) => ({ query: `{ user(id: ${n}) { name } }` })],
  ["api", (n) => ({ request: { method: "GET", id: n } })],
  ["files", (n) => ({ how: n % 2 ? "read" : "list", id: n })],
  ["Bash", (n) => ({ command: `npm test -- ${n}` })],
])("%s is left to a person when nothing can narrow it (%#)", (action, approved) => {
  expect(accept(history(action, approved))).toMatchObject({ suggestions: [], withheld: [{ action, decisions: 10 }] });
});

test.each([
  ["numbers", (n) => 100 + n, [100, 105, 109], [99, 110, 99_999_999, -105, "105", [105], null]],
  ["numbers as text", (n) => `${10 + n}.50`, ["12.00"], ["9000.00", "1e9", "NaN", "all"]],
  ["sums with a unit", (n) => `${10 + n} EUR`, ["12 EUR"], ["9000 EUR"]],
  [
    "company addresses",
    (n) => `p${n}@corp.example`,
    ["new@corp.example"],
    ["a@other.example", "a@corp.example.org", "a@corpxexample", "a@other.example,b@corp.example", ["a@corp.example"]],
  ],
  ["addresses that anyone can have", (n) => `p${n}@gmail.com`, ["p1@gmail.com"], ["new@gmail.com"]],
  ["named addresses", (n) => `P ${n} <p${n}@corp.example>`, ["P 1 <p1@corp.example>"], ["P 1 <p1@other.example>"]],
  ["phone numbers", (n) => `+49 30 123456${n}`, ["+49 30 1234561"], ["+1 900 5550100"]],
  [
    "lists",
    (n) => times(1 + (n % 2), (m) => `p${n}${m}@corp.example`),
    [["new@corp.example"]],
    [[], ["a@other.example"], times(3, () => "a@corp.example"), { "a@corp.example": 1 }],
  ],
  [
    "URLs",
    (n) => `https://wiki.example/team/${n}`,
    ["https://wiki.example/team/new"],
    ["https://wiki.example.org/team/1", "https://wiki.example/admin", "https://wiki.example/team/%2E%2E/admin"],
  ],
  ["paths", (n) => `/srv/out/${n}/a.csv`, ["/srv/out/b.csv"], ["/etc/passwd", "/srv/out/../../etc/passwd"]],
  ["paths in two top folders", (n) => `/${["srv", "tmp"][n % 2]}/${n}.csv`, ["/srv/b.csv"], ["/etc/passwd"]],
  ["paths in a home folder", (n) => `~/${["out", "docs"][n % 2]}/${n}.csv`, ["~/out/b.csv"], ["~/.ssh/config"]],
  ["paths in no folder", (n) => `/${n}.csv`, ["/new.csv"], ["/etc/passwd", "/.."]],
  ["a few choices", (n) => ["viewer", "commenter"][n % 2], ["viewer"], ["owner"]],
  ["names", (n) => `team-${n}`, ["team-x"], ["a@other.example", "https://other.example/", "*", 7]],
  ["numbers or null", (n) => (n < 2 ? null : n), [null, 5], [500]],
  ["numbers or nothing", (n) => (n < 2 ? undefined : n), [undefined, 5], [500, null]],
])("F42: a rule from %s is no wider than they are", (_name, approved, within, beyond) => {
  const { effect } = accept(history("thing", (n) => ({ value: approved(n), id: n })));
  for (const value of within) expect(effect("thing", { value, id: 77 }), JSON.stringify(value)).toBe("allow");
  for (const value of beyond) expect(effect("thing", { value, id: 77 }), JSON.stringify(value)).toBe("hold");
});

test("F42: recipients with nothing in common get no rule, and the reason is given", () => {
  const requests = history("pay", (n) => ({ accountNumber: 1000 + n }), { count: 30 });
  expect(accept(requests)).toMatchObject({
    suggestions: [],
    withheld: [{ why: expect.stringContaining("accountNumber had too many different values") }],
  });
});

test.each(["", "actions: { deploy: { readOnly: true } }"])(
  "F42: a rule keeps to the approved context (%#)",
  (policy) => {
    const { effect } = accept(history("deploy", ticket, { context: { env: "staging" } }), policy);
    const effects = [{ env: "staging" }, { env: "production" }, {}].map((one) =>
      effect("deploy", { id: 1 }, "support", one),
    );
    expect(effects).toEqual(["allow", "hold", "hold"]);
  },
);

test("F42: a context that no approved request had is not allowed, whether flat or nested", () => {
  const bare = accept(history("deploy", ticket, { context: {} }));
  expect(bare.effect("deploy", { id: 1 }, "support", {})).toBe("allow");
  expect(bare.effect("deploy", { id: 1 }, "support", { env: "production" })).toBe("hold");
  const { effect } = accept(history("deploy", ticket, { context: { where: { env: "staging" } } }));
  expect(effect("deploy", { id: 1 }, "support", { where: { env: "staging" } })).toBe("allow");
  expect(effect("deploy", { id: 1 }, "support", { where: { env: "production" } })).toBe("hold");
});

test.each([
  [(n) => ({ to: "ann@example.com", id: n }), ["payload.to"]],
  [(n) => ({ whom: "Ann Lee", id: n }), ["payload.whom"]],
  [(n) => ({ customer: 4711, id: n }), ["payload.customer"]],
  [(n) => ({ with: `p${n}@corp.example`, format: "pdf", id: n }), []],
])("F41: a suggestion names the fields whose personal values it spells out (%#)", (approved, personalFields) => {
  expect(accept(history("share", approved)).suggestions).toMatchObject([
    { personalFields, openFields: ["payload.id"] },
  ]);
});

test("F42: however the values vary, a suggested rule allows each call that earned it", () => {
  const text = fc.oneof(fc.string(), fc.emailAddress(), fc.webUrl(), fc.webPath(), fc.integer().map(String));
  const scalar = fc.oneof(text, fc.integer(), fc.constant(null));
  const kinds = [text, fc.emailAddress(), fc.webPath(), fc.integer(), scalar, fc.array(scalar, { maxLength: 2 })];
  const series = fc.oneof(...kinds.map((kind) => fc.array(kind, { minLength: 10, maxLength: 10 })));
  let suggested = 0;
  const holds = fc.property(series, (values) => {
    const { suggestions, effect } = accept(history("thing", (n) => ({ value: values[n] })));
    suggested += suggestions.length;
    for (const value of values) expect(effect("thing", { value })).toBe(suggestions.length > 0 ? "allow" : "hold");
  });
  fc.assert(holds, { seed: 42, numRuns: 150 });
  expect(suggested).toBeGreaterThan(50);
});

test("whatever the fields and values, a suggested rule compiles and allows the calls that earned it", () => {
  const key = fc.oneof(
    fc.constantFrom("in", "if", "namespace", "function", "type", "to", "key", "constructor"),
    fc.string(),
  );
  const scalar = fc.oneof(fc.string({ unit: "binary" }), fc.integer(), fc.constantFrom(-0.25, 1e21, true, null));
  const payloads = fc.dictionary(key, fc.oneof(scalar, fc.array(scalar, { maxLength: 3 })), { maxKeys: 4 });
  let suggested = 0;
  const holds = fc.property(payloads, (payload) => {
    const { suggestions, effect } = accept(history("thing", () => payload));
    suggested += suggestions.length;
    expect(effect("thing", payload)).toBe(suggestions.length > 0 ? "allow" : "hold");
  });
  fc.assert(holds, { seed: 7, numRuns: 150 });
  expect(suggested).toBeGreaterThan(50);
});

test("the policy's own word on reads narrows a rule, and a rejected write does not stand in its way", () => {
  const policy = `actions: { "sql": { readOnly: "payload.q.startsWith('select') || payload.q == ''" } }`;
  const rejected = history("sql", () => ({ q: "drop table t" }), { outcome: "rejected", count: 1 });
  const { effect, suggestions } = accept([...history("sql", (n) => ({ q: `select ${n}` })), ...rejected], policy);
  expect(suggestions[0].onlyReads).toBe(true);
  expect([effect("sql", { q: "select 99" }), effect("sql", { q: "drop table t" })]).toEqual(["allow", "hold"]);
});

test("a rule that a hold would beat is not offered, and neither is one that the draft has", () => {
  const requests = history("ticket.get", ticket);
  expect(accept(requests, "rules: [{ id: careful, effect: hold }]")).toMatchObject({
    suggestions: [],
    withheld: [{ why: expect.stringContaining("The rule careful holds them") }],
  });
  expect(accept(requests, "rules: [{ id: a, action: ticket.*, effect: allow }]")).toMatchObject({
    suggestions: [],
    withheld: [],
  });
});

test("five rejections earn a block, unless one was approved or a rule allows some", () => {
  const rejected = history("db.drop", ticket, { outcome: "rejected", count: 5 });
  expect(accept(rejected).effect("db.drop", {})).toBe("block");
  expect(accept(rejected.slice(1)).suggestions).toEqual([]);
  expect(accept([...rejected, ...history("db.drop", ticket, { count: 1 })]).suggestions).toEqual([]);
  expect(accept(rejected, "rules: [{ id: a, action: db.*, when: payload.id > 9, effect: allow }]").suggestions).toEqual(
    [],
  );
});

describe.each(ENGINES)("suggestions on %s", (engine) => {
  test("they come from stored decisions, and change nothing until the draft is saved", async () => {
    const held =
      "breaker: off\nrules: [{ id: named, action: named, effect: hold, approvers: [reviewer@example.com] }]\n";
    const { editor, decide, agent, reviewer, admin, gate } = await startEditor(engine, held);
    for (const action of ["plain", "named", "edited", "erased"]) await decide("approve", action, times(10, ticket));
    const { id, digest } = await agent.submit({ action: "edited", payload: { id: 50 } });
    await reviewer.post(`/requests/${id}/decision`, { decision: "approve", digest, payload: { id: 51 } });
    const [rejected] = await decide("reject", "erased", [{ id: 50 }]);
    await eraseRequest(gate, admin.actor, { id: rejected.id, confirm: true });

    const { suggestions } = await editor.suggestRules({ text: "breaker: off" });
    expect(suggestions.map(({ rule }) => rule.action)).toEqual(["plain"]);
    const { text } = await editor.addRule({ text: held, rule: suggestions[0].rule });
    expect((await agent.submit({ action: "plain", payload: { id: 60 }, context: CONTEXT })).status).toBe(
      "pending_approval",
    );
    await editor.applyPolicy({ text, base: 1 });
    expect((await agent.submit({ action: "plain", payload: { id: 61 }, context: CONTEXT })).status).toBe("approved");
  });
});
