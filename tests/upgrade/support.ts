import { createPrivateKey } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { signIn } from "@/lib/operations/identity/sign-in";
import { readSettings } from "@/lib/server/settings";
import { found } from "@/tests/search/support";
import { envFor } from "@/tests/support/engines";
import { CLI, createClock, startNode } from "@/tests/support/gate";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const literal = (value) => (typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value));
const quoted = (columns) => columns.map((column) => `"${column}"`).join(", ");

/** The search index is the one table that each engine stores in its own way. */
const INSERT_TERMS = {
  sqlite: ([id, terms]) => `insert into search (rowid, terms) values (${id}, '${terms}')`,
  postgres: ([id, terms]) => `insert into search values (${id}, '${terms.replace(/\S+/g, "0_$&")}'::tsvector)`,
};

/**
 * What a release stored. Its file has a line with the secrets and the data folder's other files, then for each table a
 * line that names it and one for each row.
 */
function storedFormat(version, migrations) {
  const [secrets, ...lines] = read(`format-${migrations.length}.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const all = [];
  for (const line of lines) {
    if (Array.isArray(line)) all.at(-1).rows.push(line);
    else all.push({ ...line, rows: [] });
  }
  const tables = all.filter(({ table }) => table !== "search");

  function rowsOf(name) {
    const { columns, rows } = tables.find(({ table }) => table === name);
    return rows.map((row) => Object.fromEntries(columns.map((column, place) => [column, row[place]])));
  }

  const script = (engine) =>
    [
      "create table migrations (version integer primary key)",
      ...migrations.map(
        (name, place) =>
          `${read(`../../db/migrations/${engine}/${name}.sql`)}; insert into migrations values (${place + 1})`,
      ),
      ...tables.map(
        ({ table, columns, rows }) =>
          `insert into "${table}" (${quoted(columns)}) values ${rows.map((row) => `(${row.map(literal)})`)}`,
      ),
      ...(all.find(({ table }) => table === "search")?.rows.map(INSERT_TERMS[engine]) ?? []),
    ].join(";\n");

  /** Fills an empty database, without any of today's code. `more` is SQL to run after that. */
  async function load(location, more = "") {
    if ("file" in location)
      return void new Database(location.file)
        .exec(`pragma secure_delete = on; begin; ${script("sqlite")}; ${more}; commit`)
        .close();
    const client = new pg.Client(location.url);
    await client.connect();
    await client.query(`${script("postgres")}; ${more}`).finally(() => client.end());
  }

  /** Each status's oldest request. */
  const requests = Object.fromEntries(
    rowsOf("requests")
      .map((row) => [row.status, row])
      .reverse(),
  );
  return { version, secrets, tables, rowsOf, load, requests, state: rowsOf("state")[0] };
}

export const FORMAT_1 = storedFormat("0.1.0", ["0000_initial"]);
export const FORMAT_2 = storedFormat("0.2.0", ["0000_initial", "0001_teams"]);

export async function emptyDatabase(engine) {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const env = { HOLDPOINT_DATA: folder, ...(await envFor(engine)) };
  return { folder, env, location: readSettings(env).location };
}

/** The database and the data folder, as the release left them. Returns the variables that name them. */
export async function oldInstallation(format, engine, moreSql = "") {
  const { folder, env, location } = await emptyDatabase(engine);
  await format.load(location, moreSql);
  const { files = {}, checkpointKey } = format.secrets;
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  if (checkpointKey) {
    const pem = createPrivateKey({ key: checkpointKey, format: "jwk" }).export({ type: "pkcs8", format: "pem" });
    writeFileSync(join(folder, "checkpoint.key"), pem);
  }
  return env;
}

/** Serves it at the moment when the release stopped, and checks what must hold however it came there. */
export async function serveOld({ secrets, state, requests }, env) {
  const clock = createClock();
  clock.advance(state.at - clock.now());
  const node = await startNode(env, clock);
  const [agent, admin] = [node.api(secrets.key), node.api(secrets.token)];
  expect(await verifyAudit(node.gate, CLI)).toMatchObject({ ok: true, absent: 0 });
  const { email, password } = secrets;
  expect(await signIn(node.gate, { email, password })).toHaveProperty("session");
  expect((await agent.get(`/requests/${requests.pending_approval.id}`)).text).toContain('"build":9007199254740993');
  expect(await found(admin, "jane@example.com")).toContain(requests.pending_approval.id);
  expect(await found(admin, "ord-4821")).toContain(requests.completed.id);
  expect((await agent.get("/runs/monday")).body).toMatchObject({ output: { report: "All quiet" }, tainted: true });
  for (const path of ["/requests", "/jobs", "/usage"]) expect((await admin.get(path)).status, path).toBe(200);
  return { ...node, agent, admin };
}
