import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { inspectInstallation } from "@/lib/operations/installation/inspect";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { compilePolicy } from "@/lib/policy/compile";
import { until } from "@/tests/api/support";
import { CLI } from "@/tests/support/gate";
import { freePort } from "@/tests/support/ports.mjs";
import { startHttpTarget } from "@/tests/support/targets";
import { allow, isRunning, mockUpstream, ROOT, startMcpGate, textOf } from "./support";

const SECRET = "sk-live-0123456789abcdef";

async function startShop({ connector = {}, mode = "plain", env = {}, ...policy } = {}) {
  const shop = mockUpstream(mode);
  const world = await startMcpGate(
    { connectors: { shop: { ...shop.connector, ...connector } }, rules: allow("shop.*"), ...policy },
    { env },
  );
  const run = (tool, payload = {}, more = {}) => world.agent.submit({ action: `shop.${tool}`, payload, ...more }, 30);
  return { ...world, shop, run };
}

async function startTarget(handler) {
  const target = await startHttpTarget(handler);
  onTestFinished(target.close);
  return target;
}

const endingOf = ({ status, cause, attempts }) => [status, cause.code, attempts];
const TWICE = { retry: { attempts: 2, firstDelay: "1ms" } };

test("a write's errors fall into the classes of any other connector, and none is sent twice", async () => {
  const { run, shop } = await startShop();
  expect(endingOf(await run("complain"))).toEqual(["failed", "needs_person", 1]);
  expect(endingOf(await run("refuse", { code: -32602 }))).toEqual(["failed", "needs_person", 1]);
  expect(endingOf(await run("refuse", { code: -32603 }))).toEqual(["outcome_unknown", "no_answer", 1]);
  expect(endingOf(await run("flood"))).toEqual(["outcome_unknown", "no_answer", 1]);
  expect(endingOf(await run("die"))).toEqual(["outcome_unknown", "no_answer", 1]);
  expect(endingOf(await run("say", { words: "back" }))).toEqual(["completed", "rule", 1]);
  expect(shop.calls()).toHaveLength(6);
});

test("a read's error is the agent's business, and a read without an answer is tried again", async () => {
  const read = { readOnly: true, ...TWICE };
  const { run } = await startShop({ actions: { "shop.complain": read, "shop.flood": read, "shop.die": read } });
  expect(await run("complain")).toMatchObject({
    status: "failed",
    cause: { code: "error" },
    result: { isError: true },
  });
  expect((await run("flood")).cause.detail).toContain("larger than 4 MiB");
  expect(endingOf(await run("die"))).toEqual(["failed", "retries_exhausted", 2]);
});

test("a call that times out after it was sent has an unknown outcome, and the upstream stays usable", async () => {
  const { run, shop } = await startShop({ connector: { timeout: "3s" } });
  expect(endingOf(await run("hang"))).toEqual(["outcome_unknown", "no_answer", 1]);
  expect((await run("say", { words: "still here" })).status).toBe("completed");
  expect(shop.pids()).toHaveLength(1);
});

test("an upstream that cannot be reached is retried, and one that needs mending goes to a person", async () => {
  const locked = await startTarget((_request, response) => response.writeHead(401).end());
  const world = await startMcpGate({
    connectors: {
      away: { type: "mcp", url: `http://127.0.0.1:${await freePort()}/mcp` },
      crashing: { type: "mcp", command: [process.execPath, "-e", "console.error('no such folder'); process.exit(1)"] },
      absent: { type: "mcp", command: [join(ROOT, "no-such-program")] },
      locked: { type: "mcp", url: locked.url },
      keyless: { type: "mcp", url: locked.url, headers: { Authorization: "Bearer ${secret.UNSET}" } },
    },
    actions: { "away.write": TWICE, "crashing.write": TWICE },
    rules: allow("*.write"),
  });
  for (const [name, code, detail] of [
    ["away", "retries_exhausted", "ECONNREFUSED"],
    ["crashing", "retries_exhausted", "It said: no such folder"],
    ["absent", "needs_person", "ENOENT"],
    ["locked", "needs_person", "401"],
    ["keyless", "needs_person", "HOLDPOINT_SECRET_UNSET"],
  ]) {
    const { status, cause } = await world.agent.submit({ action: `${name}.write`, payload: {} }, 30);
    expect([status, cause.code, cause.detail]).toEqual(["failed", code, expect.stringContaining(detail)]);
  }
});

