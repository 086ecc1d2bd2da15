import { execFile, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually } from "../execution/world";
import { BIN } from "../support/server";
import { emptyInstallation, setUpInstallation } from "./installation";

/** A server in its own process, because copying a file would drop the locks that this process holds on it. */
async function serving() {
  const installation = await setUpInstallation("sqlite");
  const node = await installation.start();
  const file = join(installation.env.HOLDPOINT_DATA, "holdpoint.db");
  const copy = join(installation.folder, "copy.db");
  const idle = async () => {
    await eventually(() => expect(statSync(`${file}-wal`).size).toBe(0));
    await node.agent.get("/health");
  };
  const pay = (n) => node.agent.post("/requests?wait=30", { action: "pay", payload: { n } });
  return { ...installation, node, file, copy, idle, pay };
}

it("F33: a copy of holdpoint.db alone, from an idle server, has every entry", async () => {
  const { cli, file, idle, pay } = await serving();
  for (let n = 0; n < 20; n++) await pay(n);
  await idle();
  const elsewhere = await emptyInstallation("sqlite");
  mkdirSync(elsewhere.env.HOLDPOINT_DATA);
  copyFileSync(file, join(elsewhere.env.HOLDPOINT_DATA, "holdpoint.db"));
  const whole = await cli("audit", "verify");
  expect(whole.entries).toBeGreaterThan(40);
  expect(await elsewhere.cli("audit", "verify")).toEqual(whole);
});

describe("F33: a server acknowledges and runs nothing", () => {
  it.each([
    ["once its data folder was deleted", ({ env }) => rmSync(env.HOLDPOINT_DATA, { recursive: true })],
    ["once its write-ahead log was deleted", ({ file }) => rmSync(`${file}-wal`)],
    ["once another file was moved into its place", ({ file, copy }) => renameSync(copy, file)],
    ["once an older copy was written over its file", ({ file, copy }) => copyFileSync(copy, file)],
  ])("%s", async (_, damage) => {
    const installation = await serving();
    const { node, target, file, copy, idle, pay } = installation;
    await idle();
    copyFileSync(file, copy);
    expect((await pay(1)).body.status).toBe("completed");
    const held = await node.agent.submit({ action: "held.pay", payload: {} });
    await idle();
    damage(installation);
    expect(await pay(2)).toMatchObject({
      status: 503,
      body: { detail: expect.stringContaining("deleted or replaced") },
    });
    const decision = { decision: "approve", digest: held.digest };
    // A file that was written over no longer has the request.
    expect([404, 503]).toContain((await node.reviewer.post(`/requests/${held.id}/decision`, decision)).status);
    expect((await node.agent.get("/health")).status).toBe(503);
    expect(target.calls()).toHaveLength(1);
    expect(await node.kill("SIGTERM")).toBe(0);
    expect(node.log()).toContain(file);
  });
});

it.each(["SIGKILL", "SIGTERM"])(
  "F33: a server's write-ahead log is never played into an older copy of its file, after %s",
  async (signal) => {
    const { node, run, cli, file, copy, idle, pay } = await serving();
    await idle();
    copyFileSync(file, copy);
    await pay(1);
    await idle();
    await pay(2);
    process.kill(node.pid, "SIGSTOP");
    copyFileSync(copy, file);
    node.kill(signal);
    await node.kill("SIGCONT");
    expect(readFileSync(file).equals(readFileSync(copy))).toBe(true);
    expect(await run(["agent", "list"])).toMatchObject({ code: 1, stderr: expect.stringContaining(`${file}-wal`) });
    for (const suffix of ["-wal", "-shm"]) rmSync(file + suffix);
    await cli("mark-restored");
    expect(await cli("audit", "verify")).toMatchObject({ ok: true });
  },
);

// A limit on the size of the process's files fails its writes as a full disk does, and needs no root.
it.runIf(spawnSync("prlimit", ["--version"]).status === 0)(
  "F27: a backup succeeds although the database's disk is full, and names the file if its own disk is",
  async () => {
    const { env, folder, file, pay } = await serving();
    const backUp = (name, bytes) =>
      promisify(execFile)("prlimit", [`--fsize=${bytes}:`, process.execPath, BIN, "backup", join(folder, name)], {
        env,
      });
    await expect(backUp("small.db", 40_000)).rejects.toThrow(`No backup was written to ${join(folder, "small.db")}`);
    expect(existsSync(join(folder, "small.db"))).toBe(false);

    const reader = new Database(file, { readonly: true }).exec("begin; select * from state");
    onTestFinished(() => void reader.close());
    // Beside a reader, the write-ahead log grows past the size of a backup, and is all that the limit then stops.
    for (let n = 0; statSync(`${file}-wal`).size < 1_500_000; n++) await pay(n);
    const { stdout, stderr } = await backUp("backup.db", 1_400_000);
    expect([stdout, stderr]).toEqual([expect.stringContaining("Wrote"), expect.stringContaining("backup is whole")]);
    expect(stderr).not.toContain("Idempotency-Key");
    const restored = await emptyInstallation("sqlite");
    await restored.cli("restore", join(folder, "backup.db"));
    expect(await restored.cli("audit", "verify")).toMatchObject({ ok: true });
  },
);

it("opens a database where stat gives no device and fstat does, as on Windows with Node.js 22.12 to 22.16", async () => {
  const preload = `import fs from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const { statSync } = fs;
    fs.statSync = (...values) => {
      const stats = statSync(...values);
      return stats && Object.assign(stats, { dev: 0 });
    };
    syncBuiltinESMExports();`;
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(preload)}`;
  const { run } = await emptyInstallation("sqlite", { NODE_OPTIONS });
  expect(await run(["agent", "add", "support"])).toMatchObject({ code: 0 });
});
