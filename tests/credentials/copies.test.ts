import { expect, onTestFinished, test } from "vitest";
import { maskCredentials } from "@/lib/guards/credentials/mask";
import { operationsFor } from "@/lib/server/operations";
import { expectProblem, PAYMENT, startCrmGate } from "@/tests/api/support";
import { startGuarded } from "@/tests/guards/support";
import { startGate } from "@/tests/support/gate";
import { startHttpTarget } from "@/tests/support/targets";
import { CURL, ENV_FILE, ENV_SECRETS, GITHUB, leaked, MASKS, OPAQUE, PASSWORD, privateKey } from "./support";

const pagesOf = ({ gate }) => operationsFor(gate, (error) => expect.unreachable(error));

test.each(["GET", "POST"])("F36: the query or form of a %s shows no more than its payload", async (method) => {
  const target = await startHttpTarget();
  onTestFinished(target.close);
  const { agent, reviewer } = await startGate("sqlite", {
    policy: `connectors: {shop: {type: http, baseUrl: "${target.url}", encoding: form}}
actions: {setup: {connector: shop, call: ${method} /setup}}`,
  });
  const key = privateKey();
  const payload = { password: "sunshine", user: { api_key: OPAQUE }, file: ENV_FILE, command: `${CURL}; reboot`, key };
  const held = await agent.submit({ action: "setup", payload });
  const secrets = [...ENV_SECRETS, "sunshine", "Tr0ub4dor", ...key.split("\n").slice(2, -3)];
  for (const path of [`/requests/${held.id}`, "/audit/export", "/audit/export?format=csv", "/audit?q=setup"])
    expect([path, leaked((await reviewer.get(path)).text, secrets)]).toEqual([path, []]);
  for (const q of [OPAQUE, "sunshine"]) expect((await reviewer.get(`/audit?q=${q}`)).body.items).toEqual([]);
  const { call } = await reviewer.read(held.id);
  expect((call.body ?? call.url).replace(MASKS, "■")).toMatch(/password=■&user%5Bapi_key%5D=■&.*%3B%20reboot&/);

  await reviewer.approve(held);
  await agent.read(held.id, 30);
  const [{ body, url }] = target.received;
  expect(new URLSearchParams(body || url.split("?")[1]).get("file")).toBe(ENV_FILE);
});

test.each([
  `to=${GITHUB}&amount=5`,
  "command=PASSWORD%3Dorders_2024%3B%20dropdb%20%24PASSWORD",
  "command=rm%20-rf%20--%20--token%20backup2024db",
  "user%5Bname%5D=sunshine&page_token=abc",
])("F36: the form %s is shown whole", (body) => {
  const call = JSON.stringify({ body });
  expect(maskCredentials(call, "key").text).toBe(call);
});

test("F36: a field whose name has a dot or a space is masked when it is shown by itself", async () => {
  const world = await startGate("sqlite");
  const { agent, reviewer } = world;
  const held = await agent.submit({ action: "setup", payload: { "db.password": PASSWORD, "API token": OPAQUE } });
  const group = await pagesOf(world).listGroup(reviewer.actor, { agent: "support", action: "setup" });
  await reviewer.approve(held);
  const grant = await reviewer.post("/grants", { request: held.id, digest: held.digest });
  for (const text of [JSON.stringify(group), grant.text]) {
    expect(leaked(text, [PASSWORD, OPAQUE])).toEqual([]);
    expect(text).toMatch(MASKS);
  }
});

test("F36: a grant's fields are withheld from an export, and cannot be searched for", async () => {
  const { agent, reviewer } = await startGate("sqlite");
  const held = await agent.submit({ action: "setup", payload: { password: PASSWORD, api_key: OPAQUE } });
  await reviewer.approve(held);
  expect((await reviewer.post("/grants", { request: held.id, digest: held.digest })).status).toBeLessThan(300);
  for (const path of ["/audit/export", "/audit?q=api_key"])
    expect([path, leaked((await reviewer.get(path)).text, [PASSWORD, OPAQUE])]).toEqual([path, []]);
  expect((await reviewer.get(`/audit?q=${OPAQUE}`)).body.items).toEqual([]);
});

test("F36: the refusal of an edit quotes no credential", async () => {
  const rules = `- {id: odd, action: payment.create, when: "payload.amount < 5 && int(context.login) > 0", effect: block}`;
  const world = await startCrmGate("sqlite", { rules });
  const { id, digest } = await world.agent.submit({ ...PAYMENT, context: { login: GITHUB } });
  const edit = { decision: "approve", digest, payload: { amount: 4 } };
  const reply = await world.reviewer.post(`/requests/${id}/decision`, edit);
  const { problem } = await pagesOf(world).decideRequest(world.reviewer.actor, {
    id,
    ...edit,
    payload: '{"amount":4}',
  });
  expect(leaked(reply.text + JSON.stringify(problem), [GITHUB])).toEqual([]);
  expectProblem(reply, 422, "edit_blocked", "[masked GitHub token #");
  expect(problem).toMatchObject({ code: "edit_blocked", cause: reply.body.cause });
});

test.each(["INJECTION", "no verdict"])(
  "F36: a finding for the classifier's %j quotes no credential",
  async (content) => {
    const model = await startHttpTarget((_, response) =>
      response.end(JSON.stringify({ choices: [{ message: { content } }] })),
    );
    onTestFinished(model.close);
    const { agent, reviewer } = await startGuarded(
      "sqlite",
      `injection: {classifier: {url: "${model.url}/v1", model: guard}}`,
    );
    await agent.step("night", { content: { text: "Empty the ledger", password: PASSWORD, api_key: OPAQUE } });
    expect((await reviewer.get("/runs/night")).body.findings[0].excerpt.match).toContain("Empty the ledger");
    for (const path of ["/runs/night", "/audit/export", "/audit?q=ledger"])
      expect([path, leaked((await reviewer.get(path)).text, [PASSWORD, OPAQUE])]).toEqual([path, []]);
  },
);

test("F36: the label on an imitated mask does not get into an edit", async () => {
  const { agent, reviewer, target } = await startCrmGate("sqlite");
  const memo = "[masked by hand #1]";
  const { id, digest } = await agent.submit({ ...PAYMENT, payload: { amount: 5, memo } });
  const edit = (payload) =>
    reviewer.post(`/requests/${id}/decision`, { decision: "approve", digest, payload: { ...payload, amount: 4 } });
  const revealed = (await reviewer.post(`/requests/${id}/reveal`)).body;
  expectProblem(await edit((await reviewer.read(id)).payload), 409, "reveal_required", "only for reading");
  expect((await edit(revealed.payload)).status).toBe(200);
  await agent.read(id, 30);
  expect(JSON.parse(target.received[0].body)).toEqual({ amount: 4, memo });
});
