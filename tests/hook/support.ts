import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { countWaiters } from "../api/support";
import { startGate } from "../support/gate";

export const DIST = fileURLToPath(new URL("../../sdk/dist", import.meta.url));
const POLICY = readFileSync(new URL("../../examples/coding-policy.yaml", import.meta.url), "utf8");

/** Each host's events, as its documentation describes them. */
export const HOSTS = {
  "claude-code": { shell: "Bash", before: "PreToolUse", after: "PostToolUse", pass: {} },
  codex: { shell: "Bash", before: "PreToolUse", after: "PostToolUse", pass: {} },
  cursor: { shell: "Shell", before: "preToolUse", after: "postToolUse", pass: { permission: "allow" } },
  gemini: { shell: "run_shell_command", before: "BeforeTool", after: "AfterTool", pass: {} },
};
export const HOST_NAMES = Object.keys(HOSTS);

/** A home folder and a project of their own, and an environment that names no other. */
export function createMachine(settings = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-hook-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const [home, project] = [join(folder, "it's my home"), join(folder, "shop")];
  for (const each of [home, project]) mkdirSync(each);

  /** Without `input`, standard input stays open. */
  const start = (program, args, { input = undefined, env = {}, shell = false } = {}) => {
    const child = spawn(program, args, {
      cwd: project,
      shell,
      env: { HOME: home, USERPROFILE: home, ...settings, ...env },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdin.on("error", () => {});
    if (input !== undefined)
      child.stdin.end(typeof input === "string" || input instanceof Buffer ? input : JSON.stringify(input));
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    return Object.assign(
      ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })),
      { child },
    );
  };
  const command = (args, options = {}) =>
    start(process.execPath, [join(options.dist ?? DIST, "holdpoint-agent.cjs"), ...args], options);

  const before = (host, shellCommand, more = {}) => ({
    hook_event_name: HOSTS[host].before,
    ...(host === "cursor"
      ? { conversation_id: "session-1", cursor_version: "3.0.0", workspace_roots: [project], cwd: "" }
      : { session_id: "session-1", cwd: project }),
    tool_name: HOSTS[host].shell,
    tool_input: { command: shellCommand },
    tool_use_id: host === "gemini" ? undefined : "call-1",
    ...more,
  });
  const after = (host, shellCommand, result, more = {}) =>
    before(host, shellCommand, {
      hook_event_name: HOSTS[host].after,
      ...(host === "cursor" ? { tool_output: JSON.stringify(result) } : { tool_response: result }),
      ...more,
    });
  const hook = (host, input, { deadline = 30, ...options } = {}) =>
    command(["hook", "--host", host, "--deadline", String(deadline)], { input, ...options });
  const calls = join(home, ".holdpoint", "calls");
  return { folder, home, project, calls, kept: () => readdirSync(calls), start, command, before, after, hook };
}

/** A machine whose hook asks a real gate, under the coding policy. */
export async function createWorld() {
  const gate = await startGate("sqlite", { policy: POLICY });
  const machine = createMachine({ HOLDPOINT_URL: gate.url, HOLDPOINT_KEY: gate.agent.key });
  const requests = async (query = "") => (await gate.reviewer.get(`/requests${query}`)).body.items.reverse();
  const held = async () => {
    await expect.poll(() => requests("?status=pending_approval"), { timeout: 30_000 }).not.toEqual([]);
    return (await requests("?status=pending_approval"))[0];
  };
  const waiters = countWaiters(gate);
  /** Stops a hook once it waits for a person, and gives its answer. A short deadline might pass before it has asked. */
  const cutShort = async (asked) => {
    await waiters(1);
    asked.child.kill("SIGTERM");
    return asked;
  };
  return { ...machine, gate, reviewer: gate.reviewer, requests, held, cutShort };
}

/** Something that is not Holdpoint, on a port of this test's own. */
export async function startImpostor(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url, server, stop };
}

export function expectPass(host, { code, stdout, stderr }) {
  expect({ code, stderr, answer: JSON.parse(stdout || "null") }).toEqual({
    code: 0,
    stderr: "",
    answer: HOSTS[host].pass,
  });
}

/** Exit code 2 with a reason blocks in every host, unless JSON on standard output says otherwise. */
export function expectBlock(host, { code, stdout, stderr }, reason) {
  expect(stderr).toMatch(reason);
  expect(code).toBe(2);
  if (host === "cursor") expect(JSON.parse(stdout)).toMatchObject({ permission: "deny", agent_message: stderr.trim() });
  else expect(stdout).toBe("");
}
