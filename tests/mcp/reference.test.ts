import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "@/tests/support/ports.mjs";
import {
  allow,
  CLIENTS,
  connect,
  EVERYTHING,
  filesystem,
  requestOf,
  scratchFolder,
  startHttpEverything,
  startMcpGate,
  textOf,
} from "./support";

/** The 2026 revision names the answering server in each result. */
function withoutServerInfo({ _meta, ...result }) {
  const { "io.modelcontextprotocol/serverInfo": _server, ...meta } = _meta ?? {};
  return Object.keys(meta).length > 0 ? { ...result, _meta: meta } : result;
}

test.each(CLIENTS)(
  "server-filesystem: reads equal the direct ones, and a write waits for approval (%s)",
  async (kind) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "note.txt"), "Grüße\n10.50\n");
    const command = filesystem(folder);
    const [world, direct] = await Promise.all([
      startMcpGate({
        connectors: { files: { type: "mcp", command } },
        actions: { "files.read_text_file": { readOnly: true } },
        rules: allow("files.read_*", "files.list_*"),
      }),
      connect("1.x", { command }),
    ]);
    const client = await world.client(kind);
    await client.listTools();
    for (const [name, path] of [
      ["read_text_file", join(folder, "note.txt")],
      ["read_text_file", join(folder, "missing.txt")],
      ["list_directory", folder],
    ]) {
      const gated = await client.callTool({ name: `files__${name}`, arguments: { path } });
      expect(withoutServerInfo(gated)).toEqual(await direct.callTool({ name, arguments: { path } }));
    }

    const path = join(folder, "new.txt");
    const held = await client.callTool({ name: "files__write_file", arguments: { path, content: "approved" } });
    expect(requestOf(held).status).toBe("pending_approval");
    expect(existsSync(path)).toBe(false);
    const { call } = await world.approve(held);
    expect(readFileSync(path, "utf8")).toBe("approved");
    expect(call).toMatchObject({ type: "mcp", connector: "files", server: command.join(" "), tool: "write_file" });
    expect(JSON.parse(call.annotations)).toMatchObject({ destructiveHint: true });
    const status = await client.callTool({ name: "holdpoint_status", arguments: { id: requestOf(held).id } });
    expect(textOf(status)).toBe(`Successfully wrote to ${path}`);
  },
);

test.each(["stdio", "HTTP"])("case 33: server-everything's tools and results pass unchanged, over %s", async (way) => {
  const upstream =
    way === "HTTP" ? { url: (await startHttpEverything(await freePort())).url } : { command: EVERYTHING };
  const [world, direct] = await Promise.all([
    startMcpGate({ connectors: { all: { type: "mcp", ...upstream } }, rules: allow("all.*") }),
    connect("1.x", upstream),
  ]);
  const runnable = (await direct.listTools()).tools.filter(({ execution }) => execution?.taskSupport !== "required");
  expect(runnable.length).toBeGreaterThan(8);
  for (const kind of CLIENTS) {
    const client = await world.client(kind);
    const expected = runnable.map(({ name, execution, ...tool }) => ({
      ...tool,
      name: `all__${name}`,
      ...(!kind.includes("2026") && { execution }),
    }));
    expect((await client.listTools()).tools.slice(0, -1)).toEqual(expected);
    for (const [name, args] of Object.entries({
      "get-structured-content": { location: "Chicago" },
      "get-tiny-image": {},
      "get-annotated-message": { messageType: "error", includeImage: true },
      "get-resource-links": { count: 2 },
      "get-sum": { a: 1, b: 2.5 },
    })) {
      const gated = await client.callTool({ name: `all__${name}`, arguments: args });
      expect(withoutServerInfo(gated)).toEqual(await direct.callTool({ name, arguments: args }));
    }
  }
});

test("case 34: after an HTTP upstream has restarted, a held call gets a new session and runs in one attempt", async () => {
  const port = await freePort();
  const first = await startHttpEverything(port);
  const world = await startMcpGate({ connectors: { all: { type: "mcp", url: first.url } } });
  const held = await (await world.client()).callTool({ name: "all__echo", arguments: { message: "again" } });
  await first.stop();
  await startHttpEverything(port);
  expect(await world.approve(held)).toMatchObject({
    status: "completed",
    attempts: 1,
    result: { content: [{ text: "Echo: again" }] },
  });
});
