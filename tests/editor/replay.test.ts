import { describe, expect, test } from "vitest";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { walkPast } from "@/lib/records/policies/past";
import { ENGINES } from "@/tests/support/engines";
import { startEditor, times } from "./support";

const policy = (host, rules) => `breaker: off
connectors: { crm: { type: http, baseUrl: "https://${host}" } }
actions: { note.add: { connector: crm, call: POST /notes } }
rules: [${rules}]`;
const BEFORE = policy("crm.example.com", "{ id: reads, action: read, effect: allow }");

describe.each(ENGINES)("the replay on %s", (engine) => {
  test("it sorts the changes, with what people refused first, and stores nothing", async () => {
    const { editor, agent, reviewer, decide, verify } = await startEditor(engine, BEFORE);
    const [rejected] = await decide("reject", "pay", [{ amount: 50 }, { amount: 5000 }]);
    await decide("approve", "pay", [{ amount: 10 }, { amount: 20 }]);
    const { id, digest } = await agent.submit({ action: "pay", payload: { amount: 90 } });
    await reviewer.post(`/requests/${id}/decision`, { decision: "approve", digest, payload: { amount: 900 } });
    for (const action of ["read", "note.add", "deploy"]) await agent.submit({ action, payload: {} });
    const { entries } = await verify();

    const same = await editor.replayDraft({ text: BEFORE });
    expect(same).toMatchObject({ changes: [], coverage: { judged: 8, rejected: 2, more: false } });
    const rules = `{ id: small, action: pay, when: payload.amount < 100, effect: allow },
      { id: two, action: deploy, effect: hold, approvals: 2 }`;
    const { changes } = await editor.replayDraft({ text: policy("other.example.com", rules) });
    expect(changes.map(({ kind, action, count }) => `${kind} ${action} ${count}`)).toEqual([
      "rejected pay 1",
      "edited pay 1",
      "looser pay 2",
      "call note.add 1",
      "people deploy 1",
      "stricter read 1",
    ]);
    expect(changes[0]).toMatchObject({
      from: { effect: "hold", rule: "default" },
      to: { effect: "allow", rule: "small" },
      examples: [rejected.id],
    });
    expect((await verify()).entries).toBe(entries);
    await expect(editor.replayDraft({ text: "rule: []" })).rejects.toMatchObject({ code: "invalid_policy" });
  });

  test("it says what it skipped", async () => {
    const { editor, decide, addAgent, admin, gate, sql, policy } = await startEditor(engine);
    const [erased, large] = await decide(
      "reject",
      "pay",
      times(3, (n) => ({ n })),
    );
    await eraseRequest(gate, admin.actor, { id: erased.id, confirm: true });
    await sql(`update requests set size = 20000000 where id = '${large.id}'`);
    await (await addAgent("reader", { scope: ["read"] })).submit({ action: "pay", payload: {} });
    const { coverage, counts } = await editor.replayDraft({
      text: `${policy}rules: [{ id: all, action: "*", effect: allow }]`,
    });
    expect(counts.rejected).toBe(1);
    expect(coverage).toMatchObject({ judged: 1, skipped: { erased: 1, tooLarge: 1, outOfScope: 1, unreached: 0 } });
    expect(coverage.summary).toContain("Skipped: 1 with an erased payload, 1 over 10 MiB, 1 outside the key's scope.");
  });

  test("large payloads come one at a time, rejections first, and what was not judged is counted", async () => {
    const { agent, decide, gate } = await startEditor(engine);
    const [rejected] = await decide("reject", "pay", [{}]);
    for (const n of [1, 2, 3]) await agent.submit({ action: "save", payload: { n, text: "word ".repeat(120_000) } });
    const batches = [];
    const coverage = await walkPast(gate.store.read, ["rejected", "all"], async (requests) => {
      batches.push(requests.map(({ id }) => id));
      return requests.map(() => batches.length < 3);
    });
    expect(batches.map(({ length }) => length)).toEqual([1, 1, 1, 1]);
    expect(batches[0]).toEqual([rejected.id]);
    expect(coverage).toMatchObject({ judged: 2, skipped: { unreached: 2 } });
  });
});
