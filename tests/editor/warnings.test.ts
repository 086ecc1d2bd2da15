import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createInstallation } from "@/tests/support/server";
import { startEditor } from "./support";

const SOUND = `connectors:
  crm: { type: http, baseUrl: "https://crm.example.com", headers: { Authorization: "Bearer \${secret.CRM_KEY}" } }
actions:
  ticket.get: { connector: crm, call: "GET /tickets/{id}:read" }
rules:
  - { id: reads, agent: support, action: ticket.get, effect: allow }
  - { id: drops, action: [db.drop, "*.wipe"], effect: hold, approvers: reviewer@example.com }
limits:
  - { id: mails, action: email.send, max: 5, per: day }
  - { id: wipes, action: [disk.wipe, "ticket.*"], max: 5, per: day }
jobs:
  report: { agent: Support, every: 1d, requires: email.send }
`;

test("F48: the editor warns of each likely slip on its line, and of none in a sound policy", async () => {
  const { editor, agent } = await startEditor("sqlite", SOUND, { HOLDPOINT_SECRET_CRM_KEY: "crm-token-0123456789" });
  await agent.submit({ action: "Email.Send", payload: {} });
  expect(await editor.checkDraft({ text: SOUND })).toMatchObject({ faults: [], warnings: [] });

  for (const [right, slip, line, message] of [
    ["CRM_KEY", "CRM_KYE", 2, 'started without HOLDPOINT_SECRET_CRM_KYE.*did you mean "CRM_KEY"'],
    ["{id}:read", ":id", 4, '":id" is sent as it stands.*write {id}'],
    ["{id}:read", `ghp_${"a1B2".repeat(9)}`, 4, "looks like a credential"],
    ["agent: support", "agent: suport", 6, 'no agent "suport"; did you mean "support"'],
    ["action: ticket.get", "action: tiket.get", 6, 'did you mean "ticket.get"'],
    ["reviewer@", "reviwer@", 7, 'no reviewer or admin here; did you mean "reviewer@example.com"'],
    ["action: email.send", "action: emial.send", 9, 'named "emial.send"; did you mean "email.send"'],
    ["action: email.send", "action: letters.post", 9, 'named "letters.post"'],
    ["agent: Support", "agent: night", 12, 'no agent "night" yet'],
    ["requires: email.send", "requires: email.sent", 12, 'did you mean "email.send"'],
  ]) {
    const { faults, warnings } = await editor.checkDraft({ text: SOUND.replace(right, slip) });
    expect(faults).toEqual([]);
    expect(warnings).toContainEqual({ line, message: expect.stringMatching(message) });
  }
});

test("F48: the starter policies get no warning", async () => {
  const { editor } = await startEditor("sqlite");
  for (const file of ["examples/policy.yaml", "examples/coding-policy.yaml"]) {
    const { warnings } = await editor.checkDraft({ text: readFileSync(file, "utf8") });
    expect(warnings).toEqual([]);
  }
});

test("F48: without an installation, `policy check` still warns, and creates none", async () => {
  const { run, env, folder, remove } = createInstallation();
  onTestFinished(remove);
  writeFileSync(join(folder, "policy.yaml"), SOUND);
  const { code, stdout } = await run(["policy", "check", join(folder, "policy.yaml")]);
  expect([code, existsSync(env.HOLDPOINT_DATA)]).toEqual([0, false]);
  expect(stdout).toMatch(/The policy is valid.*Warning: line \d+: This shell does not have HOLDPOINT_SECRET_/s);
});
