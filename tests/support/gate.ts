import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished } from "vitest";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { addAgent } from "@/lib/operations/identity/add-agent";
import { addToken } from "@/lib/operations/identity/add-token";
import { addUser } from "@/lib/operations/identity/add-user";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { createLog } from "@/lib/server/log";
import { serve } from "@/lib/server/serve";
import { readSettings } from "@/lib/server/settings";
import { apiClient } from "./client";
import { envFor } from "./engines";
import { query } from "./postgres.mjs";

export const CLI = { kind: "cli" };

/** Far from the turn of an hour or a day, at which runs and limits start anew, and after any real clock's time. */
const START = Date.parse("2098-06-10T12:10:00Z");

/** It starts at the same time in every test, runs at the real pace, and can skip ahead. */
export function createClock() {
  let skipped = START - Date.now();
  return {
    now: () => Date.now() + skipped,
    advance(ms) {
      skipped += ms;
    },
  };
}

/** One more server in this process, with the API and the workers but no pages. It stops when the test ends. */
export async function startNode(env, clock, options = {}) {
  const faults = [];
  const running = await serve({
    settings: readSettings({ ...env, PORT: "0" }),
    log: { ...createLog("silent"), fault: (error) => faults.push(error) },
    openPages: async () => async (_request, response) => void response.writeHead(404).end(),
    now: clock.now,
    ...options,
  });
  let stopped = null;
  const stop = () => {
    stopped ??= running.stop();
    return stopped;
  };
  onTestFinished(stop);
  return { ...running, stop, faults, api: (secret = undefined) => apiClient(running.url, secret) };
}

/**
 * A gate from the sources, on a new database, with one `agent` and one `reviewer`. Call it inside a test: when that
 * ends, it checks that the server reported no fault of its own.
 */
export async function startGate(engine, { policy = undefined, env: extraEnv = {}, options = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const env = { HOLDPOINT_DATA: folder, ...(await envFor(engine)), ...extraEnv };
  const clock = createClock();
  const node = await startNode(env, clock, options);
  const { gate, api } = node;
  onTestFinished(() => expect(node.faults.filter((error) => error.code !== "unavailable")).toEqual([]));

  const tools = {
    applyPolicy: (text) => applyPolicy(gate, CLI, { text, erase: true }),
    async addAgent(name, options = {}) {
      const { key } = await addAgent(gate, CLI, { name, ...options });
      return { name, key, ...api(key) };
    },
    async addUser(email, role) {
      await addUser(gate, CLI, { email, role });
      const { token } = await addToken(gate, CLI, { email });
      return { email, token, actor: { kind: "user", email, role }, ...api(token) };
    },
    verify: () => verifyAudit(gate, CLI),
    /** Goes around the product, to look at the tables or to damage them. Returns the rows, if there are any. */
    async sql(text) {
      if (engine === "postgres") return (await query(env.HOLDPOINT_DATABASE_URL, text)).rows;
      const database = new Database(join(folder, "holdpoint.db"));
      try {
        return /^\s*select/i.test(text) ? database.prepare(text).all() : void database.exec(text);
      } finally {
        database.close();
      }
    },
  };
  if (policy) await tools.applyPolicy(policy);
  const agent = await tools.addAgent("support");
  const reviewer = await tools.addUser("reviewer@example.com", "reviewer");
  /** The types of a request's audit entries, oldest first. */
  const history = async (id) =>
    (await reviewer.get(`/audit?request=${id}`)).body.items.map((entry) => entry.type).reverse();
  return { ...node, ...tools, env, folder, clock, agent, reviewer, history };
}
