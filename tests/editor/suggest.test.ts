import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { insertRule } from "@/lib/policy/insert-rule";
import { STUDIES } from "@/lib/policy/studies";
import { exact, gate } from "@/tests/policy/support";
import { ENGINES } from "@/tests/support/engines";
import { startEditor, times } from "./support";

const CONTEXT = { cwd: "/srv/shop" };

const history = (action, make, { count = 10, outcome = "approved", agent = "support" } = {}) =>
  times(count, (n) => ({
    id: `${outcome}-${n}`,
    agent,
    action,
    run: `run-${n}`,
    at: n,
    people: ["reviewer@example.com"],
    outcome,
    contents: { payload: JSON.stringify(make(n)), context: JSON.stringify(CONTEXT) },
  }));

/** The suggestions, and what the policy says once all of them are in it. */
function accept(requests, text = "") {
  const texts = { text, baseText: "", currentText: "" };
  const { notes } = STUDIES.observe({ ...texts, requests, budgetMs: 60_000 });
  const found = STUDIES.propose({ ...texts, notes: [notes] });
  const judge = gate(found.suggestions.reduce((draft, { rule }) => insertRule(draft, rule), text));
  const effect = (action, payload, agent = "support") =>
    judge(action, payload, { agent, context: exact(CONTEXT) }).effect;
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
  ["mail", (n) => ({ to: ["o'b$é😀@example.com"], body: `${n}` }), [{ to: ["other@example.com"], body: "1" }]],
  ["refund", (n) => ({ amount: 10.5, order: n }), [{ amount: 9000, order: 1 }]],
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
    expect((await agent.submit({ action: "plain", payload: { id: 60 } })).status).toBe("pending_approval");
    await editor.applyPolicy({ text, base: 1 });
    expect((await agent.submit({ action: "plain", payload: { id: 61 } })).status).toBe("approved");
  });
});
