import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, it, vi } from "vitest";
import { createLog } from "@/lib/server/log";
import { guardAgainstRollback } from "@/lib/server/rollback-guard";
import { eventually, openBareGate, withoutWorkers } from "../execution/world";
import { ENGINES, envFor, hasPostgres } from "../support/engines";
import { startGate } from "../support/gate";
import { query } from "../support/postgres.mjs";
import { setUpInstallation } from "./installation";

/** Copies the database without Holdpoint's help. Returns the way to put that copy back. */
function copyDatabase({ env, folder }) {
  const url = env.HOLDPOINT_DATABASE_URL;
  if (url) {
    const dump = execFileSync("pg_dump", [url]);
    const input = `drop schema public cascade; create schema public; ${dump}`;
    return () => execFileSync("psql", ["-Xq1", "-v", "ON_ERROR_STOP=1", "-f", "-", url], { input, stdio: "pipe" });
  }
  const [file, copy] = [join(env.HOLDPOINT_DATA, "holdpoint.db"), join(folder, "copy.db")];
  new Database(file).exec(`vacuum into '${copy}'`).close();
  return (to = file) => {
    for (const suffix of ["-wal", "-shm"]) rmSync(to + suffix, { force: true });
    copyFileSync(copy, to);
  };
}

const logEndFiles = (folder) =>
  readdirSync(folder)
    .filter((name) => /^log-end-\w+\.json$/.test(name))
    .map((name) => join(folder, name));

/** A payment that is approved but has not run in the copy, and has run in the installation. */
async function paidAfterCopy(engine) {
  const installation = await setUpInstallation(engine);
  const { cli, env, start, target } = installation;
  const node = await start();
  const request = await node.agent.submit({ action: "held.pay", payload: {} });
  await cli("pause");
  await node.reviewer.approve(request);
  await node.kill("SIGTERM");
  await cli("resume");
  const putBack = copyDatabase(installation);
  const running = await start();
  expect((await running.agent.read(request.id, 30)).status).toBe("completed");
  const recorded = async (folder = env.HOLDPOINT_DATA) => {
    const [{ hash }] = (await running.reviewer.get("/audit")).body.items;
    await eventually(() => expect(readFileSync(logEndFiles(folder)[0], "utf8")).toContain(hash));
  };
  await recorded();

  const restores = async ({ reviewer }) =>
    (await reviewer.get("/audit?limit=100")).body.items.filter(({ type }) => type === "backup.restored");
  async function expectRestored(node) {
    await eventually(async () => expect((await node.agent.read(request.id)).status).toBe("outcome_unknown"));
    expect(await node.agent.submit({ action: "pay", payload: {} })).toMatchObject({ cause: { code: "paused" } });
    await cli("resume");
    expect((await node.agent.submit({ action: "marker", payload: {} }, 30)).status).toBe("completed");
    expect(target.calls()).toHaveLength(1);
    expect(await restores(node)).toMatchObject([{ data: { openRequests: 1 } }]);
  }
  return { ...installation, running, putBack, recorded, restores, expectRestored };
}

describe.each(ENGINES)("an older copy of the database on %s", (engine) => {
  it("F29: starts as after a restore, and runs no approved call again", async () => {
    const { running, putBack, start, run, cli, restores, expectRestored } = await paidAfterCopy(engine);
    await running.kill();
    putBack();
    expect(await run(["audit", "verify"])).toMatchObject({ code: 1, stdout: expect.stringContaining("mark-restored") });
    const node = await start();
    expect(node.log()).toContain("The database is an older copy");
    await expectRestored(node);
    await node.kill();
    expect(await restores(await start())).toMatchObject([{ data: { lostSeq: expect.any(Number) } }]);
    expect(await cli("audit", "verify")).toMatchObject({ ok: true });
  });

  it("F29: is noticed although commands have made its log longer, and still contradicts its checkpoint", async () => {
    const { running, putBack, start, run, cli, expectRestored } = await paidAfterCopy(engine);
    await cli("audit", "checkpoint");
    await running.kill("SIGTERM");
    putBack();
    for (const name of ["one", "two", "three", "four"]) await cli("agent", "add", name);
    await expectRestored(await start());
    expect(await run(["audit", "verify"])).toMatchObject({ code: 1, stdout: expect.stringContaining("was signed") });
    await cli("audit", "checkpoint", "--accept-log");
    expect(await cli("audit", "verify")).toMatchObject({ ok: true });
  });

  it("F29: is marked as restored by the command, where the data folder is as old as the copy", async () => {
    const { running, putBack, start, cli, env, expectRestored } = await paidAfterCopy(engine);
    await cli("audit", "checkpoint");
    await running.kill();
    putBack();
    for (const file of logEndFiles(env.HOLDPOINT_DATA)) rmSync(file);
    expect(await cli("mark-restored")).toMatchObject({ paused: true, attention: 1 });
    await expectRestored(await start());
    expect(await cli("audit", "verify")).toMatchObject({ ok: true });
  });

  it("F29: is not suspected after a crash, a command, a second node or a damaged record", async () => {
    const { start, cli, env } = await setUpInstallation(engine);
    const [first, second] = await Promise.all([start(), start()]);
    const held = await first.agent.submit({ action: "held.pay", payload: {} });
    await Promise.all([first, second].map(({ agent }, n) => agent.submit({ action: "pay", payload: { n } }, 30)));
    await Promise.all([first.kill(), second.kill()]);
    await cli("agent", "add", "billing");
    await (await start()).kill();
    for (const file of logEndFiles(env.HOLDPOINT_DATA)) writeFileSync(file, '{"seq":9');
    const { reviewer } = await start();
    await reviewer.approve(held);
    expect((await reviewer.read(held.id, 30)).status).toBe("completed");
  });
});

