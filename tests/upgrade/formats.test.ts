import { join } from "node:path";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test } from "vitest";
import { openEngine } from "@/db/store";
import { sha256 } from "@/lib/model/secrets";
import { STATUSES } from "@/lib/model/status";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { restore } from "@/lib/operations/installation/restore";
import { listInbox } from "@/lib/operations/requests/inbox";
import { found } from "@/tests/search/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { emptyDatabase, FORMAT_1, FORMAT_2, oldInstallation, serveOld } from "./support";

const FORMATS = [FORMAT_1, FORMAT_2];
const CASES = FORMATS.flatMap((format) => ENGINES.map((engine) => [format.version, engine, format]));
const PENDING =
  '{"action":"deploy","payload":{"service":"web","build":9007199254740993,"for":"jane@example.com"},"run":"release"}';

test.each(FORMATS)("the fixture of $version has a row in every table and a request in every status", (format) => {
  expect(format.tables.filter(({ rows }) => rows.length === 0)).toEqual([]);
  expect(Object.keys(format.requests).sort()).toEqual(STATUSES.toSorted());
});

describe.each(CASES)("what version %s stored, on %s", (_version, engine, format) => {
  const { secrets, tables, rowsOf, requests: OLD } = format;
  // In the second fixture one payload is erased already, and the completed request has a reason too.
  const [erased, erasedAfter] = format === FORMAT_1 ? [0, 3] : [1, 5];

  /** What a migration changes on purpose. */
  function migrated(table, row) {
    if (table === "audit" && row.type === "request.partly_approved") return { ...row, outcome: "approved" };
    const leftBehind = Object.values(secrets.madeByFormerAdmin ?? {}).map(sha256);
    return table === "credentials" && leftBehind.includes(row.hash) ? { ...row, expires_at: row.created_at } : row;
  }

  test("keeps every row through the migration", async () => {
    const { location } = await emptyDatabase(engine);
    await format.load(location);
    const { reader, close } = await openEngine(location);
    onTestFinished(close);
    const sorted = (rows) =>
      rows.map((row) => JSON.stringify(Object.values(row).map((value) => value?.toString()))).sort();
    // The search index is built anew, so its cursor starts again.
    for (const { table, columns } of tables.filter(({ table }) => table !== "search_cursor")) {
      const fields = Object.fromEntries(columns.map((column) => [column, sql`${sql.identifier(column)}`]));
      const stored = await reader.db.select(fields).from(sql`${sql.identifier(table)}`);
      expect(sorted(stored), table).toEqual(sorted(rowsOf(table).map((row) => migrated(table, row))));
    }
  });

  test("is served: its pending request is listed, replayed, seen as a duplicate and approved, and another erased", async () => {
    const { gate, agent, admin, faults } = await serveOld(format, await oldInstallation(format, engine));
    expect(await verifyAudit(gate, CLI)).toMatchObject({ erased });
    const { id } = OLD.pending_approval;
    for (const [status, row] of Object.entries(OLD)) expect((await agent.read(row.id)).status).toBe(status);
    const boss = { kind: "user", email: secrets.email, role: "admin" };
    const waiting = rowsOf("requests").filter(({ status }) => status === "pending_approval");
    for (const filter of [{}, { action: "deploy" }, { mine: true }]) {
      const listed = waiting.filter(({ action }) => action === (filter.action ?? action)).map(({ id }) => ({ id }));
      expect(await listInbox(gate, boss, filter)).toMatchObject({ total: waiting.length, items: listed });
    }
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
    expect(await verifyAudit(gate, CLI)).toMatchObject({ ok: true, erased: erasedAfter, absent: 0 });
    expect(faults).toEqual([]);
  });

  test("is restored from a backup, with its open requests unknown", async () => {
    const { folder, env, location } = await emptyDatabase(engine);
    const file = join(folder, "backup.db");
    await format.load({ file }, `update state set backup_at = ${format.state.at}`);
    await restore(location, { file });
    const { agent, faults } = await serveOld(format, env);
    for (const [status, row] of Object.entries(OLD)) {
      const wasOpen = ["pending_approval", "approved", "executing"].includes(status);
      expect((await agent.read(row.id)).status).toBe(wasOpen ? "outcome_unknown" : status);
    }
    expect(faults).toEqual([]);
  });
});
