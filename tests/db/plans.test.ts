import { describe, expect, it } from "vitest";
import { withoutWorkers } from "../execution/world";
import { hasPostgres } from "../support/engines";
import { startGate } from "../support/gate";

const COUNT = 60;

describe.runIf(hasPostgres)("plans that PostgreSQL made while the tables were empty", () => {
  it("find a submission's equals without reading all earlier requests", async () => {
    withoutWorkers();
    const world = await startGate("postgres", { policy: "rules: [{id: all, action: '*', effect: allow}]" });
    for (let n = 0; n < COUNT; n++) await world.agent.submit({ action: "note", payload: { n } });
    await world.stop();
    // A session reports its counts when it ends.
    const counts = async () =>
      (
        await world.sql(`select cast(sum(idx_scan) as integer) as scans, cast(sum(idx_tup_read) as integer) as rows
          from pg_stat_user_indexes where relname = 'requests'`)
      )[0];
    await expect.poll(async () => (await counts()).scans).toBeGreaterThanOrEqual(COUNT);
    expect((await counts()).rows).toBeLessThan(5 * COUNT);
  });
});
