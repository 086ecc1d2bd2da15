import { describe, expect, test } from "vitest";
import { operationsFor } from "@/lib/server/operations";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { FORMAT_2, oldInstallation, serveOld } from "./support";

const { secrets } = FORMAT_2;

async function serve(engine, moreSql) {
  const node = await serveOld(FORMAT_2, await oldInstallation(FORMAT_2, engine, moreSql));
  return { ...node, desk: operationsFor(node.gate, (error) => expect.unreachable(error)) };
}

describe.each(ENGINES)("what only version 0.2.0 stored, on %s", (engine) => {
  test("a first approval, an edit, a grant, an erasure and a checkpoint all hold", async () => {
    const { agent, admin, desk, faults } = await serve(engine);
    const { halfApproved, edited, erased } = secrets.requests;
    expect(await admin.approve(await admin.read(halfApproved))).toMatchObject({
      status: "approved",
      decisions: [{ by: "reviewer@example.com", note: "Checked the invoice" }, { by: secrets.email }],
    });
    expect(await agent.read(edited)).toMatchObject({ payload: { amount: 5 }, edited: { original: { amount: 50 } } });
    const similar = await agent.submit({ action: "send", payload: { to: "team@example.com", subject: "third" } });
    expect(similar.status).toBe("approved");
    expect((await admin.get("/grants")).body.items).toMatchObject([{ used: 2 }]);
    expect((await admin.read(erased)).erased).toContain("payload");
    expect((await desk.makeCheckpoint(CLI)).problem).toBeUndefined();
    expect((await admin.get("/audit/export")).text).not.toContain("backup.restored");
    expect(faults).toEqual([]);
  });

  test("F23, F24: an old run marks its step with a finding, and counts its tokens without a price", async () => {
    const read = async ({ agent }, run) => (await agent.get(`/runs/${run}`)).body;
    const priced = await read(await serve(engine), "monday");
    expect(priced.transcript.map(({ kind, flags }) => [kind, flags])).toEqual([
      ["model", []],
      ["tool", ["injection"]],
    ]);
    expect(priced.usage).toMatchObject({ tokens: 1200, unpricedTokens: 0 });

    const unpriced = await serve(engine, "update steps set cost = null; update runs set model_cost = 0");
    expect((await read(unpriced, "monday")).usage).toMatchObject({ tokens: 1200, unpricedTokens: 1200 });
    expect((await read(unpriced, "late")).usage).toMatchObject({ tokens: 0, unpricedTokens: 0 });
  });

  test("F40: sessions, tokens and links work on, but for those that a revoked admin made for others", async () => {
    const { desk, api } = await serve(engine);
    const { session, link, madeByBoss, madeByFormerAdmin } = secrets;
    expect((await desk.identifySession({ session })).value).toMatchObject({ email: secrets.email });
    const working = async (token, link) => [
      (await api(token).get("/requests")).status,
      (await desk.inspectLink({ token: link })).ok,
    ];
    expect(await working(madeByBoss, link)).toEqual([200, true]);
    expect(await working(madeByFormerAdmin.token, madeByFormerAdmin.link)).toEqual([401, false]);
    await desk.revokeUser(CLI, { email: secrets.email });
    expect(await working(madeByBoss, link)).toEqual([401, false]);
  });
});
