import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "@/lib/model/time";
import { applyRetention } from "@/lib/operations/erasure/retain";
import { collectNews } from "@/lib/operations/notify/collect";
import { compilePolicy } from "@/lib/policy/compile";
import { DEPLOY, NOTE, times, until } from "@/tests/api/support";
import { startReceiver } from "@/tests/notify/support";
import { found } from "@/tests/search/support";
import { ENGINES } from "@/tests/support/engines";
import { INJECTION, MARKER, startErasing } from "./support";

async function startRetaining(engine, top) {
  const world = await startErasing(engine, { top });
  return {
    ...world,
    pass(ms) {
      world.clock.advance(ms);
      return applyRetention(world.gate);
    },
    erasedOf: async ({ id }) => (await world.agent.read(id)).erased,
    erasures: async () =>
      (await world.reviewer.get("/audit?limit=1000")).body.items.filter(({ type }) => type === "retention.erased"),
  };
}

test("retention takes durations or forever, and names the line of anything else", () => {
  expect(compilePolicy("retention: {payloads: 90d, results: forever}").retention).toEqual({
    payloads: 90 * DAY,
    results: Infinity,
  });
  for (const text of ["{payloads: never}", "{payloads: 0d}", "{results: 30}", "{payload: 30d}", "30d"])
    expect(() => compilePolicy(`retention: ${text}`), text).toThrow(/[Ll]ine 1/);
});

describe.each(ENGINES)("retention on %s", (engine) => {
  test("nothing is deleted by default, and a new setting reaches back", async () => {
    const { agent, pass, erasedOf, changePolicy } = await startRetaining(engine, "");
    const request = await agent.submit(NOTE, 30);
    await pass(5000 * DAY);
    expect(await erasedOf(request)).toBeUndefined();
    await changePolicy({ top: "retention: {payloads: 30d}" });
    await until(async () => expect(await erasedOf(request)).toEqual(["payload"]));
  });

  test("each part goes when its time is over, and one entry names many requests", async () => {
    const world = await startRetaining(engine, "retention: {payloads: 30d, results: 7d}");
    const { agent, reviewer, pass, erasedOf } = world;
    const requests = await times(40, (n) => agent.submit({ ...NOTE, payload: { text: `${MARKER} ${n}` } }, 30));
    await pass(7 * DAY - HOUR);
    expect(await erasedOf(requests[0])).toBeUndefined();
    await pass(3 * HOUR);
    expect(await agent.read(requests[0].id)).toMatchObject({
      erased: ["result"],
      payload: requests[0].payload,
      result: null,
    });
    expect(await found(reviewer, `${MARKER} 39`)).toContain(requests[39].id);
    await pass(23 * DAY);
    expect(await erasedOf(requests[39])).toEqual(["payload", "result"]);
    expect(await world.tablesWith(MARKER)).toEqual([]);
    expect(await found(reviewer, MARKER)).toEqual([]);
    expect(await world.erasures()).toMatchObject([
      { actor: "system", data: { parts: ["payloads"], requests: 40 } },
      { actor: "system", data: { parts: ["results"], requests: 40 } },
    ]);
    expect(await world.verify()).toMatchObject({ ok: true, erased: 120, absent: 0 });
  });

  test("the time counts from the ending: what is open or unsettled stays, and holds nothing else up", async () => {
    const { agent, reviewer, pass, erasedOf } = await startRetaining(
      engine,
      "expireAfter: never\nretention: {payloads: 1d}",
    );
    const held = await agent.submit(DEPLOY);
    const failed = await agent.submit({ ...NOTE, payload: { text: "refuse" } }, 30);
    const done = await agent.submit(NOTE, 30);
    const standing = () => Promise.all([held, failed, done].map(erasedOf));
    await pass(10 * DAY);
    expect(await standing()).toEqual([undefined, undefined, ["payload"]]);
    await reviewer.reject(held);
    await reviewer.resolve(failed, "did_not_run");
    await pass(23 * HOUR);
    expect(await standing()).toEqual([undefined, undefined, ["payload"]]);
    await pass(2 * HOUR);
    expect(await standing()).toEqual([["payload"], ["payload"], ["payload"]]);
  });

  test("it covers what runs and jobs reported, a message that still waits, and their hashes, but not the policy", async () => {
    const receiver = await startReceiver();
    receiver.answer = { status: 503 };
    const top = `retention: {payloads: 1m, results: 1m}
jobs: {briefing: {agent: support, every: 1d, notify: always, includeOutput: true}}
channels: {ops: {type: ntfy, url: "${receiver.url}/topic"}}`;
    const world = await startErasing(engine, { top });
    const { agent, gate, sql, tablesWith } = world;
    await agent.send("PUT", "/runs/r", { job: "briefing", input: MARKER });
    await agent.post("/runs/r/steps", { kind: "tool", name: "read", content: INJECTION });
    await agent.post("/runs/r/finish", { output: { report: MARKER } });
    await collectNews(gate);
    const hashes = (await sql("select hash from findings union select output_hash from job_runs")).map(
      ({ hash }) => hash,
    );
    expect(await tablesWith(MARKER, ...hashes)).toEqual(["contents", "findings", "job_runs", "outbox"]);
    world.clock.advance(120_000);
    await applyRetention(gate);
    expect(await tablesWith(MARKER, ...hashes)).toEqual([]);
    expect(await tablesWith("includeOutput")).toEqual(["contents", "policies"]);
    expect(await tablesWith("job.succeeded")).toContain("outbox");
    expect((await world.reviewer.get("/runs/r")).body).toMatchObject({ status: "succeeded", output: null });
    expect(await world.verify()).toMatchObject({ ok: true, absent: 0 });
  });
});
