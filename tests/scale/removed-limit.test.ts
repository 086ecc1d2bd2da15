import { describe, expect, it, vi } from "vitest";
import { DAY } from "@/lib/model/time";
import { clearMeters } from "@/lib/records/guards/install-meters";
import { metersOf } from "@/lib/records/guards/meters";
import { DEPLOY } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";

const KEPT = "{id: kept, max: 100, per: 1d}";
const BOTH = `limits: [{id: month, max: 2, per: 30d}, ${KEPT}]`;
const ONE = `limits: [${KEPT}]`;
/** More than two slices. */
const HISTORY = 2500;

async function withHistory(engine) {
  const world = await startGate(engine, { policy: BOTH });
  const { gate, agent, sql } = world;
  const [month, kept] = metersOf({ state: await gate.store.read.state() });
  await agent.submit(DEPLOY);
  const fill = () =>
    sql(`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${HISTORY})
      insert into tallies select '${month.id} support', ${gate.now() + DAY} + i, 1, 1 from n`);
  await fill();
  const rowsOf = async ({ id }) =>
    Number((await sql(`select count(*) as n from tallies where key like '${id} %'`))[0].n);
  return { ...world, month, kept, fill, rowsOf };
}

describe.each(ENGINES)("a limit with a long history on %s", (engine) => {
  it("loses its tallies in slices once it is removed, and the other limit keeps its own", async () => {
    const { gate, applyPolicy, month, kept, rowsOf } = await withHistory(engine);
    const write = gate.store.write;
    const left = new Set();
    const spy = vi.spyOn(gate.store, "write").mockImplementation(async (unit) => {
      const result = await write(unit);
      left.add(await rowsOf(month));
      return result;
    });
    await applyPolicy(ONE);
    spy.mockRestore();
    expect([...left].sort((a, b) => b - a)).toEqual([HISTORY + 2, HISTORY - 998, HISTORY - 1998, 0]);
    expect(await rowsOf(kept)).toBe(2);
  });

  it("counts afresh when it comes back after a removal that was cut short, and is then left alone", async () => {
    const { gate, agent, applyPolicy, sql, month, fill, rowsOf } = await withHistory(engine);
    await applyPolicy(ONE);
    await fill();
    await sql(`insert into tallies values ('${month.id} support', 0, ${HISTORY}, 0), ('${month.id} billing', 0, 1, 0)`);
    await applyPolicy(BOTH);
    await clearMeters(gate, [month]);
    expect(await rowsOf(month)).toBe(2);
    const ask = async (n) => (await agent.submit({ ...DEPLOY, payload: { n } })).status;
    expect([await ask(1), await ask(2)]).toEqual(["pending_approval", "blocked"]);
  });
});
