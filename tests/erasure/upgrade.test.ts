import { describe, expect, test } from "vitest";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { found, search } from "@/tests/search/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { FORMAT_2, oldInstallation, serveOld } from "@/tests/upgrade/support";
import { bytesIn } from "./support";

describe.each(ENGINES)("erasing what version 0.2.0 stored, on %s", (engine) => {
  test("F41: its results, reasons and runs become searchable, and their hits and its clear keys can be erased", async () => {
    const env = await oldInstallation(FORMAT_2, engine);
    const { gate, agent, admin } = await serveOld(FORMAT_2, env);
    const { request: keyed } = FORMAT_2.rowsOf("idempotency_keys")[0];
    const { id, action } = FORMAT_2.rowsOf("requests").find(({ seq }) => seq === keyed);
    const replay = () => agent.post("/requests", { action, payload: {} }, { "idempotency-key": "first" });
    expect((await replay()).body.detail).toContain(`belongs to request ${id}`);
    expect(await found(admin, "Max Beispiel")).toContain(FORMAT_2.requests.completed.id);

    const places = { Mustermann: "result", Lieschen: "input", "jane@example.com": "payload" };
    for (const [q, content] of Object.entries(places)) {
      expect(Object.values((await search(admin, q)).matches)).toMatchObject([{ content }]);
      const { digest } = (await admin.post("/erasures/preview", { q })).body;
      expect((await admin.post("/erasures", { q, digest })).body).toMatchObject({ left: [], newHits: 0 });
      expect((await admin.get("/audit/export")).text).not.toContain(q);
    }
    expect(await replay()).toMatchObject({ status: 200, body: { id } });
    expect(await gate.store.read.idempotencyKeys(["support/first"])).toEqual([]);
    if (engine === "sqlite")
      expect(bytesIn(env.HOLDPOINT_DATA).match(/Mustermann|Lieschen|jane@|support\/first/)).toBeNull();
    expect(await gate.store.engine.check()).toEqual([]);
    expect(await verifyAudit(gate, CLI)).toMatchObject({ ok: true, absent: 0 });
  });
});
