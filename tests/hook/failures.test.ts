import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createMachine, createWorld, expectBlock, HOST_NAMES, startImpostor } from "./support";

const CLAUDE = "claude-code";
const IMPOSTORS = {
  "is stopped": undefined,
  "returns 500": (_request, response) => response.writeHead(500).end("{}"),
  "returns HTML": (_request, response) => response.end("<html>Sign in</html>"),
  "returns other JSON": (_request, response) => response.end('{"claimed": true, "status": "executing"}'),
  "never answers": () => {},
};

async function machineBefore(answer) {
  const impostor = await startImpostor(answer);
  if (!answer) impostor.stop();
  return { ...createMachine({ HOLDPOINT_URL: impostor.url, HOLDPOINT_KEY: "key" }), impostor };
}

describe.each(Object.entries(IMPOSTORS))("with a gate that %s", (_name, answer) => {
  test("case 4: every host gets an explicit block that says the gate is unavailable", async () => {
    const { hook, before } = await machineBefore(answer);
    const block = async (host) =>
      expectBlock(host, await hook(host, before(host, "ls"), { deadline: 3 }), /^Not run: .* is unavailable/);
    await Promise.all(HOST_NAMES.map(block));
  });

  test("an event after the tool does not disturb the host", async () => {
    const { hook, after } = await machineBefore(answer);
    expect(await hook("gemini", after("gemini", "ls", {}), { deadline: 1 })).toMatchObject({ code: 0, stdout: "{}" });
  });
});

test("a gate that is busy for longer than one that is down would be waited for is asked again", async () => {
  let asked = 0;
  const { hook, before } = await machineBefore((_request, response) => {
    const problem = { type: "urn:holdpoint:problem:forbidden", code: "forbidden", detail: "The second answer." };
    if (++asked === 1) response.writeHead(429, { "retry-after": 4 }).end();
    else response.writeHead(403).end(JSON.stringify(problem));
  });
  expectBlock(CLAUDE, await hook(CLAUDE, before(CLAUDE, "ls")), /The second answer/);
});

test.each([
  ["nothing", "", "not a JSON object"],
  ["cut-off JSON", '{"tool_name": "Bash", "tool_input": {"comm', "not a JSON object"],
  ["a list for the event's name", '{"hook_event_name": ["PostToolUse"]}', "hook_event_name is not text"],
  ["a list", "[]", "not a JSON object"],
  ["bytes that are not UTF-8", Buffer.from([0x7b, 0xff, 0x7d]), "not valid"],
  ["no tool", { hook_event_name: "PreToolUse", tool_input: {} }, "no tool_name"],
  ["no input", { hook_event_name: "PreToolUse", tool_name: "Bash" }, "tool_input is not an object"],
  ["unreadable input", { tool_name: "Bash", tool_input: '{"command": "l' }, "tool_input is not an object"],
  ["a key twice", '{"tool_name": "Bash", "tool_input": {"command": "ls", "command": "pwd"}}', "occurs twice"],
  ["another host's event", { hook_event_name: "BeforeTool", tool_name: "Bash", tool_input: {} }, "not a tool event"],
  ["too much", { tool_name: "Write", tool_input: { content: "a".repeat(5_000_000) } }, "larger than 4 MiB"],
  ["no end", undefined, "did not end"],
])("input with %s blocks", async (_name, input, reason) => {
  const { hook, requests } = await createWorld();
  expectBlock(CLAUDE, await hook(CLAUDE, input, { deadline: input === undefined ? 1 : 30 }), reason);
  expect(await requests()).toEqual([]);
});

test.each([
  [[], {}, "--host must be"],
  [["--host", "constructor"], {}, "--host must be"],
  [["--host", CLAUDE, "--deadline", "soon"], {}, "--deadline must be"],
  [["--host", CLAUDE, "--dedline", "5"], {}, "--dedline"],
  [["--host", CLAUDE, "--credentials", "missing.json"], {}, "missing or damaged"],
  [["--host", CLAUDE], { HOLDPOINT_URL: "" }, "Set HOLDPOINT_URL"],
  [["--host", CLAUDE], { HOLDPOINT_KEY: "" }, "Set HOLDPOINT_KEY"],
  [["--host", CLAUDE], { HOLDPOINT_KEY: "wrong" }, /key/],
])("the options %j with %j block a call and leave a result alone", async (args, env, reason) => {
  const { command, before, after } = await createWorld();
  expectBlock(CLAUDE, await command(["hook", ...args], { input: before(CLAUDE, "ls"), env }), reason);
  expect(await command(["hook", ...args], { input: after(CLAUDE, "ls", {}), env })).toMatchObject({ code: 0 });
});

test("--after forgives unreadable input, and is no way around the gate", async () => {
  const { command, before } = await machineBefore(IMPOSTORS["returns 500"]);
  const args = ["hook", "--host", CLAUDE, "--after"];
  expect(await command(args, { input: "{" })).toMatchObject({ code: 0, stdout: "{}" });
  expectBlock(CLAUDE, await command(args, { input: before(CLAUDE, "ls") }), "unavailable");
});

test("a home folder that cannot be written blocks before anything is claimed", async () => {
  const { hook, before, home, requests } = await createWorld();
  writeFileSync(join(home, ".holdpoint"), "");
  expectBlock(CLAUDE, await hook(CLAUDE, before(CLAUDE, "ls")), ".holdpoint");
  expect(await requests()).toEqual([]);
});

test.each([
  ["SIGINT", "stopped by SIGINT"],
  ["SIGHUP", "stopped by SIGHUP"],
  ["SIGUSR2", "A fault from nowhere"],
])("%s blocks, also when it raises an uncaught error", async (signal, reason) => {
  const { hook, before, impostor, folder } = await machineBefore(IMPOSTORS["never answers"]);
  writeFileSync(
    join(folder, "fault.cjs"),
    'process.on("SIGUSR2", () => { throw new Error("A fault from nowhere"); });',
  );
  const waiting = hook("cursor", before("cursor", "ls"), { env: { NODE_OPTIONS: `--require ${folder}/fault.cjs` } });
  await once(impostor.server, "request");
  waiting.child.kill(signal);
  expectBlock("cursor", await waiting, reason);
});
