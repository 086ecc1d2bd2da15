import { describe, expect, test } from "vitest";
import { operationsFor } from "@/lib/server/operations";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";

const POLICY = "jobs: {report: {agent: support, every: 1d}}";

/** `page` calls an operation as an admin's page does. `refuses` expects a refusal that leaves no trace in the log. */
async function startPages(engine) {
  const world = await startGate(engine, { policy: POLICY });
  const { actor } = await world.addUser("owner@example.com", "admin");
  const operations = operationsFor(world.gate, () => {});
  async function page(name, input = undefined) {
    const answer = await operations[name](actor, input);
    expect(answer, name).toMatchObject({ ok: true });
    return answer.value;
  }
  async function refuses(name, input, detail) {
    const before = await page("listAudit", {});
    expect(await operations[name](actor, input), name).toMatchObject({
      problem: { status: 409, code: "stale_view", detail: expect.stringContaining(detail) },
    });
    expect((await page("listAudit", {})).items).toEqual(before.items);
  }
  return { ...world, page, refuses };
}

describe.each(ENGINES)("changes from an outdated page on %s", (engine) => {
  test("F11: an agent's scope and keys change only as they were shown", async () => {
    const { page, refuses } = await startPages(engine);
    const name = "support";
    const shown = { scope: [], when: "", dryRun: false };
    await page("changeAgent", { name, scope: ["ticket.*"], shown });
    await refuses("changeAgent", { name, scope: [], dryRun: true, shown }, "ticket.*");

    const keyShown = async () => ({ prefix: (await page("findAgents", {})).items[0].prefix });
    const first = await keyShown();
    await page("rotateKey", { name, shown: first });
    for (const operation of ["rotateKey", "revokeAgent"]) await refuses(operation, { name, shown: first }, "new key");
    await page("revokeAgent", { name, shown: await keyShown() });
  });

  test("F11: a person is changed, reset, revoked or given a token only in the role that was shown", async () => {
    const { page, refuses, reviewer } = await startPages(engine);
    const { email } = reviewer;
    const shown = { role: "reviewer", state: "invited" };
    await page("changeRole", { email, role: "auditor", shown });
    await refuses("changeRole", { email, role: "admin", shown }, "changed to auditor");
    for (const operation of ["addToken", "resetPassword", "revokeUser"]) {
      await refuses(operation, { email, shown }, "changed to auditor");
      await page(operation, { email, shown: { ...shown, role: "auditor" } });
    }
  });

  test.each([undefined, "support"])("F11: Resume lifts only the pause that was shown, of agent %s", async (agent) => {
    const { page, refuses } = await startPages(engine);
    const resume = async () => {
      const { pauseEntry } = agent ? (await page("findAgents", {})).items[0] : await page("getOverview");
      return { paused: false, agent, shown: { pauseEntry } };
    };
    await page("setPaused", { paused: true, agent });
    const first = await resume();
    // Neither another change nor a second Pause makes it another pause, and a second Resume does nothing.
    await page("addAgent", { name: "triage" });
    await page("setPaused", { paused: true, agent });
    await page("setPaused", first);
    await page("setPaused", first);
    await page("setPaused", { paused: true, agent });
    await refuses("setPaused", first, "paused again");
    await page("setPaused", await resume());
    expect(await page("getOverview")).toMatchObject({ paused: false, pausedAgents: [] });
  });

  test("F11: a run's steps that were not shown are not erased", async () => {
    const { page, refuses, agent } = await startPages(engine);
    for (const content of ["seen", "unseen"])
      await agent.post("/runs/task/steps", { kind: "tool", name: "read", content });
    const run = { agent: "support", run: "task", confirm: true };
    await refuses("eraseRun", { ...run, shown: { steps: 1 } }, "more steps");
    expect(await page("eraseRun", { ...run, shown: { steps: 2 } })).toMatchObject({ contents: 2 });
  });

  test("F11: a ping URL that a colleague has just renewed is not renewed unseen", async () => {
    const { page, refuses } = await startPages(engine);
    const name = "report";
    const first = await page("renewPingUrl", { name });
    await page("renewPingUrl", { name, shown: first });
    await refuses("renewPingUrl", { name, shown: first }, "renewed");
  });
});
