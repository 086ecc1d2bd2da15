import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { inspectInstallation } from "@/lib/operations/installation/inspect";
import { CLI } from "@/tests/support/gate";
import { startHttpTarget } from "@/tests/support/targets";
import { allow, CLIENTS, requestOf, startMcpGate, textOf } from "./support";

const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });
const said = (value) => ({ content: [{ type: "text", text: JSON.stringify(value, null, 2) }] });

/** A gate in front of the upstream `shop`, which lists `page(cursor)` and answers a call with its argument `result`. */
async function startShop(page, { connector = {}, send = (response, json) => response.end(json) } = {}) {
  const calls = [];
  const target = await startHttpTarget((_request, response, { body }) => {
    const { id, method, params } = JSON.parse(body || "{}");
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/call") calls.push(params);
    const result = {
      initialize: () => ({
        protocolVersion: "2025-11-25",
        capabilities: { tools: {} },
        serverInfo: { name: "shop", version: "1" },
      }),
      "tools/list": () => page(params?.cursor),
      "tools/call": () => params.arguments.result ?? said("done"),
    }[method]?.();
    const reply = result ? { result } : { error: { code: -32601, message: "Unknown" } };
    const json = JSON.stringify({ jsonrpc: "2.0", id, ...reply }).replace('"twice":1', "$&,$&");
    send(response.setHeader("content-type", "application/json"), json);
  });
  onTestFinished(target.close);
  const world = await startMcpGate({
    connectors: { shop: { type: "mcp", url: `${target.url}/mcp`, ...connector } },
    rules: allow("shop.*"),
  });
  return {
    ...world,
    calls,
    run: (name, payload = {}) => world.agent.submit({ action: `shop.${name}`, payload }, 8),
    names: async (kind) => (await (await world.client(kind)).listTools()).tools.map(({ name }) => name).slice(0, -1),
    findings: async () =>
      (await inspectInstallation(world.gate, CLI, { addressIsSet: false })).filter(({ check }) =>
        check.includes("shop"),
      ),
  };
}

describe("a list with odd tools", () => {
  const tools = [
    tool("sound"),
    tool("either", { inputSchema: { anyOf: [{ required: ["a"] }, { required: ["b"] }] } }),
    { name: "bare", description: null, annotations: { readOnlyHint: "yes" } },
    tool("open", { inputSchema: { type: "object", properties: { a: true }, required: null } }),
    tool("dangling", { outputSchema: { type: "object", properties: { a: { $ref: "#/$defs/Gone" } } } }),
    tool("listed", { inputSchema: { type: "array" } }),
    tool("repeats", { twice: 1 }),
    tool("task", { execution: { taskSupport: "required" } }),
    tool("größe"),
    tool("twin"),
    tool("TWIN"),
    null,
  ];

  test.each(CLIENTS)("case 46: gives the client %s every tool that is sound or can be repaired", async (kind) => {
    const shop = await startShop(() => ({ tools }));
    expect(await shop.names(kind)).toEqual(
      ["sound", "either", "bare", "open", "dangling"].map((name) => `shop__${name}`),
    );
    expect((await shop.run("sound")).status).toBe("completed");
    expect((await shop.run("either", { b: 1 })).status).toBe("completed");
    expect((await shop.run("either", { c: 1 })).cause.code).toBe("invalid_payload");
  });

  test("case 46: doctor names each tool that is left out, with the reason", async () => {
    const findings = await (await startShop(() => ({ tools }))).findings();
    expect(findings.filter(({ result }) => result === "warning").map(({ detail }) => detail)).toEqual([
      expect.stringMatching(/"listed" is left out: .*inputSchema/),
      expect.stringMatching(/"repeats" is left out: .*twice/),
      expect.stringMatching(/"task" is left out: .*task/),
      expect.stringMatching(/without a name is left out/),
      expect.stringMatching(/"größe" is left out: .*ASCII/),
      expect.stringMatching(/"twin" is left out: .*case/),
      expect.stringMatching(/"TWIN" is left out: .*case/),
    ]);
    expect(await (await startShop(() => ({ tools: [tool("sound")] }))).findings()).toMatchObject([{ result: "ok" }]);
  });

  test.each([
    [
      "is a cursor",
      (cursor) => (cursor === "" ? { tools: [tool("b")], nextCursor: null } : { tools: [tool("a")], nextCursor: "" }),
    ],
    ["means the start", () => ({ tools: [tool("a"), tool("b")], nextCursor: "" })],
    ["is refused", (cursor) => cursor === undefined && { tools: [tool("a"), tool("b")], nextCursor: "" }],
  ])('case 46: paging finds each tool once where "" %s', async (_meaning, page) => {
    expect(await (await startShop(page)).names()).toEqual(["shop__a", "shop__b"]);
  });
});