test("over HTTP, a call is passing only when the upstream certainly did not take it", async () => {
  const target = await startTarget((request, response, { body }) => {
    const { id, method, params } = JSON.parse(body || "{}");
    const reply = (result) =>
      response
        .writeHead(200, { "content-type": "application/json" })
        .end(`{"jsonrpc":"2.0","id":${id},"result":${result}}`);
    if (method === "initialize")
      return reply(
        '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}',
      );
    if (method === "tools/list") return reply('{"tools":[{"name":"write","inputSchema":{"type":"object"}}]}');
    if (method !== "tools/call") return response.writeHead(id === undefined ? 202 : 400).end();
    const { how } = params.arguments;
    if (how === "reset") return request.socket.destroy();
    if (how === "silent") return response.writeHead(200, { "content-type": "text/event-stream" }).end();
    return how === "well"
      ? reply('{"content":[],"structuredContent":{"price":10.50}}')
      : response.writeHead(how, { location: "/" }).end();
  });
  const world = await startMcpGate(
    {
      connectors: {
        far: { type: "mcp", url: `${target.url}/mcp/`, headers: { Authorization: "Bearer ${secret.FAR}" } },
      },
      actions: { "far.write": TWICE },
      rules: allow("far.write"),
    },
    { env: { HOLDPOINT_SECRET_FAR: SECRET } },
  );
  const run = async (how) => endingOf(await world.agent.submit({ action: "far.write", payload: { how } }, 30));
  expect(await run(429)).toEqual(["failed", "retries_exhausted", 2]);
  expect(await run(403)).toEqual(["failed", "needs_person", 1]);
  for (const how of [500, 307, "reset", "silent"]) expect(await run(how)).toEqual(["outcome_unknown", "no_answer", 1]);
  const well = await world.agent.post("/requests?wait=30", '{"action":"far.write","payload":{"how":"well","n":1.10}}');
  expect(well.text).toContain('"structuredContent":{"price":10.50}');
  const calls = target.received.filter(({ body }) => body.includes("tools/call"));
  expect(calls).toHaveLength(8);
  expect(calls[7]).toMatchObject({
    url: "/mcp/",
    headers: { authorization: `Bearer ${SECRET}` },
    body: expect.stringContaining("1.10"),
  });
});

