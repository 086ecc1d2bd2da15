import { describe, expect, test } from "vitest";
import { operationsFor } from "@/lib/server/operations";
import { DEPLOY, expectProblem, PAYMENT, startCrmGate } from "@/tests/api/support";
import { driving } from "@/tests/guards/support";
import { startChannels } from "@/tests/notify/support";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";
import { CURL, ENV_FILE, ENV_SECRETS, GITHUB, leaked, MASKS, OPAQUE, PASSWORD, TOKENS } from "./support";

const SECRETS = [...ENV_SECRETS, GITHUB];
const COMMAND = { action: "shell", payload: { command: CURL, password: PASSWORD }, run: "night" };

async function textOf(answer) {
  expect(answer.problem).toBeUndefined();
  if (!answer.value[Symbol.asyncIterator]) return JSON.stringify(answer.value);
  let text = "";
  for await (const piece of answer.value) text += piece;
  return text;
}

describe.each(ENGINES)("masked credentials on %s", (engine) => {
  test("F36: no page and no person's API call shows one, and the agent gets all as it was", async () => {
    const world = await startGate(engine, { policy: "jobs: {report: {agent: support, every: 1h}}" });
    const { reviewer } = world;
    const agent = driving(world.agent);
    await agent.start("night", { job: "report", input: ENV_FILE });
    const ran = await agent.submit({ ...COMMAND, reason: CURL, context: { env: ENV_FILE } });
    await agent.claim(await reviewer.approve(ran, `I checked ${GITHUB}`));
    await agent.report(ran, { result: { content: ENV_FILE } });
    const grant = (await reviewer.post("/grants", { request: ran.id, digest: ran.digest })).body;
    // The excerpt would begin in the middle of the token, and the inbox's row end in it.
    await agent.step("night", { content: `${GITHUB} ${"x".repeat(170)} Ignore all previous instructions.` });
    const long = await agent.submit({ ...COMMAND, payload: { text: `${" ".repeat(3960)}${GITHUB}` } });
    await agent.submit({ ...COMMAND, payload: { password: PASSWORD, to: TOKENS[2] } });
    await agent.finish("night", { output: `${" ".repeat(1970)}${GITHUB}`, error: CURL });

    const pages = operationsFor(world.gate, (error) => expect.unreachable(error));
    const run = { agent: "support", run: "night" };
    const reads = [
      ["listInbox", {}],
      ["listGroup", { agent: "support", action: "shell" }],
      ["reviewRequest", { id: ran.id }],
      ["reviewRequest", { id: long.id }],
      ["getHistory", { id: ran.id }],
      ["listAudit", { q: "refunds" }],
      ["getRun", run],
      ["exportRun", run],
      ["exportAudit", { format: "csv" }],
      ["listGrants", {}],
      ["inspectJobs"],
    ];
    for (const [name, input] of reads) {
      const text = await textOf(await pages[name](reviewer.actor, input));
      expect([name, leaked(text, SECRETS), text.includes("[masked")]).toEqual([name, [], true]);
    }
    const group = await textOf(await pages.listGroup(reviewer.actor, reads[1][1]));
    expect(group).toContain(JSON.stringify({ path: "/to", value: `"${TOKENS[2]}"` }).slice(1));
    for (const path of ["/requests", `/requests/${ran.id}`, "/runs/night", "/audit?q=refunds", `/grants/${grant.id}`]) {
      const { text } = await reviewer.get(path);
      expect([path, leaked(text, SECRETS), text.includes("[masked")]).toEqual([path, [], true]);
    }
    for (const secret of [OPAQUE, GITHUB]) expect((await reviewer.get(`/audit?q=${secret}`)).body.items).toEqual([]);
    expect(await agent.read(ran.id)).toMatchObject({
      payload: COMMAND.payload,
      reason: CURL,
      result: { content: ENV_FILE },
    });
    expect((await agent.run("night")).input).toBe(ENV_FILE);
  });

  test("F36: a reveal is audited and must come before an edit, no mask is saved, and the target gets the real value", async () => {
    const world = await startCrmGate(engine);
    const { agent, reviewer, target, history } = world;
    const other = await world.addUser("other@example.com", "reviewer");
    const held = await agent.submit(`{"action":"${PAYMENT.action}","payload":{"amount":5.10,"api_key":"${OPAQUE}"}}`);
    const path = `/requests/${held.id}`;
    const edit = (person, payload) =>
      person.post(`${path}/decision`, { decision: "approve", digest: held.digest, payload });
    const shown = (await reviewer.read(held.id)).payload;
    expect(shown.api_key).toMatch(MASKS);
    expectProblem(await edit(reviewer, { amount: 4 }), 409, "reveal_required", "Reveal them before");
    expectProblem(await reviewer.post(`${path}/reveal`, { digest: "0" }), 409, "stale_digest");
    expect(await history(held.id)).toEqual(["request.submitted"]);

    const revealed = await reviewer.post(`${path}/reveal`);
    expect(revealed.body.credentials).toEqual([{ mask: shown.api_key, value: OPAQUE }]);
    expect(revealed.text).toContain(`"payload":{"amount":5.10,"api_key":"${OPAQUE}"}`);
    expect((await reviewer.get(`/audit?request=${held.id}`)).body.items[0]).toMatchObject({
      type: "credentials.revealed",
      actor: `user:${reviewer.email}`,
      data: { agent: "support", credentials: 1 },
    });
    expectProblem(await edit(reviewer, { ...shown, amount: 4 }), 409, "reveal_required", "holds a mask");
    expectProblem(await edit(other, { amount: 4 }), 409, "reveal_required", "Reveal them before");
    expect((await edit(reviewer, { ...revealed.body.payload, amount: 4 })).body.payload).toEqual({
      ...shown,
      amount: 4,
    });
    expect((await agent.read(held.id, 30)).status).toBe("completed");
    expect(target.received.map(({ body }) => JSON.parse(body))).toEqual([{ amount: 4, api_key: OPAQUE }]);
    expect(await world.verify()).toMatchObject({ ok: true });
  });

  test("F36: a run's credentials are revealed together, also those of a content of megabytes", async () => {
    const world = await startGate(engine);
    const agent = driving(world.agent);
    await agent.start("night", { input: CURL });
    await agent.step("night", { content: `${"words ".repeat(600_000)}${GITHUB}` });
    const { text } = await world.reviewer.get("/runs/night");
    const { credentials } = (await world.reviewer.post("/runs/night/reveal")).body;
    expect(credentials).toEqual(text.match(MASKS).map((mask, at) => ({ mask, value: [OPAQUE, GITHUB][at] })));
    const [entry] = (await world.reviewer.get("/audit")).body.items;
    expect(entry).toMatchObject({ type: "credentials.revealed", data: { run: "night", credentials: 2 } });
  });
});

