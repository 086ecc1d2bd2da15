import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "better-sqlite3";
import { sql } from "drizzle-orm";
import { expect, it, onTestFinished, vi } from "vitest";
import { openStore } from "@/db/store";
import { appendAudit } from "@/lib/records/append-audit";
import { CLI } from "../support/gate";
import { BIN, startServer } from "../support/server";

const note = (tx, label) => appendAudit(tx, { type: "test.note", actor: CLI, at: 1, data: { label } }).seq;
const notes = async (tx, labels) => labels.map((label) => note(tx, label));
const many = Array.from({ length: 40 }, (_, n) => `note ${n}`);

async function open(entry = new URL("sqlite-thread.js", pathToFileURL(BIN))) {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  const file = join(folder, "holdpoint.db");
  const faults = [];
  const store = await openStore({ file, thread: { entry, report: (error) => faults.push(error) } });
  const other = new Database(file);
  onTestFinished(async () => {
    other.close();
    await store.close();
    rmSync(folder, { recursive: true });
  });
  const stored = () => other.prepare("select data ->> 'label' from audit order by seq").pluck().all();
  return {
    store,
    faults,
    other,
    stored,
    all: (batch) => Promise.allSettled(many.map((label) => store.batch(batch, label))),
  };
}

async function openWithThread() {
  const opened = await open();
  const { engine } = opened.store;
  await vi.waitFor(() => expect(engine.hurried(true)).not.toBe(engine.hurried(false)), { timeout: 20_000 });
  return {
    ...opened,
    onThread: vi.spyOn(engine.hurried(true), "commit"),
    onMain: vi.spyOn(engine.hurried(false), "commit"),
  };
}

it("stores a large group on the thread in two halves, and answers each only once others can read it", async () => {
  const { store, stored, onThread, onMain } = await openWithThread();
  const seen = await Promise.all(many.map((label) => store.batch(notes, label).then(() => stored().includes(label))));
  expect(seen).not.toContain(false);
  expect(stored()).toEqual(many);
  expect([onThread.mock.calls.length, onMain.mock.calls.length]).toEqual([2, 0]);
});

it("the thread's connection syncs each commit and wipes what it deletes", async () => {
  const apart = (await openWithThread()).store.engine.hurried(true);
  const { db } = await apart.begin();
  const settings = await db
    .select({ synchronous: sql`synchronous`, secureDelete: sql`secure_delete` })
    .from(sql`pragma_synchronous, pragma_secure_delete`);
  await apart.rollback();
  expect(settings).toEqual([{ synchronous: 2, secureDelete: 1 }]);
});

it("keeps a few jobs, and units that must run only once, on the main thread", async () => {
  const { store, stored, onThread } = await openWithThread();
  await store.batch(notes, "alone");
  await Promise.all(many.map((label) => store.write(async (tx) => note(tx, label))));
  expect(stored()).toEqual(["alone", ...many]);
  expect(onThread).not.toHaveBeenCalled();
});

it.each([
  ["throws", () => Promise.reject(new Error("No."))],
  ["stores a bad row", (tx) => tx.q.insertPolicy({ version: 1 })],
  ["stages a bad row", (tx) => tx.staged.decisions.push({ request: 1 })],
])("a job that %s fails alone, and every other is stored once", async (_, fault) => {
  const { store, stored, all } = await openWithThread();
  const results = await all(async (tx, labels) => {
    if (labels.includes("note 7")) await fault(tx);
    return notes(tx, labels);
  });
  expect(results.flatMap(({ status }, n) => (status === "rejected" ? n : []))).toEqual([7]);
  expect(stored()).toEqual(many.toSpliced(7, 1));
  expect((await store.read.state()).seq).toBe(39);
});

it("waits for a lock that another process holds, and then stores everything once", async () => {
  const { store, other, stored, all } = await openWithThread();
  const waiting = vi.spyOn(store.engine, "begin");
  other.exec("begin immediate");
  const results = all(notes);
  await vi.waitFor(() => expect(waiting).toHaveBeenCalled());
  other.exec("commit");
  expect((await results).map(({ value }) => value)).toEqual(many.map((_, n) => n + 1));
  expect(stored()).toEqual(many);
});

it("never repeats a commit whose outcome is unknown", async () => {
  const { store, stored, all, onThread } = await openWithThread();
  const apart = store.engine.hurried(true);
  onThread.mockImplementationOnce(async () => {
    await Object.getPrototypeOf(apart).commit.call(apart);
    throw new Error("disk I/O error");
  });
  const reasons = (await all(notes)).map(({ reason }) => reason);
  expect(reasons[0]).toMatchObject({ code: "unavailable", message: expect.stringContaining("may or may not") });
  expect(reasons[39]).toMatchObject({ code: "unavailable", message: expect.stringContaining("nothing runs") });
  expect(stored()).toEqual(many.slice(0, 20));
});

it("writes on the main thread when the other cannot start, and reports that", async () => {
  const { stored, faults, all } = await open(new URL("missing.js", pathToFileURL(BIN)));
  await all(notes);
  await vi.waitFor(() => expect(faults).toHaveLength(1), { timeout: 20_000 });
  await all(notes);
  expect(stored()).toEqual([...many, ...many]);
});

it("a server that is killed under load has stored all that it acknowledged", { timeout: 120_000 }, async () => {
  const server = await startServer({ policy: "maxPending: 100000\nratePerKey: 100000" });
  onTestFinished(() => server.stop());
  const agent = await server.addAgent("busy");
  const acknowledged = [];
  let sent = 0;
  let killed = null;
  const client = async () => {
    while (!killed) {
      const request = await agent.submit({ action: "note.add", payload: { n: sent++ } }).catch((error) => {
        if (!killed) throw error;
      });
      if (request && acknowledged.push(request.id) === 3000) killed = server.kill("SIGKILL");
    }
  };
  await Promise.all(Array.from({ length: 64 }, client));
  await killed;
  const { stdout } = await server.run(["audit", "export"]);
  const stored = new Set(stdout.match(/(?<="request":")[\da-f-]{36}/g));
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
  expect(await server.cli("audit", "verify")).toMatchObject({ ok: true });
});
