import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inTurns, reportRatio } from "./measure";
import { startGate } from "./stage";

const ROUNDS = 45;

/** One allowed call through the built hook and the coding policy, in turns with a Node that does nothing. */
export async function hook(): Promise<void> {
  const server = await startGate(readFileSync("examples/coding-policy.yaml", "utf8"));
  const { key } = await server.addAgent("coder");
  const env = { HOME: server.folder, HOLDPOINT_URL: server.url, HOLDPOINT_KEY: key };
  const node = (args, input = undefined) =>
    new Promise((resolve, reject) => {
      execFile(process.execPath, args, { env }, (error) => (error ? reject(error) : resolve())).stdin.end(input);
    });
  const event = (n) =>
    JSON.stringify({
      hook_event_name: "PreToolUse",
      session_id: "bench",
      cwd: "/srv/shop",
      tool_name: "Bash",
      tool_use_id: `call-${n}`,
      tool_input: { command: `cd web && npm test -- cart-${n} 2>&1 | tail -20` },
    });
  const args = [join("sdk", "dist", "holdpoint-agent.cjs"), "hook", "--host", "claude-code"];
  const times = await inTurns(ROUNDS, [() => node(["-e", "0"]), (n) => node(args, event(n))]);
  reportRatio("An allowed hook call against node -e 0", times, 2);
}
