import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { openEngine } from "@/db/store";
import { STATUSES } from "@/lib/model/status";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { signIn } from "@/lib/operations/identity/sign-in";
import { restore } from "@/lib/operations/installation/restore";
import { listInbox } from "@/lib/operations/requests/inbox";
import { readSettings } from "@/lib/server/settings";
import { found } from "@/tests/search/support";
import { ENGINES, envFor } from "@/tests/support/engines";
import { CLI, createClock, startNode } from "@/tests/support/gate";
import { loadFormat1, rowsOf, SECRETS, TABLES } from "./support";

const [STATE] = rowsOf("state");
const OLD = Object.fromEntries(rowsOf("requests").map((row) => [row.status, row]));
const PENDING =
  '{"action":"deploy","payload":{"service":"web","build":9007199254740993,"for":"jane@example.com"},"run":"release"}';

async function emptyDatabase(engine) {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const env = { HOLDPOINT_DATA: folder, ...(await envFor(engine)) };
  return { folder, env, location: readSettings(env).location };
}

/** Serves it at the moment when the old version stopped, and checks what must hold however it came there. */
async function serveOld(env) {
  const clock = createClock();
  clock.advance(STATE.at - clock.now());
  const node = await startNode(env, clock);
  const [agent, admin] = [node.api(SECRETS.key), node.api(SECRETS.token)];
  expect(await verifyAudit(node.gate, CLI)).toMatchObject({ ok: true, erased: 0, absent: 0 });
  const { email, password } = SECRETS;
  expect(await signIn(node.gate, { email, password })).toHaveProperty("session");
  expect((await agent.get(`/requests/${OLD.pending_approval.id}`)).text).toContain('"build":9007199254740993');
  expect(await found(admin, "jane@example.com")).toContain(OLD.pending_approval.id);
  expect(await found(admin, "ord-4821")).toContain(OLD.completed.id);
  expect((await agent.get("/runs/monday")).body).toMatchObject({ output: { report: "All quiet" }, tainted: true });
  for (const path of ["/requests", "/jobs", "/usage"]) expect((await admin.get(path)).status, path).toBe(200);
  return { ...node, agent, admin };
}

test("the fixture has a row in every table and a request in every status", () => {
  expect(TABLES.filter(({ rows }) => rows.length === 0)).toEqual([]);
  expect(Object.keys(OLD).sort()).toEqual(STATUSES.toSorted());
});

describe.each(ENGINES)("what version 0.1.0 stored, on %s", (engine) => {
  test("keeps every row through the migration", async () => {
    const { location } = await emptyDatabase(engine);
    await loadFormat1(location);
    const { reader, close } = await openEngine(location);
    onTestFinished(close);
    const sorted = (rows) =>
      rows.map((row) => JSON.stringify(Object.values(row).map((value) => value?.toString()))).sort();
    for (const { table, columns } of TABLES) {
      const fields = Object.fromEntries(columns.map((column) => [column, sql`${sql.identifier(column)}`]));
      const stored = await reader.db.select(fields).from(sql`${sql.identifier(table)}`);
      expect(sorted(stored), table).toEqual(sorted(rowsOf(table)));
    }
  });

  test("is served: its pending request is listed, replayed, seen as a duplicate and approved, and another erased", async () => {
    const { env, location } = await emptyDatabase(engine);
    await loadFormat1(location);
    const { gate, agent, admin, faults } = await serveOld(env);
    const { id } = OLD.pending_approval;
    for (const [status, row] of Object.entries(OLD)) expect((await agent.read(row.id)).status).toBe(status);
    const boss = { kind: "user", email: SECRETS.email, role: "admin" };
    for (const filter of [{}, { action: "deploy" }, { mine: true }])
      expect(await listInbox(gate, boss, filter)).toMatchObject({ total: 1, items: [{ id }] });
    expect(await agent.post("/requests", PENDING, { "idempotency-key": "first" })).toMatchObject({
      status: 200,
      body: { id },
    });
    expect(await agent.submit(PENDING)).toMatchObject({ flags: ["duplicate"], related: id });
    const approved = await admin.approve(await admin.read(id));
    const claimed = await agent.post(`/requests/${id}/claim`, { claim: "mine", digest: approved.digest });
    expect(claimed.body.status).toBe("executing");
    await admin.post(`/requests/${OLD.completed.id}/erase`, { confirm: true });
    expect(await found(admin, "ord-4821")).toEqual([]);
    expect(await verifyAudit(gate, CLI)).toMatchObject({ ok: true, erased: 3, absent: 0 });
    expect(faults).toEqual([]);
  });

  test("is restored from a backup, with its open requests unknown", async () => {
    const { folder, env, location } = await emptyDatabase(engine);
    const file = join(folder, "backup.db");
    await loadFormat1({ file }, `update state set backup_at = ${STATE.at}`);
    await restore(location, { file });
    const { agent, faults } = await serveOld(env);
    for (const [status, row] of Object.entries(OLD)) {
      const wasOpen = ["pending_approval", "approved", "executing"].includes(status);
      expect((await agent.read(row.id)).status).toBe(wasOpen ? "outcome_unknown" : status);
    }
    expect(faults).toEqual([]);
  });
});
