import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import pg from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { readMigrations } from "@/db/migrate";
import { readSettings } from "@/lib/server/settings";
import { ENGINES } from "../support/engines";
import { query } from "../support/postgres.mjs";
import { FORMAT_2 } from "../upgrade/support";
import { emptyInstallation } from "./installation";

const LATEST = readMigrations("sqlite").length;

async function select(location, text) {
  if ("url" in location) return (await query(location.url, text)).rows;
  const database = new Database(location.file);
  try {
    return database.prepare(text).all();
  } finally {
    database.close();
  }
}

const formatOf = async (location) => (await select(location, "select version from migrations")).length;

async function oldInstallation(engine) {
  const installation = await emptyInstallation(engine);
  const { location } = readSettings(installation.env);
  mkdirSync(installation.env.HOLDPOINT_DATA);
  await FORMAT_2.load(location);
  return { ...installation, location };
}

/** Holds the database just as a released server does, which leaves no mark but its connections. */
async function connectAsOldServer(location) {
  if ("file" in location) {
    const database = new Database(location.file);
    database.exec("pragma journal_mode = wal; select * from state");
    onTestFinished(() => void database.close());
    return () => database.close();
  }
  const client = new pg.Client({ connectionString: location.url, fallback_application_name: "holdpoint" });
  await client.connect();
  await client.query("listen holdpoint");
  onTestFinished(() => client.end());
  return () => client.end();
}

describe.each(ENGINES)("opening a database on %s", (engine) => {
  it("F19: only serve and the set-up commands create one", async () => {
    const { run, cli, env, folder } = await emptyInstallation(engine);
    const file = join(folder, "backup.db");
    for (const args of [["pause"], ["backup", file], ["audit", "verify"], ["agent", "revoke", "support"]]) {
      expect(await run(args), args[0]).toEqual({
        code: 1,
        stdout: "",
        stderr: expect.stringMatching(/no Holdpoint installation in .*HOLDPOINT_DATABASE_URL/),
      });
    }
    expect([existsSync(env.HOLDPOINT_DATA), existsSync(file)]).toEqual([false, false]);
    if (engine === "postgres")
      expect(await select(readSettings(env).location, "select from pg_stat_user_tables")).toEqual([]);
    await cli("agent", "add", "support");
    expect(await cli("pause")).toMatchObject({ paused: true });
  });

  it("F19: a pause says whether a server is running on the database, also after that was killed", async () => {
    const { run, cli, serve } = await emptyInstallation(engine);
    const node = await serve();
    expect(await cli("pause")).toEqual({ paused: true, serverRunning: true });
    expect((await run(["pause"])).stdout).toContain("A server is running on ");
    await node.kill();
    expect(await cli("pause")).toEqual({ paused: true, serverRunning: false });
    expect((await run(["pause"])).stdout).toMatch(/No server is running on .*NOT paused/);
  });

  it("F34: neither a command nor a new server migrates beneath an older server, and both do once it has stopped", async () => {
    const { run, cli, serve, location } = await oldInstallation(engine);
    const stop = await connectAsOldServer(location);
    const [refused] = await Promise.all([run(["agent", "list"]), expect(serve()).rejects.toThrow("Stop every server")]);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("Stop every server") });
    expect(await formatOf(location)).toBe(2);
    await stop();
    await Promise.all([cli("agent", "list"), serve(), serve()]);
    expect(await formatOf(location)).toBe(LATEST);
  });

  it("F34: a backup beside an older server keeps that version's format, changes nothing, and can be restored", async () => {
    const { cli, folder, location } = await oldInstallation(engine);
    const stop = await connectAsOldServer(location);
    const file = join(folder, "backup.db");
    const entries = FORMAT_2.rowsOf("audit").length;
    expect(await cli("backup", file)).toMatchObject({ entries, warning: expect.stringContaining("older Holdpoint") });
    await stop();
    expect([await formatOf(location), await formatOf({ file })]).toEqual([2, 2]);
    expect(await select(location, "select seq from audit")).toHaveLength(entries);
    expect(await select({ file }, "select * from requests order by seq")).toEqual(FORMAT_2.rowsOf("requests"));
    const restored = await emptyInstallation(engine);
    expect(await restored.cli("restore", file)).toMatchObject({ paused: true });
    expect(await restored.cli("audit", "verify")).toMatchObject({ ok: true, absent: 0 });
  });
});
