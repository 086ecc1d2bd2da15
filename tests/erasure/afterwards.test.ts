import { expect, test } from "vitest";
import { STATUS_TOOL } from "@/lib/calls/tool-names";
import { DAY, MINUTE } from "@/lib/model/time";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { sendCall } from "@/lib/operations/execution/send";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { LEASE_MS } from "@/lib/records/requests/attempts";
import { reply, startWorld } from "@/tests/execution/world";
import { mockUpstream, requestOf, startMcpGate } from "@/tests/mcp/support";
import { startChannels } from "@/tests/notify/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { MARKER } from "./support";

const erase = ({ gate }, { id }, more = {}) => eraseRequest(gate, CLI, { id, confirm: true, ...more });

test.each(ENGINES)("an answer that comes after the erasure is recorded without its content, on %s", async (engine) => {
  const world = await startWorld(engine);
  const request = await world.send("held.pay", { to: MARKER });
  const { gate, work } = await world.abandon(request);
  world.target.next(reply(200, { to: MARKER }));
  const record = await sendCall(gate, work);
  world.clock.advance(LEASE_MS);
  await sweepDeadlines(world.gate);
  await world.reviewer.resolve(request, "did_not_run");
  await erase(world, request);
  await record();
  expect((await world.history(request)).slice(-2)).toEqual(["request.erased", "request.late_answer"]);
  expect((await world.reviewer.get("/audit/export")).text).not.toContain(MARKER);
  expect(await world.verify()).toMatchObject({ ok: true, absent: 0 });
});

test("an MCP call that equals an erased one is not joined, and goes to a person again", async () => {
  const world = await startMcpGate({ connectors: { shop: mockUpstream().connector } });
  const client = await world.client();
  const order = { name: "shop__order", arguments: { id: 7 } };
  const { id } = requestOf(await client.callTool(order));
  await world.reviewer.approve(await world.reviewer.read(id));
  expect((await world.reviewer.read(id, 30)).status).toBe("completed");
  await erase(world, { id });
  const status = await client.callTool({ name: STATUS_TOOL, arguments: { id } });
  expect(status.content[0].text).toMatch(/is completed.*erased/);
  const again = requestOf(await client.callTool(order));
  expect([again.id === id, again.status]).toEqual([false, "pending_approval"]);
});

test.each(ENGINES)(
  "a digest that waits loses a job's output when that is erased, and no sooner, on %s",
  async (engine) => {
    const policy = "jobs: {briefing: {agent: support, every: 7d, notify: digest, includeOutput: true}}";
    const world = await startChannels(engine, { policy });
    const { agent, reviewer, webhook, pass, sql } = world;
    await pass(MINUTE);
    const requests = [];
    for (const [run, output] of [
      ["earlier", "All quiet"],
      ["later", MARKER],
    ]) {
      await agent.send("PUT", `/runs/${run}`, { job: "briefing" });
      requests.push(await reviewer.reject(await world.ask("deploy", { run })));
      await agent.post(`/runs/${run}/finish`, { output });
    }
    await pass(MINUTE);
    webhook.answer = { status: 503 };
    await pass(DAY);
    const digests = async () =>
      (await sql("select draft from outbox where event = 'digest'")).map(({ draft }) => draft);
    await erase(world, requests[0], { run: true });
    expect(await digests()).toEqual([expect.stringContaining(MARKER)]);
    await erase(world, requests[1], { run: true });
    expect(await digests()).toEqual([expect.not.stringContaining(MARKER)]);
  },
);
