import { describe, expect, test } from "vitest";
import { readMigrations } from "@/db/migrate";
import { verifyExport } from "@/lib/operations/audit/verify-file";
import { large, startTeam } from "@/tests/deciding/support";
import { ENGINES } from "@/tests/support/engines";
import { exportLines, startWithLog } from "./support";

describe.each(ENGINES)("filters of the audit log on %s", (engine) => {
  test("F25: the outcome approved has both of two approvers, also where an older version stored the first", async () => {
    const team = await startTeam(engine, [large("approvals: 2")]);
    const { finance, controller, reviewer } = team;
    const held = await team.pay(5000);
    await finance.approve(held);
    await controller.approve(held);
    const approvers = async (more = "") =>
      (await reviewer.get(`/audit?outcome=approved${more}`)).body.items.map(({ actor }) => actor.slice(5));
    expect(await approvers()).toEqual([controller.email, finance.email]);
    expect(await approvers(`&person=${finance.email}&action=pay`)).toEqual([finance.email]);
    expect((await reviewer.get("/usage")).body.decisions.approved).toBe(1);

    await team.sql("update audit set outcome = null where type = 'request.partly_approved'");
    expect(await team.verify()).toMatchObject({
      ok: false,
      problem: expect.stringContaining("a filter would miss it"),
    });
    const migration = readMigrations(engine).find((text) => text.includes("request.partly_approved"));
    await team.sql(migration.split(";")[0]);
    expect(await approvers()).toEqual([controller.email, finance.email]);
    expect(await team.verify()).toMatchObject({ ok: true });
  });

  test("F25: the check of a filtered export names the filter as a cause, and that of a changed entry does not", async () => {
    const gate = await startWithLog(engine);
    const filtered = await verifyExport(await exportLines(gate, "agent=billing"));
    expect(filtered).toMatchObject({
      ok: false,
      problem: expect.stringMatching(/no sign of tampering.*without filters/),
    });
    const changed = (await exportLines(gate)).map((line) => line.replace("Not today", "Go ahead"));
    expect((await verifyExport(changed)).problem).toBe("Entry 6 was changed: its note does not match its digest.");
  });
});
