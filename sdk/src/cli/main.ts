#!/usr/bin/env node
import { parseArgs } from "node:util";

interface Command {
  run(args: string[]): Promise<void>;
}

/** The build gives each command a file of its own, so that none pays for loading another. */
const COMMANDS = new Map<string, () => Promise<Command>>([
  ["hook", () => import("./hook")],
  ["install", () => import("./install")],
  ["mcp", () => import("./mcp")],
  ["run", () => import("./run")],
]);

const USAGE = `Usage: holdpoint-agent COMMAND

  hook --host HOST [--deadline SECONDS]   gate a coding agent's tool call, read from standard input
    --credentials FILE                    read {url, key} from there, in place of the variables
  install --host HOST                     add that hook to the host's settings, and prove that it blocks
    --user, --local                       the user's settings, or Claude Code's local ones
    --deadline SECONDS                    how long a call waits for a person
    --check                               change nothing, and test the hook that is there
  mcp [--wait SECONDS]                    bridge standard input and output to Holdpoint's MCP endpoint
  run --job NAME -- COMMAND...            watch a cron command as a job's run; see run --help

HOST is claude-code, codex, cursor or gemini. HOLDPOINT_URL and HOLDPOINT_KEY say where the gate is and who asks.`;

/** Coding agents run the tool when their hook fails, unless it exits with this code and says why. */
const BLOCK = 2;

const [name = "", ...args] = process.argv.slice(2);
const load = COMMANDS.get(name);

function fail(error: unknown): never {
  const message = error instanceof Error ? error.message : String(error);
  process.stderr.write(name === "hook" ? `Not run: the Holdpoint hook failed. ${message}\n` : `${message}\n`);
  process.exit(name === "hook" ? BLOCK : 1);
}

// A hook that exits with 0 lets the tool run, and `run` has a help of its own.
const showsUsage =
  name !== "hook" &&
  name !== "run" &&
  parseArgs({ options: { help: { type: "boolean", short: "h" } }, strict: false }).values.help;

if (showsUsage) {
  console.log(USAGE);
} else if (load) {
  process.on("uncaughtException", fail);
  load()
    .then((command) => command.run(args))
    .catch(fail);
} else {
  console.error(name ? `There is no command ${JSON.stringify(name)}.\n\n${USAGE}` : USAGE);
  process.exitCode = BLOCK;
}
