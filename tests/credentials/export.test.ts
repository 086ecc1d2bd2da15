import { describe, expect, test } from "vitest";
import { verifyExport } from "@/lib/operations/audit/verify-file";
import { DEPLOY, expectProblem } from "@/tests/api/support";
import { exportLines } from "@/tests/audit/support";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";
import { CURL, leaked, OPAQUE } from "./support";

describe.each(ENGINES)("exports with credentials on %s", (engine) => {
  async function start() {
    const world = await startGate(engine);
    await world.agent.submit({ ...DEPLOY, payload: { command: CURL }, reason: "To refund" });
    return { ...world, admin: await world.addUser("admin@example.com", "admin") };
  }

  test("F36: an export withholds the content, names it, and verifies", async () => {
    const world = await start();
    const lines = await exportLines({ reviewer: await world.addUser("auditor@example.com", "auditor") });
    expect(leaked(lines.join(), [OPAQUE])).toEqual([]);
    const entry = lines.map((line) => JSON.parse(line)).find(({ request }) => request);
    expect([entry.withheld, Object.keys(entry.contents)]).toEqual([["payload"], ["reason"]]);
    expect(await verifyExport(lines, { everyContent: true })).toMatchObject({ ok: true, withheld: 1, absent: 0 });
    expect(await verifyExport(lines, { exact: true })).toMatchObject({ ok: false, seq: entry.seq });
    const unnamed = lines.map((line) => line.replace(',"withheld":["payload"]', ""));
    expect(await verifyExport(unnamed, { everyContent: true })).toMatchObject({ ok: false, seq: entry.seq });
  });

  test("F36: only an admin gets the exact export, which has its own entry", async () => {
    const { admin, reviewer } = await start();
    expectProblem(await reviewer.get("/audit/export?exact=true"), 403, "forbidden");
    expect((await reviewer.get("/audit/export?exact=false")).text).not.toContain(OPAQUE);
    const lines = await exportLines({ reviewer: admin }, "exact=true");
    expect(lines.join()).toContain(OPAQUE);
    expect(await verifyExport(lines, { everyContent: true, exact: true })).toMatchObject({ ok: true });
    expect((await admin.get("/audit/export?exact=true&format=csv&agent=support")).text).toContain(OPAQUE);
    const entries = (await admin.get("/audit")).body.items.filter(({ type }) => type === "audit.exported");
    expect(entries).toMatchObject([
      { actor: `user:${admin.email}`, data: { format: "csv", filters: ["agent"] } },
      { hash: JSON.parse(lines.at(-1)).hash, data: { format: "jsonl", filters: [] } },
    ]);
  });
});
