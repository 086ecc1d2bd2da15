import { expect, it, onTestFinished } from "vitest";
import { startServer } from "../support/server";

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
