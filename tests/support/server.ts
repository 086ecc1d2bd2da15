import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { HOUR } from "@/lib/model/time";
import { apiClient } from "./client";

export const PASSWORD = "correct horse battery";
export const BIN = fileURLToPath(new URL("../../dist/holdpoint.js", import.meta.url));

/** The environment without anything that would point a test at a real installation. */
export function cleanEnv() {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(HOLDPOINT_|PORT$|NODE_ENV$)/.test(name)),
  );
}

/** Throw-away data and the built command that works on it. */
export function createInstallation(extraEnv = {}, bin = BIN) {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  const env = { ...cleanEnv(), HOLDPOINT_DATA: join(folder, "data"), ...extraEnv };
  const children = new Set();

  /** Never throws: returns the exit code and both outputs. */
  const run = (args, { input = "", env: more = {} } = {}) =>
    new Promise((resolve) => {
      const options = { env: { ...env, ...more }, maxBuffer: 1 << 30 };
      const child = execFile(process.execPath, [bin, ...args], options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      // A command that fails at once does not read its input.
      child.stdin.on("error", () => {}).end(input);
    });
  const parsed = ({ code, stdout, stderr }) => {
    if (code !== 0) throw new Error(`The command failed with ${code}: ${stderr || stdout}`);
    return JSON.parse(stdout);
  };
  const cli = async (...args) => parsed(await run([...args, "--json"]));

  return {
    folder,
    env,
    run,
    cli,
    applyPolicy(text) {
      writeFileSync(join(folder, "policy.yaml"), text);
      return cli("policy", "apply", join(folder, "policy.yaml"), "--yes");
    },
    addPerson: async (email, role) =>
      parsed(await run(["user", "add", email, "--role", role, "--password-stdin", "--json"], { input: PASSWORD })),

    /** Starts one more `holdpoint serve`, and returns once it is ready. */
    async serve(more = {}, command = "serve") {
      const child = spawn(process.execPath, [bin, command, "--json"], {
        env: { PORT: "0", ...env, ...more },
        stdio: ["ignore", "pipe", "pipe"],
      });
      const exited = once(child, "close").then(([code]) => code);
      const kill = (signal = "SIGKILL") => {
        child.kill(signal);
        return exited;
      };
      children.add(kill);
      let log = "";
      child.stderr.on("data", (chunk) => {
        log += chunk;
      });
      const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited.then(() => [])]);
      const ready = line && JSON.parse(line);
      if (!ready?.url) throw new Error(`The server did not start: ${line ?? ""} ${log}`);
      return { ...ready, url: ready.listening ?? ready.url, pid: child.pid, log: () => log, kill, exited };
    },

    async remove() {
      await Promise.all([...children].map((kill) => kill()));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A process has the real clock, and at the turn of the hour an agent's run and a day's figures start anew. */
async function avoidTheHour() {
  const leftMs = HOUR - (Date.now() % HOUR);
  if (leftMs < 20_000) await sleep(leftMs);
}

/** The production build, serving throw-away data. `link` is the first-run link. */
export async function startServer({ policy = undefined, env = {} } = {}) {
  await avoidTheHour();
  const installation = createInstallation(env);
  if (policy) await installation.applyPolicy(policy);
  const node = await installation.serve();
  const api = (secret = undefined) => apiClient(node.url, secret);
  return {
    ...installation,
    ...node,
    api,
    /** An API client with the agent's `name` and `key`. */
    async addAgent(name) {
      const { key } = await installation.cli("agent", "add", name);
      return { name, key, ...api(key) };
    },
    /** An API client with the person's `email`, `password` and `token`. */
    async addUser(email, role) {
      await installation.addPerson(email, role);
      const { token } = await installation.cli("token", "add", email);
      return { email, password: PASSWORD, token, ...api(token) };
    },
    stop: installation.remove,
  };
}
