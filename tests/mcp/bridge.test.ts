import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startHttpTarget } from "@/tests/support/targets";
import { allow, CLIENTS, callText, connect, mockUpstream, ROOT, requestOf, startMcpGate, textOf } from "./support";

const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
const outfile = join(folder, "holdpoint-agent.cjs");
const command = [process.execPath, outfile, "mcp", "--wait", "0"];

beforeAll(async () => {
  const entryPoints = [join(ROOT, "sdk/src/cli/main.ts")];
  await build({ entryPoints, outfile, bundle: true, platform: "node", external: ["./hook", "./install"] });
});
afterAll(() => rmSync(folder, { recursive: true }));

function pipe(env, input) {
  return new Promise((resolve) => {
    const child = execFile(command[0], command.slice(1), { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

async function startShop(...allowed) {
  const shop = mockUpstream();
  const world = await startMcpGate({ connectors: { shop: shop.connector }, rules: allow(...allowed) });
  return { ...world, shop, env: { HOLDPOINT_URL: world.url, HOLDPOINT_KEY: world.agent.key, HOLDPOINT_RUN: "desk" } };
}

test.each(CLIENTS)(
  "the bridge lists, calls and holds, and says that nothing ran once the gate is away (%s)",
  async (kind) => {
    const world = await startShop("shop.say");
    const client = await connect(kind, { command, env: world.env });
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("shop__order");
    expect(textOf(await client.callTool({ name: "shop__say", arguments: { words: "Grüße\u2028!" } }))).toBe(
      "Grüße\u2028!",
    );
    const order = { name: "shop__order", arguments: { id: 1 } };
    const held = await client.callTool(order);
    expect(requestOf(held).status).toBe("pending_approval");
    expect((await world.approve(held)).run).toBe("desk");
    expect((await client.callTool(order)).structuredContent.price).toBe(10.5);

    await world.stop();
    const away = await client.callTool(order);
    expect([away.isError, textOf(away)]).toEqual([
      true,
      expect.stringMatching(/^Not run\. Holdpoint at .* is unavailable/),
    ]);
    await expect(client.listTools()).rejects.toThrow("is unavailable");
    expect(world.shop.calls()).toHaveLength(2);
  },
);

test("case 13: the bridge keeps digits in both directions", async () => {
  const { env, shop } = await startShop("shop.order");
  const digits = '{"id":9007199254740993,"price":10.50}';
  expect((await pipe(env, `${callText("shop__order", digits)}\n`)).stdout).toContain(`"structuredContent":${digits}`);
  expect(shop.calls()).toEqual([expect.stringContaining(digits)]);
});

test("the bridge names a wrong key, a missing setting and a bad line, and never says not run unless it knows", async () => {
  const { env } = await startShop("shop.order");
  const call = `${callText("shop__order", '{"id":1}')}\n`;
  expect((await pipe({ ...env, HOLDPOINT_KEY: "hp_agent_wrong" }, call)).stdout).toContain(
    "Not run. Holdpoint answered 401",
  );
  expect(await pipe({}, call)).toMatchObject({ code: 1, stderr: expect.stringContaining("HOLDPOINT_URL") });
  expect((await pipe(env, "nonsense\n")).stdout).toContain("-32700");
  const broken = await startHttpTarget((request) => request.socket.destroy());
  const { stdout } = await pipe({ ...env, HOLDPOINT_URL: broken.url }, call);
  await broken.close();
  expect(stdout).toContain("may have received the call");
  expect(stdout).not.toContain("Not run");
});

test("the bridge asks a busy gate again, and says that nothing ran if it stays busy", async () => {
  const pauses = [0, undefined, 60];
  const busy = await startHttpTarget((_request, response) => {
    const pause = pauses.shift();
    if (pause === undefined) response.end('{"jsonrpc":"2.0","id":1,"result":{"content":[]}}');
    else response.writeHead(429, { "retry-after": pause }).end('{"detail":"Too many calls."}');
  });
  const call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}\n';
  const env = { HOLDPOINT_URL: busy.url, HOLDPOINT_KEY: "key" };
  const [first, second] = [await pipe(env, call), await pipe(env, call)];
  await busy.close();
  expect(first.stdout).toContain('"result":{"content":[]}');
  expect(second.stdout).toContain("Not run. Holdpoint answered 429: Too many calls.");
});
