import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DAY, MINUTE } from "@/lib/model/time";
import { applyRetention } from "@/lib/operations/erasure/retain";
import { ENGINES } from "@/tests/support/engines";
import { startServer } from "@/tests/support/server";
import { WITH_CREDENTIALS } from "./credentials";
import { startEditor, times } from "./support";

const KEEP = "expireAfter: never\nbreaker: off\n";

describe.each(ENGINES)("a shorter retention on %s", (engine) => {
  test("F30: it is saved only after a yes, and erases as many contents as the preview said", async () => {
    const { editor, decide, agent, clock, gate, sql } = await startEditor(engine, KEEP);
    const stored = async () => (await sql("select name from contents where text <> '' and name <> 'policy'")).length;
    await decide(
      "reject",
      "old",
      times(30, (id) => ({ id })),
    );
    await agent.submit({ action: "waiting", payload: {} });
    expect((await agent.send("PUT", "/runs/night", { input: "Write the report" })).status).toBeLessThan(300);
    clock.advance(10 * MINUTE);
    await decide("reject", "fresh", [{ id: 1 }]);

    const draft = { text: `${KEEP}retention: { payloads: 3m }\n`, base: 1 };
    const { retentionCut } = await editor.previewDraft(draft);
    expect(retentionCut).toMatchObject({ atOnce: { requests: 30 }, withinHour: { requests: 31 } });
    expect(retentionCut.summary).toMatch(
      /keeps payloads for 3 minutes.*erases 61 contents \(of 30 requests\) for good/,
    );
    const before = await stored();
    await expect(editor.applyPolicy(draft)).rejects.toMatchObject({ detail: expect.stringContaining("61 contents") });
    await applyRetention(gate);
    expect(await stored()).toBe(before);

    await editor.applyPolicy({ ...draft, erase: true });
    await applyRetention(gate);
    expect(before - (await stored())).toBe(retentionCut.atOnce.contents);
  });

  test("F30: one that erases nothing yet, and a longer one, need no yes, but a rollback to a shorter one does", async () => {
    const { editor, decide, clock } = await startEditor(engine, `${KEEP}retention: { payloads: 1d }\n`);
    await editor.applyPolicy({ text: KEEP, base: 1 });
    await decide("reject", "old", [{ id: 1 }]);
    clock.advance(2 * DAY);
    await editor.applyPolicy({ text: `${KEEP}retention: { payloads: 90d }\n`, base: 2 });
    await expect(editor.rollBackPolicy({ version: 1, base: 3 })).rejects.toMatchObject({ code: "invalid_input" });
    expect((await editor.rollBackPolicy({ version: 1, base: 3, erase: true })).version).toBe(4);
  });
});

test("F30: the preview lists what changes no verdict, the gravest first", async () => {
  const policy = `limits: [{ id: mails, max: 10, per: day }, { id: spare, max: 1, per: day }]\nmaxPending: 5\n`;
  const { editor } = await startEditor("sqlite", policy);
  const text = "# Another layout\nmaxPending: 6\nlimits:\n  - { per: day, id: mails, max: 0 }\nbreaker: off\n";
  expect((await editor.previewDraft({ text })).changes).toEqual([
    { kind: "changed", entry: "limit mails", details: ["max: 10 → 0"], warnings: [expect.stringContaining("stops")] },
    { kind: "added", entry: "setting breaker", details: ["off"], warnings: ["This switches a guard off."] },
    { kind: "removed", entry: "limit spare", details: [], warnings: [] },
    { kind: "changed", entry: "setting maxPending", details: ["5 → 6"], warnings: [] },
  ]);
});

test("F30: the preview of a rollback says that an old token comes back, and shows none", async () => {
  const { editor, applyPolicy } = await startEditor("sqlite", WITH_CREDENTIALS);
  const rollback = { text: (await editor.showPolicy()).text, base: 1 };
  await applyPolicy(WITH_CREDENTIALS.replaceAll("crm-hidden-key", "new-hidden-key"));
  expect((await editor.previewDraft(rollback)).changes).toEqual([
    {
      kind: "changed",
      entry: "connector crm",
      details: ["headers.Authorization: Bearer [redacted] (another value)"],
      warnings: [expect.stringContaining("brings back the credential")],
    },
  ]);
  await applyPolicy("default: block");
  const preview = await editor.previewDraft(rollback);
  expect(preview.changes.filter(({ warnings }) => warnings.length > 0)).toHaveLength(4);
  expect(JSON.stringify(preview)).not.toContain("hidden");
});

test("F30, F31, F41, F48: the commands say what a file removes and gets wrong, and ask before what is for good", async () => {
  const first = "breaker: off\nrules: [{ id: no-drops, action: db.drop, effect: block }]\n";
  const server = await startServer({ policy: first });
  onTestFinished(server.stop);
  const [agent, reviewer] = [await server.addAgent("support"), await server.addUser("boss@example.com", "reviewer")];
  const file = join(server.folder, "draft.yaml");
  const policy = (...args) => server.run(["policy", ...args]);

  writeFileSync(file, "jobs: { report: { agent: suport, every: 1d } }\n");
  const warning = 'Warning: line 1: There is no agent "suport"; did you mean "support"?';
  expect((await policy("check", file)).stdout).toContain(warning);
  expect((await policy("replay", file)).stdout).toContain("removes the rule no-drops");
  const { stdout } = await policy("apply", file);
  for (const line of ["removes the rule no-drops", warning, "holdpoint policy rollback 1"])
    expect(stdout).toContain(line);
  expect(await server.cli("policy", "rollback", "1")).toEqual({ version: 3, changed: true, removed: ["job report"] });

  await agent.submit({ action: "db.drop", payload: {} });
  writeFileSync(file, `${first}retention: { payloads: 3m }\n`);
  expect(await policy("apply", file)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/3 minutes.*erases 1 content \(of 1 request\) for good within the hour.*--yes/),
  });
  expect(await server.cli("policy", "apply", file, "--yes")).toMatchObject({ version: 4 });

  for (let id = 0; id < 10; id++)
    await reviewer.approve(await agent.submit({ action: "share", payload: { id, to: "ann@example.com" } }));
  expect(await policy("suggest", file, "--add", "allow-share")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("payload.to, which may be personal data"),
  });
  expect(await server.cli("policy", "suggest", file, "--yes", "--add", "allow-share")).toEqual({
    added: ["allow-share"],
  });
}, 60_000);
