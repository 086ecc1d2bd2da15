import { expect, onTestFinished, test, vi } from "vitest";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { submitRequest } from "@/lib/operations/requests/submit";
import { upkeep } from "@/lib/server/upkeep";
import { DEPLOY, times } from "@/tests/api/support";
import { openBareGate } from "@/tests/execution/world";
import { startGate } from "@/tests/support/gate";

test("indexing gives way while the gate is busy writing, is not put off for good, and catches up once it is quiet", async () => {
  const { agent, env, stop } = await startGate("sqlite", { policy: "default: block" });
  await stop();
  const gate = await openBareGate(env);
  const actor = await authenticate(gate, agent.key);
  let now = 10_000;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const round = upkeep(gate, () => true);
  async function behindAfter(ms, submissions) {
    await times(submissions, (n) =>
      submitRequest(gate, actor, { body: JSON.stringify({ ...DEPLOY, payload: { n } }) }),
    );
    now += ms;
    await round();
    return (await gate.store.read.state()).seq - (await gate.store.read.searchCursor()).seq;
  }

  expect(await behindAfter(500, 10)).toBe(0);
  expect(await behindAfter(500, 200)).toBe(200);
  expect(await behindAfter(1500, 500)).toBe(450);
  expect(await behindAfter(500, 0)).toBe(0);
});
