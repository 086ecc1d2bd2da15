import { describe, expect, test } from "vitest";
import { STUDIES } from "@/lib/policy/studies";
import { ENGINES } from "@/tests/support/engines";
import { WITH_CREDENTIALS } from "./credentials";
import { startEditor } from "./support";

const COMMAND = (folder) => `connectors:\n  files: { type: mcp, command: [no-such-server, ${folder}] }\n`;

describe.each(ENGINES)("versions of the policy on %s", (engine) => {
  test("no answer holds a credential, and saving and rolling back keep them", async () => {
    const { editor, as, reviewer, gate } = await startEditor(engine, WITH_CREDENTIALS);
    const stored = async () => (await gate.config.current()).policy.connectors;
    const before = await stored();
    const { text } = await as(reviewer.actor).showPolicy();
    const draft = { text: `${text}default: block\n`, base: 1 };
    const answers = [
      text,
      await editor.checkDraft(draft),
      await editor.tryCall({ ...draft, agent: "support", action: "ticket.get", payload: '{"id":9007199254740993}' }),
      await editor.applyPolicy(draft),
    ];
    expect(answers[1]).toEqual({ faults: [], warnings: [], showsCredentials: false, version: 1 });
    expect(answers[2]).toMatchObject({ effect: "block", rule: "default", inForce: { effect: "hold" } });
    expect(JSON.parse(answers[2].call).url).toBe("https://crm.example.com/v1/tickets/9007199254740993");
    expect(await stored()).toEqual(before);

    const moved = { text: draft.text.replace("crm.example.com", "other.example.com"), base: 2 };
    expect((await editor.checkDraft(moved)).faults.map(({ line }) => line)).toEqual([7, 8]);
    await expect(editor.applyPolicy(moved)).rejects.toMatchObject({ code: "invalid_policy" });

    await editor.applyPolicy({ text: "default: block", base: 2 });
    expect(await editor.rollBackPolicy({ version: 1, base: 3 })).toEqual({ version: 4, changed: true });
    expect((await gate.store.read.policy()).text).toBe(WITH_CREDENTIALS);
    const log = (await reviewer.get("/audit/export")).text;
    expect(log).toContain('"restores":1');
    expect(JSON.stringify([answers, log, await editor.showPolicy({ version: 2 })])).not.toContain("hidden");
  });

  test("a masked text that is applied from a file keeps the credentials too", async () => {
    const { editor, applyPolicy, gate } = await startEditor(engine, WITH_CREDENTIALS);
    await applyPolicy(`${(await editor.showPolicy()).text}default: block\n`);
    expect((await gate.store.read.policy()).text).toContain("Bearer crm-hidden-key");
  });

  test("of two saves from one version, one wins and the other is told whose it was", async () => {
    const { editor } = await startEditor(engine);
    const saves = await Promise.allSettled(
      [1, 2].map((n) => editor.applyPolicy({ text: `maxPending: ${n}`, base: 1 })),
    );
    expect(saves.filter(({ status }) => status === "rejected")).toMatchObject([
      { reason: { code: "policy_changed", detail: expect.stringContaining("admin@example.com has saved version 2") } },
    ]);
    await expect(editor.rollBackPolicy({ version: 1, base: 1 })).rejects.toMatchObject({ code: "policy_changed" });
    expect(await editor.listPolicies({ limit: 1 })).toMatchObject({
      items: [{ version: 2, appliedBy: "user:admin@example.com" }],
      next: "2",
    });
    expect(await editor.listPolicies({ cursor: "2" })).toMatchObject({ items: [{ appliedBy: "cli" }], next: null });
  });

  test("a command stays through a save, and neither a save nor a rollback changes it", async () => {
    const { editor, applyPolicy } = await startEditor(engine, COMMAND("/a"));
    await applyPolicy(COMMAND("/b"));
    const changed = { text: COMMAND("/c"), base: 2 };
    expect((await editor.checkDraft(changed)).faults).toEqual([
      { line: 2, message: expect.stringContaining("only `holdpoint policy apply`") },
    ]);
    await expect(editor.applyPolicy(changed)).rejects.toMatchObject({ code: "forbidden" });
    await expect(editor.rollBackPolicy({ version: 1, base: 2 })).rejects.toMatchObject({ code: "forbidden" });
    expect((await editor.applyPolicy({ text: `${COMMAND("/b")}default: block`, base: 2 })).version).toBe(3);
  });

  test("a check gives each fault's line and cause, and an empty draft is one", async () => {
    const { editor } = await startEditor(engine);
    const { faults } = await editor.checkDraft({
      text: "default: hlod\nrules:\n  - { id: a, effect: hold, when: paylod.a }",
    });
    expect(faults).toEqual([
      { line: 1, message: 'default: must be hold or block, not "hlod"; did you mean "hold"?' },
      { line: 3, message: expect.stringMatching(/^rules\[0\]\.when: .*did you mean "payload"/) },
    ]);
    expect((await editor.checkDraft({ text: WITH_CREDENTIALS })).showsCredentials).toBe(true);
    await expect(editor.applyPolicy({ text: " \n", base: 1 })).rejects.toMatchObject({ code: "invalid_policy" });
  });

  test("a call is tried within the agent's scope, and a bad payload is named", async () => {
    const { editor, addAgent, policy } = await startEditor(engine);
    await addAgent("reader", { scope: ["*.get"] });
    const trial = { text: policy, agent: "reader", action: "a.get", payload: "{}" };
    expect(await editor.tryCall(trial)).toMatchObject({ effect: "hold", rule: "default", call: null });
    expect(await editor.tryCall({ ...trial, action: "a.put" })).toMatchObject({ effect: "block", rule: "scope" });
    await expect(editor.tryCall({ ...trial, payload: "{a" })).rejects.toMatchObject({
      detail: expect.stringContaining("The payload: Not valid JSON at line 1"),
    });
  });
});

test("F46: showing a policy compiles none of its actions, and masks a version only once", async () => {
  const text = `${WITH_CREDENTIALS}maxPending: 46\n`;
  const uncompilable = text.replace("{ connector: crm,", "{ schema: { type: nothing }, connector: crm,");
  expect(STUDIES.mask({ text: uncompilable })).not.toContain("hidden");

  const { editor, gate } = await startEditor("sqlite", text);
  await editor.showPolicy();
  gate.studyApart = () => expect.unreachable();
  expect((await editor.showPolicy()).text).toContain("Bearer [redacted]");
});