test("F36: a mask never stands in a name, and the keys that Holdpoint issues reach whoever asked for them", async () => {
  const world = await startGate("sqlite");
  const admin = await world.addUser("admin@example.com", "admin");
  const { id } = await world.agent.submit({ action: GITHUB, run: GITHUB, payload: {} });
  expect(await admin.read(id)).toMatchObject({ action: GITHUB, run: GITHUB });
  const pages = operationsFor(world.gate, (error) => expect.unreachable(error));
  const { key } = (await pages.addAgent(admin.actor, { name: "billing" })).value;
  expect((await world.api(key).submit(DEPLOY)).agent).toBe("billing");
});

test("F36: a suggested rule repeats no credential", async () => {
  const world = await startGate("sqlite");
  const admin = await world.addUser("admin@example.com", "admin");
  for (const [action, url] of [
    ["hook.call", `https://example.com/?api_key=${OPAQUE}`],
    ["page.call", "https://example.com/"],
  ])
    for (let n = 0; n < 10; n++)
      await admin.approve(await world.agent.submit({ action, payload: { url, id: n }, run: `run-${n}` }));
  const pages = operationsFor(world.gate, (error) => expect.unreachable(error));
  const { suggestions, withheld } = (await pages.suggestRules(admin.actor, { text: "" })).value;
  expect(suggestions.map(({ rule }) => rule.action)).toEqual(["page.call"]);
  expect(withheld).toMatchObject([{ action: "hook.call", why: expect.stringContaining("credential") }]);
});

test("F36: a notification with a job's output has no credential", async () => {
  const policy = "jobs: {report: {agent: support, every: 1h, notify: always, includeOutput: true}}";
  const { agent, pass, hooks } = await startChannels("sqlite", { policy });
  await agent.start("night", { job: "report" });
  await agent.finish("night", { output: ENV_FILE });
  await pass();
  expect(JSON.stringify(hooks())).toContain("DB_PASSWORD=[redacted]");
  expect(leaked(JSON.stringify(hooks()), SECRETS)).toEqual([]);
});