test("upstreams that speak only the 2026 revision work, over stdio and HTTP", async () => {
  const { createMcpHandler } = await import("@modelcontextprotocol/server");
  const { modernServer } = await import("./modern-upstream.mjs");
  const handler = createMcpHandler(modernServer, { legacy: "reject" });
  const target = await startTarget(async (_request, response, { headers, body }) => {
    const reply = await handler.fetch(new Request("http://upstream/", { method: "POST", headers, body }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const command = [process.execPath, join(import.meta.dirname, "modern-upstream.mjs"), "stdio"];
  const world = await startMcpGate({
    connectors: { near: { type: "mcp", command }, far: { type: "mcp", url: target.url } },
    rules: allow("*.cities"),
  });
  const [modern, old] = [await world.client(), await world.client("1.x")];
  await Promise.all([modern.listTools(), old.listTools()]);
  for (const name of ["near__cities", "far__cities"]) {
    expect((await modern.callTool({ name, arguments: { region: "eu" } })).structuredContent).toEqual(["eu"]);
    expect(await old.callTool({ name, arguments: { region: "us" } })).toEqual({
      content: [{ type: "text", text: "us" }],
      structuredContent: { result: ["us"] },
    });
  }
  expect(target.received.at(-1).headers["mcp-param-region"]).toBe("us");
});

test("case 34: a command that has died is started again for a held call, which runs once", async () => {
  const { agent, reviewer, shop } = await startShop({ rules: [] });
  const held = await agent.submit({ action: "shop.order", payload: { id: 1 } });
  process.kill(shop.pids()[0], "SIGKILL");
  // Until it is reaped, one of its threads may still hold its input open.
  await until(() => expect(() => process.kill(shop.pids()[0], 0)).toThrow("ESRCH"));
  await reviewer.approve(held);
  expect(endingOf(await agent.read(held.id, 30))).toEqual(["completed", "decision", 1]);
  expect([shop.pids().length, shop.calls().length]).toEqual([2, 1]);
});

test("case 34: beside a hung upstream the others are listed and called, and the list and doctor show it as down", async () => {
  const connectors = { shop: mockUpstream().connector, stuck: { ...mockUpstream("hung").connector, timeout: "4s" } };
  const world = await startMcpGate({ connectors, rules: allow("shop.say") }, { awaited: ["shop"] });
  const examined = inspectInstallation(world.gate, CLI, { addressIsSet: false });
  const client = await world.client("1.x");
  const { tools, _meta } = await client.listTools();
  expect(tools.map(({ name }) => name)).toContain("shop__say");
  expect(_meta["holdpoint/down"]).toEqual([{ connector: "stuck", detail: expect.stringContaining("answer") }]);
  expect(tools.at(-1).description).toContain('"stuck" is down');
  expect(textOf(await client.callTool({ name: "shop__say", arguments: { words: "hi" } }))).toBe("hi");
  expect((await examined).filter(({ check }) => check.startsWith("connector"))).toEqual([
    { check: "connector shop", result: "ok", detail: "shop offers 13 tools." },
    { check: "connector shop", result: "warning", detail: expect.stringContaining('"purge" is left out') },
    { check: "connector shop", result: "warning", detail: expect.stringContaining('"PURGE" is left out') },
    { check: "connector stuck", result: "failed", detail: expect.stringContaining("No answer came from stuck") },
  ]);
});

test("the tool that runs is the one that was judged, whatever the case of its name", async () => {
  const { agent, run, shop, client } = await startShop({
    rules: [...allow("shop.*"), { id: "no-orders", action: "shop.order", effect: "block" }],
  });
  expect((await run("ORDER", { id: 1 })).cause.rule).toBe("no-orders");
  expect((await run("purge")).cause.detail).toContain("which no rule can tell apart");
  expect((await (await client()).listTools()).tools.filter(({ name }) => /purge/i.test(name))).toEqual([]);
  const said = await agent.submit({ action: "SHOP.Say", payload: { words: "hi" } }, 30);
  expect([said.status, said.call.tool]).toEqual(["completed", "say"]);
  expect(shop.calls()).toEqual([expect.stringContaining('"name":"say"')]);
});

test("an approval outlives a new policy unless the server has changed, and annotations decide nothing", async () => {
  const { agent, reviewer, shop, run, applyPolicy: apply } = await startShop({ rules: [] });
  const [first, second] = [
    await agent.submit({ action: "shop.ORDER", payload: { id: 1 } }),
    await agent.submit({ action: "shop.order", payload: { id: 2 } }),
  ];
  expect(first.call.annotations).toBe('{"readOnlyHint":true}');
  await apply(JSON.stringify({ connectors: { shop: shop.connector }, rules: allow("shop.order") }));
  expect((await run("order", { id: 3 }, { dryRun: true })).status).toBe("simulated");
  await reviewer.approve(first);
  expect((await agent.read(first.id, 30)).status).toBe("completed");
  await apply(JSON.stringify({ connectors: { shop: mockUpstream().connector } }));
  const stale = await reviewer.post(`/requests/${second.id}/decision`, { decision: "approve", digest: second.digest });
  expect(stale.body.code).toBe("stale_digest");
});

test("a command gets its own variables and none of Holdpoint's, and an echoed secret is redacted", async () => {
  const { run } = await startShop({
    connector: { env: { SHOP_TOKEN: "${secret.SHOP}", REGION: "eu" } },
    env: { HOLDPOINT_SECRET_SHOP: SECRET, HOLDPOINT_SECRET_OTHER: "another-secret-value" },
  });
  const seen = JSON.parse((await run("environment")).result.content[0].text);
  expect(seen).toMatchObject({ SHOP_TOKEN: "[redacted]", REGION: "eu", PATH: process.env.PATH });
  expect(Object.keys(seen).filter((name) => /^(HOLDPOINT|VITEST|NODE)/.test(name))).toEqual([]);
});

test("an injection in a result taints the run, and resultSchema is held against the structured result", async () => {
  const { run, agent } = await startShop({
    actions: {
      "shop.order": { resultSchema: { required: ["price"] } },
      "shop.environment": { resultSchema: { type: "object" } },
    },
  });
  expect((await run("environment")).cause.code).toBe("invalid_result");
  expect((await run("order", { id: 1 })).status).toBe("completed");
  expect((await run("review")).flags).toEqual(["injection"]);
  const next = await agent.submit({ action: "shop.order", payload: { id: 2 } });
  expect(endingOf(next)).toEqual(["pending_approval", "injection", 0]);
});

test("commands end with the server or their connector, also when they resist, and so do their children", async () => {
  const { shop, stop, applyPolicy: apply, agent } = await startShop({ mode: "stubborn" });
  expect(shop.pids().map(isRunning)).toEqual([true, true]);
  const next = mockUpstream("stubborn");
  await apply(JSON.stringify({ connectors: { next: next.connector } }));
  await agent.submit({ action: "next.say", payload: {} });
  await until(() => expect(shop.pids().map(isRunning)).toEqual([false, false]));
  expect(next.pids().map(isRunning)).toEqual([true, true]);
  await stop();
  await until(() => expect(next.pids().map(isRunning)).toEqual([false, false]));
});

test("only the command line adds or changes a command; an admin may keep or remove one, and add a URL", async () => {
  const { gate, shop, addUser } = await startShop();
  const { actor } = await addUser("admin@example.com", "admin");
  const apply = (connectors) => applyPolicy(gate, actor, { text: JSON.stringify({ connectors }) });
  const { connector } = shop;
  for (const connectors of [
    { shop: connector, other: connector },
    { shop: { ...connector, command: [...connector.command, "more"] } },
    { shop: { ...connector, env: { REGION: "eu" } } },
  ]) {
    await expect(apply(connectors)).rejects.toMatchObject({ code: "forbidden" });
  }
  const far = { type: "mcp", url: `http://127.0.0.1:${await freePort()}` };
  expect((await apply({ shop: connector, far })).changed).toBe(true);
  expect((await apply({ far })).changed).toBe(true);
  await expect(apply({ shop: connector })).rejects.toThrow("holdpoint policy apply");
});

test("a credential typed into env reaches the command, and neither its result nor the audit log", async () => {
  const { run, reviewer } = await startShop({ connector: { env: { SHOP_API_KEY: SECRET } } });
  expect(JSON.parse((await run("environment")).result.content[0].text).SHOP_API_KEY).toBe("[redacted]");
  const exported = (await reviewer.get("/audit/export")).text;
  expect(exported).toContain("policy.applied");
  expect(exported).not.toContain(SECRET);
});

test("credentials typed into a command or URL are masked in the call", () => {
  const serverOf = (settings) =>
    compilePolicy(`connectors: {a: {type: mcp, ${settings}}}`).action("a.b").render(new Map()).server;
  expect(serverOf('command: [db, "postgres://app:hunter2@db/x", --api-key, abc, --token=def, "/my docs"]')).toBe(
    'db postgres://app:[redacted]@db/x --api-key [redacted] --token=[redacted] "/my docs"',
  );
  expect(serverOf('url: "https://example.com/mcp?api_key=abc&v=1"')).toBe(
    "https://example.com/mcp?api_key=[redacted]&v=1",
  );
});

test.each([
  ["connectors: {a: {type: mcp}}", "needs either a command or a url"],
  ["connectors: {a: {type: mcp, command: [x], url: 'https://example.com'}}", "needs either a command or a url"],
  ["connectors: {a: {type: mcp, command: x y}}", "must be a list of a program"],
  ["connectors: {a: {type: mcp, command: []}}", "must be a list of a program"],
  ["connectors: {a: {type: mcp, command: [x, '${secret.A}']}}", "put secrets under env"],
  ["connectors: {a: {type: mcp, command: [x], headers: {}}}", "headers: is not a known key"],
  ["connectors: {a: {type: mcp, command: [x], env: {A: '${HOME}'}}}", "malformed reference"],
  ["connectors: {a: {type: mcp, url: 'https://u:p@example.com'}}", "must not hold a user"],
  ["connectors: {a.b: {type: mcp, command: [x]}}", 'must have no "."'],
  ["connectors: {a: {type: mcp, command: [x]}, A: {type: mcp, command: [y]}}", "by more than case"],
  ["{connectors: {a: {type: mcp, command: [x]}}, actions: {b: {connector: a}}}", "must be named a.TOOL"],
  ["{connectors: {a: {type: mcp, command: [x]}}, actions: {a.b: {call: GET /}}}", "needs a connector of type http"],
])("the policy %s is refused", (text, cause) => {
  expect(() => compilePolicy(text)).toThrow(cause);
});