describe("an upstream's input schema", () => {
  test("case 58: is not read more strictly than the upstream may read it", async () => {
    const word = { type: "string", pattern: "^\\w+$" };
    const properties = {
      name: word,
      code: { pattern: "^[A-Z]+$" },
      either: { oneOf: [word, { type: "string", pattern: "^\\W+$" }] },
      unequal: { not: { pattern: "^(.)\\1$" } },
      counts: { patternProperties: { "^\\w+$": { type: "integer" } }, additionalProperties: false },
    };
    const shop = await startShop(() => ({ tools: [tool("greet", { inputSchema: { type: "object", properties } })] }));
    const payload = { name: "Müller", code: "AB", either: "Müller", unequal: "ab", counts: { größe: 1 } };
    expect((await shop.run("greet", payload)).status).toBe("completed");
    expect(shop.calls).toMatchObject([{ arguments: payload }]);
    for (const wrong of [{ name: "a b" }, { name: 5 }, { code: "Ä" }])
      expect((await shop.run("greet", wrong)).cause.code).toBe("invalid_payload");
  });
});

describe("a tool's result", () => {
  const page = () => ({ tools: [tool("post"), tool("read", { annotations: { readOnlyHint: true } })] });
  const refusal = { ok: false, error: "not_in_channel" };

  test("case 53: that reports an error without isError is not passed on as a success", async () => {
    const shop = await startShop(page);
    const client = await shop.client();
    for (const result of [said(refusal), { content: [], structuredContent: refusal }]) {
      const answer = await client.callTool({ name: "shop__post", arguments: { result } });
      expect(answer.isError).toBe(true);
      expect(requestOf(answer)).toMatchObject({ status: "outcome_unknown", cause: { code: "error_in_answer" } });
      expect(textOf(answer)).toMatch(/Do not report it as done.*not_in_channel/);
    }
    expect((await shop.run("post", { result: said({ ok: true }) })).status).toBe("completed");
    expect((await shop.run("read", { result: said(refusal) })).status).toBe("completed");
  });

  test("case 53: is judged by the connector's conditions, also for a tool that is not declared", async () => {
    const connector = { refusedWhen: "has(body.error)", retryWhen: "body == 'busy'" };
    const shop = await startShop(page, { connector });
    const answer = await (await shop.client()).callTool({ name: "shop__post", arguments: { result: said(refusal) } });
    expect([answer.isError, requestOf(answer).status]).toEqual([true, "failed"]);
    const { id } = await shop.agent.submit({
      action: "shop.post",
      payload: { result: { ...said("busy"), isError: true } },
    });
    await expect.poll(async () => (await shop.agent.read(id)).cause.code, { timeout: 10_000 }).toBe("retry");
  });

  test("case 49: is read in its declared charset and content encoding", async () => {
    const headers = { "content-type": "application/json; charset=ISO-8859-1", "content-encoding": "gzip" };
    const send = (response, json) => response.writeHead(200, headers).end(gzipSync(Buffer.from(json, "latin1")));
    const shop = await startShop(page, { send });
    expect((await shop.run("post", { result: said("Jörg") })).result).toEqual(said("Jörg"));
  });
});

describe("an address that is no MCP endpoint", () => {
  test.each([
    ["a redirect", (response) => response.writeHead(307, { location: "/mcp/" }).end(), "a redirect to /mcp/,"],
    [
      "a web page",
      (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in"),
      "not an MCP",
    ],
  ])("case 55: and answers with %s fails at once, and says so", async (_what, send, words) => {
    const shop = await startShop(() => ({ tools: [] }), { send });
    const request = await shop.run("post");
    expect(request).toMatchObject({ status: "failed", attempts: 1, cause: { code: "needs_person" } });
    expect(request.cause.detail).toContain(words);
    expect(request.cause.detail).not.toContain("may have run");
    expect(await shop.findings()).toMatchObject([{ result: "failed", detail: expect.stringContaining(words) }]);
  });
});