it.each(ENGINES)("F29: a node on %s records what another commits without taking the write lock", async (engine) => {
  withoutWorkers();
  const { gate: other, agent, env, folder } = await startGate(engine);
  const gate = await openBareGate(env);
  const saveLogEnd = await guardAgainstRollback(gate, folder, createLog("silent").logger);
  const transactions = vi.fn();
  gate.store.onCommit(transactions);
  await agent.submit({ action: "pay", payload: {} });
  await saveLogEnd();
  expect(readFileSync(logEndFiles(folder)[0], "utf8")).toContain((await other.store.read.state()).hash);
  expect(transactions).not.toHaveBeenCalled();
});

it("F29: on SQLite, a copy that lacks only a command's entry is noticed too", async () => {
  const installation = await setUpInstallation("sqlite");
  await (await installation.start()).kill("SIGTERM");
  const putBack = copyDatabase(installation);
  await installation.cli("agent", "revoke", "support");
  putBack();
  const { agent } = await installation.start();
  expect(await agent.submit({ action: "pay", payload: {} })).toMatchObject({ cause: { code: "paused" } });
});

it("F29: on SQLite, another installation's file starts as a restore, and a new database does not", async () => {
  const { running, putBack, start, target } = await paidAfterCopy("sqlite");
  await running.kill();
  const other = await setUpInstallation("sqlite");
  await (await other.start()).kill("SIGTERM");
  const { HOLDPOINT_DATA } = other.env;
  const file = join(HOLDPOINT_DATA, "holdpoint.db");
  putBack(file);
  const node = await start({ HOLDPOINT_DATA });
  expect((await node.agent.get("/requests")).body.items).toMatchObject([{ status: "outcome_unknown" }]);
  expect(target.calls()).toHaveLength(1);
  await node.kill("SIGTERM");
  rmSync(file);
  await other.cli("agent", "add", "support");
  await other.start();
  expect(await other.cli("audit", "verify")).toMatchObject({ ok: true, entries: 1 });
});

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  it("F29: running nodes notice an older copy once between them, and a node that returns later raises no alarm", async () => {
    const { running, putBack, start, folder, env, recorded, expectRestored, restores } =
      await paidAfterCopy("postgres");
    const folders = ["second", "third"].map((name) => ({ HOLDPOINT_DATA: join(folder, name) }));
    const [second, third] = await Promise.all(folders.map(start));
    await recorded(folders[1].HOLDPOINT_DATA);
    await third.kill();
    // As in a switch to a replica that lagged: the nodes lose their connections, and find an older database.
    for (const { pid } of [running, second]) process.kill(pid, "SIGSTOP");
    await query(
      env.HOLDPOINT_DATABASE_URL,
      "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()",
    );
    putBack();
    for (const { pid } of [running, second]) process.kill(pid, "SIGCONT");
    await expectRestored(second);
    const returned = await start(folders[1]);
    for (const { agent } of [running, returned])
      expect((await agent.submit({ action: "marker", payload: {} }, 30)).status).toBe("completed");
    expect(await restores(returned)).toHaveLength(1);
  });

  it("F29: commands on a clone of the database do not make its server suspect the original", async () => {
    const { start, run, env } = await setUpInstallation("postgres");
    await (await start()).kill("SIGTERM");
    const clone = await envFor("postgres");
    const input = execFileSync("pg_dump", [env.HOLDPOINT_DATABASE_URL]);
    execFileSync("psql", ["-Xq", clone.HOLDPOINT_DATABASE_URL], { input });
    for (const args of [["agent", "add", "billing"], ["mark-restored"]])
      expect(await run(args, { env: clone })).toMatchObject({ code: 0 });
    const { agent } = await start();
    expect((await agent.submit({ action: "pay", payload: {} }, 30)).status).toBe("completed");
  });
});
