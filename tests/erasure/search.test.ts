import { randomUUID } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import * as terms from "@/lib/model/search-terms";
import { DAY, MINUTE } from "@/lib/model/time";
import { verifyExport } from "@/lib/operations/audit/verify-file";
import { eraseSearch, previewErasure } from "@/lib/operations/erasure/erase-search";
import { applyRetention } from "@/lib/operations/erasure/retain";
import { collectNews } from "@/lib/operations/notify/collect";
import { queueDigest } from "@/lib/operations/notify/digest";
import { indexPayloads } from "@/lib/operations/search/index-payloads";
import { DEPLOY, DROP, expectProblem, NOTE, PAYMENT, times, until, WRITE_FILE } from "@/tests/api/support";
import { exportLines } from "@/tests/audit/support";
import { startReceiver } from "@/tests/notify/support";
import { setUpInstallation } from "@/tests/operating/installation";
import { found, search } from "@/tests/search/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { bytesIn, INJECTION, MARKER, startErasing } from "./support";

const about = (request, n = 0) => ({ ...request, payload: { customer: MARKER, n } });

function ok(reply) {
  expect(reply.status, reply.text).toBeLessThan(300);
  return reply.body;
}

const preview = async ({ admin }, filter = {}) => ok(await admin.post("/erasures/preview", { q: MARKER, ...filter }));
const confirm = ({ admin }, { digest }, filter = {}) => admin.post("/erasures", { q: MARKER, digest, ...filter });
const eraseHits = async (world, filter = {}) => ok(await confirm(world, await preview(world, filter), filter));

/** A gate with jobs whose messages cannot be delivered, and so stay in the outbox. */
async function startWithJobs(engine, retention = "") {
  const receiver = await startReceiver();
  receiver.answer = { status: 503 };
  const top = `${retention}
jobs:
  briefing: {agent: support, every: 7d, notify: always, includeOutput: true}
  summary: {agent: support, every: 7d, notify: digest, includeOutput: true}
  export: {agent: support, every: 7d, outputSchema: {type: object, additionalProperties: false}}
channels: {ops: {type: ntfy, url: "${receiver.url}/topic"}}`;
  const handler = (_request, response, { body }) =>
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ owner: body.includes("look up") ? MARKER : "nobody" }));
  return startErasing(engine, { top, handler });
}

/** Puts the name into one kind of content of each request, run and ping. Returns how many of each that makes. */
async function plantEverywhere(world) {
  const { agent, reviewer, admin, gate, clock, sql } = world;
  let count = 0;
  const ask = (request, wait = 0) =>
    agent.submit({ run: "task", ...request, payload: { n: ++count, ...request.payload } }, wait);
  const report = async (result) => {
    const { id } = await ask({ ...WRITE_FILE, claim: "mine", run: `claim-${count}` });
    ok(await agent.post(`/requests/${id}/result`, { claim: "mine", ...result }));
  };
  await ask({ ...NOTE, payload: { text: MARKER } }, 30);
  await ask({ ...NOTE, payload: { text: "look up" } }, 30);
  await ask({ ...DROP, reason: `for ${MARKER}` });
  await ask({ ...DROP, context: { customer: MARKER } });
  await reviewer.reject(await ask(DEPLOY), `Ask ${MARKER} first`);
  await report({ ok: false, error: `No account of ${MARKER}` });
  await report({ ok: true, result: INJECTION });
  const { id, digest } = await ask(PAYMENT);
  ok(await reviewer.post(`/requests/${id}/decision`, { decision: "approve", digest, payload: { to: MARKER } }));
  await agent.read(id, 30);
  const granted = await reviewer.approve(await ask({ ...PAYMENT, payload: { to: MARKER } }));
  await agent.read(granted.id, 30);
  ok(await reviewer.post("/grants", { request: granted.id, digest: granted.digest, for: "1h" }));

  ok(await agent.send("PUT", "/runs/input", { input: `Help ${MARKER}` }));
  ok(await agent.post("/runs/step/steps", { kind: "tool", name: "read", content: { name: MARKER } }));
  ok(await agent.post("/runs/finding/steps", { kind: "tool", name: "read", content: INJECTION }));
  ok(await agent.post("/runs/error/finish", { error: `${MARKER} hung up` }));
  ok(await agent.post("/runs/note/steps", { kind: "tool", name: "read", content: INJECTION.replace(MARKER, "me") }));
  const [{ entry }] = ok(await reviewer.get("/runs/note")).findings;
  ok(await reviewer.post("/runs/note/dismiss", { upTo: entry, note: `${MARKER} wrote this` }));
  const runJob = async (job, output) => {
    ok(await agent.send("PUT", `/runs/${job}`, { job }));
    ok(await agent.post(`/runs/${job}/finish`, { output }));
  };
  // The digest comes first, because a message that has waited for a day is given up.
  clock.advance(MINUTE);
  await runJob("summary", `News of ${MARKER}`);
  clock.advance(DAY);
  await queueDigest(gate);
  await runJob("briefing", MARKER);
  await runJob("export", { [MARKER]: 1 });
  const [{ ping_token: token }] = await sql("select ping_token from jobs where name = 'briefing'");
  const rid = randomUUID();
  for (const path of [`/start?rid=${rid}`, `?rid=${rid}`, "", "/log"]) {
    const body = path.startsWith("?") ? "done" : MARKER;
    expect((await fetch(`${world.url}/ping/${token}${path}`, { method: "POST", body })).status).toBe(200);
  }
  await collectNews(gate);

  const kinds = await sql(`select distinct name from contents where text like '%${MARKER}%' order by name`);
  expect(kinds.map(({ name }) => name).join(" ")).toBe(
    "call content context detail excerpt fields input note output payload problems reason result",
  );
  const drafts = await sql(`select distinct event from outbox where draft like '%${MARKER}%' order by event`);
  expect(drafts.map(({ event }) => event)).toEqual(["digest", "job.succeeded"]);
  expect((await search(admin, MARKER)).unsearched).toBe(0);
  return { requests: count, runs: 10, jobEntries: 1 };
}

/** Neither the name nor its term in the index is in any table, or on SQLite in any file, and the log verifies. */
async function expectGone(world, engine) {
  // SQLite's index stores only how a term differs from the one before it, so its start may not be there.
  const traces = [MARKER, terms.searchTerms(MARKER)[0].slice(3)];
  expect(await world.tablesWith(...traces)).toEqual([]);
  if (engine === "sqlite") {
    const bytes = bytesIn(world.folder);
    expect(traces.filter((trace) => bytes.includes(trace))).toEqual([]);
  }
  expect(await found(world.reviewer, MARKER)).toEqual([]);
  expect(await world.sql("select * from search_gaps")).toEqual([]);
  expect(await world.gate.store.engine.check()).toEqual([]);
  expect(await world.verify()).toMatchObject({ ok: true, absent: 0 });
  expect(await verifyExport(await exportLines(world))).toMatchObject({ ok: true, absent: 0 });
}

describe.each(ENGINES)("erasing the hits of a search on %s", (engine) => {
  test("F41: a name in every kind of content is found, and after one confirmation is stored nowhere", async () => {
    const world = await startWithJobs(engine);
    const { agent, reviewer } = world;
    const other = await agent.submit({ ...NOTE, run: "input" }, 30);
    ok(await agent.send("PUT", "/runs/other", { input: "Help someone else" }));
    const planted = await plantEverywhere(world);

    const shown = await preview(world);
    expect(shown).toMatchObject({ ...planted, cancels: [], left: [], names: [], inPolicy: false });
    expect(await world.tablesWith(MARKER)).toEqual(["contents", "outbox"]);
    expect(ok(await confirm(world, shown))).toMatchObject({ ...planted, left: [], newHits: 0, lingers: false });
    await expectGone(world, engine);

    expect(await agent.read(other.id)).toEqual(other);
    expect(await found(reviewer, "called back")).toContain(other.id);
    expect(ok(await agent.get("/runs/other")).input).toBe("Help someone else");
    const entries = ok(await reviewer.get(`/audit?person=${world.admin.email}&limit=100`)).items;
    const count = (type) => entries.filter((entry) => entry.type === type).length;
    expect(["request.erased", "run.erased", "job.erased"].map(count)).toEqual(Object.values(planted));
    for (const path of ["/requests", "/runs/finding", "/runs/export", "/jobs", "/grants"])
      expect((await reviewer.get(path)).status, path).toBe(200);
  });

  test("F41: retention takes the same contents, each part out of the index by itself", async () => {
    const world = await startWithJobs(engine, "retention: {payloads: 30d, results: 7d}");
    await plantEverywhere(world);
    const kinds = async () => new Set(Object.values((await search(world.admin, MARKER)).matches).map((m) => m.content));
    expect(await kinds()).toContain("result");
    world.clock.advance(8 * DAY);
    await applyRetention(world.gate);
    expect([...(await kinds())].sort()).toEqual(["context", "fields", "input", "note", "payload", "reason"]);
    expect(await found(world.admin, `owner ${MARKER}`)).toEqual([]);
    world.clock.advance(30 * DAY);
    await applyRetention(world.gate);
    await until(async () => expect(await world.gate.store.engine.scrub()).toBe(true));
    await expectGone(world, engine);
  });

  test("F41: what waits is cancelled, and what runs or is unsettled is named and left whole", async () => {
    const world = await startErasing(engine);
    const { agent, reviewer } = world;
    const held = await agent.submit(about(DEPLOY));
    const unclaimed = await agent.submit(about(WRITE_FILE));
    const running = await agent.submit({ ...about(WRITE_FILE, 1), claim: "mine" });
    const failed = await agent.submit({ ...NOTE, payload: { text: `refuse ${MARKER}` } }, 30);
    const unrelated = await agent.submit(DEPLOY);

    const left = [
      { id: running.id, reason: "executing" },
      { id: failed.id, reason: "unsettled" },
    ];
    const shown = await preview(world);
    expect(shown).toMatchObject({
      requests: 2,
      cancels: [{ id: held.id, action: "deploy" }, { id: unclaimed.id }],
      left,
    });
    expect((await agent.read(held.id)).status).toBe("pending_approval");
    expect(ok(await confirm(world, shown))).toMatchObject({ requests: 2, cancelled: 2, left, newHits: 0 });
    for (const { id } of [held, unclaimed])
      expect(await agent.read(id)).toMatchObject({ status: "cancelled", payload: {} });
    for (const request of [running, failed, unrelated])
      expect(await agent.read(request.id)).toMatchObject({ status: request.status, payload: request.payload });

    ok(await agent.post(`/requests/${running.id}/result`, { claim: "mine", ok: true }));
    await reviewer.resolve(failed, "did_not_run");
    expect(await eraseHits(world)).toMatchObject({ requests: 2, left: [] });
    await expectGone(world, engine);
  });

  test("F41: a confirmation holds only for the hits that were shown, and only an admin can give it", async () => {
    const world = await startErasing(engine);
    const { agent, reviewer, admin } = world;
    const first = await agent.submit(about(DEPLOY));
    const beforeSecond = await preview(world);
    const second = await agent.submit(about(DROP));
    expectProblem(await confirm(world, beforeSecond), 409, "stale_view", "hits have changed");
    const beforeStart = await preview(world);
    await reviewer.approve(first);
    ok(await agent.post(`/requests/${first.id}/claim`, { claim: "mine", digest: first.digest }));
    expectProblem(await confirm(world, beforeStart), 409, "stale_view");

    const shown = await preview(world);
    expectProblem(await confirm(world, shown, { q: "customer", action: "deploy" }), 409, "stale_view");
    expectProblem(await admin.post("/erasures", { q: MARKER }), 400, "invalid_input", "digest");
    expectProblem(await admin.post("/erasures/preview", { agent: "support" }), 400, "invalid_input", "q");
    for (const caller of [reviewer, agent]) {
      expectProblem(await caller.post("/erasures/preview", { q: MARKER }), 403, "forbidden");
      expectProblem(await confirm({ admin: caller }, shown), 403, "forbidden");
    }
    expect((await agent.read(second.id)).erased).toBeUndefined();
    await agent.submit(DROP);
    expect(ok(await confirm(world, shown))).toMatchObject({ requests: 1 });
  });

  test("F41: the search's filters narrow an erasure, and names and a policy that keep the words are reported", async () => {
    const world = await startErasing(engine, { top: `# Ask ${MARKER} about this.` });
    const billing = await world.addAgent("billing");
    const kept = await world.agent.submit(about(DROP));
    await billing.submit({ ...about(DROP), run: `ticket-${MARKER}` });
    expect(await eraseHits(world, { agent: "billing" })).toMatchObject({
      requests: 1,
      names: [`ticket-${MARKER}`],
      inPolicy: true,
    });
    expect(await found(world.reviewer, MARKER)).toEqual([kept.id]);
  });

  test("F41: an index that trails is brought up to date first, or the erasure is refused", async () => {
    const world = await startErasing(engine);
    const { gate, agent, admin } = world;
    const write = gate.store.write;
    // Stops the indexer's writes, and makes each seem to take long.
    const now = performance.now.bind(performance);
    let lateMs = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + lateMs);
    gate.store.write = async () => {
      lateMs += 3000;
      return false;
    };
    await agent.submit(about(DROP));
    const refusal = await previewErasure(gate, admin.actor, { q: MARKER }).catch((problem) => problem);
    gate.store.write = write;
    clock.mockRestore();
    expect(refusal).toMatchObject({ code: "index_behind" });
    expect(await eraseHits(world)).toMatchObject({ requests: 1 });
  });

  test("F41: an erasure that was cut short is found by the same search, and finished", async () => {
    const world = await startErasing(engine);
    const { gate, agent, sql } = world;
    const words = Array.from({ length: 3000 }, (_, n) => `w${n}`).join(" ");
    await agent.submit({ ...DROP, payload: { text: `${MARKER} ${words}` } });
    const { digest } = await preview(world);
    const write = (unit) =>
      sql("select * from search_gaps").then((gaps) =>
        gaps.length > 0 ? Promise.reject(new Error("Crashed")) : gate.store.write(unit),
      );
    const crashing = { ...gate, store: { ...gate.store, write } };
    await expect(eraseSearch(crashing, CLI, { q: MARKER, digest })).rejects.toThrow("Crashed");
    expect(await world.tablesWith(MARKER)).toEqual(["contents"]);
    expect(await preview(world, { q: `${MARKER} w2999` })).toMatchObject({ requests: 1 });
    expect(await preview(world, { q: `${MARKER} w3000` })).toMatchObject({ requests: 0 });
    await eraseHits(world);
    await expectGone(world, engine);
  });

  test("F41: a content that is erased while it is half indexed leaves no term behind", async () => {
    const world = await startErasing(engine);
    const words = Array.from({ length: 20_000 }, (_, n) => `w${n}`).join(" ");
    const request = await world.agent.submit({ ...DROP, payload: { text: `${MARKER} ${words} ${MARKER}` } });
    await indexPayloads(world.gate, () => false);
    await world.erase(request);
    await indexPayloads(world.gate);
    await expectGone(world, engine);
  });

  test("F41: an entry that the indexer had to set aside is searched directly, or named in a refusal", async () => {
    const world = await startErasing(engine);
    const { gate, agent, faults } = world;
    const failing = vi.spyOn(terms, "pieceTerms").mockImplementation(() => {
      throw new Error("Unreadable");
    });
    const { id } = await agent.submit(about(DROP));
    await indexPayloads(gate);
    const refusal = await world.admin.post("/erasures/preview", { q: MARKER });
    failing.mockRestore();
    expectProblem(refusal, 409, "index_behind", id);
    expect(String(faults.splice(0))).toContain("could not index");
    expect(await eraseHits(world)).toMatchObject({ requests: 1 });
    await expectGone(world, engine);
  });

  test("F41: a large erasure lets submissions through between its slices, and reports a hit that came meanwhile", async () => {
    const world = await startErasing(engine);
    const { gate, agent, reviewer } = world;
    await times(160, (n) => agent.submit({ ...about(DROP, n), run: `task-${n}` }));
    const { digest } = await preview(world);
    let late = null;
    const write = async (unit) => {
      const result = await gate.store.write(unit);
      if (result?.contents) late ??= await agent.submit(about(DROP, -1));
      return result;
    };
    const erasure = await eraseSearch({ ...gate, store: { ...gate.store, write } }, CLI, { q: MARKER, digest });
    expect(erasure).toMatchObject({ requests: 160, newHits: 1 });
    const { items } = ok(await reviewer.get("/audit?limit=161"));
    expect(items.findIndex(({ request }) => request === late.id)).toBe(110);
    expect(await found(reviewer, MARKER)).toEqual([late.id]);
  });

  test("F41: a run without requests can be erased", async () => {
    const world = await startErasing(engine);
    const { agent, admin, reviewer } = world;
    await agent.send("PUT", "/runs/chat", { input: MARKER });
    await agent.post("/runs/chat/steps", { kind: "model", name: "answer", content: INJECTION });
    await agent.post("/runs/chat/finish", { output: MARKER });
    expect(await found(reviewer, MARKER)).not.toEqual([]);
    expectProblem(await admin.post("/runs/chat/erase", {}), 400, "invalid_input", "confirm must be true");
    expectProblem(await admin.post("/runs/none/erase", { confirm: true }), 404, "not_found");
    for (const caller of [agent, reviewer])
      expectProblem(await caller.post("/runs/chat/erase", { confirm: true }), 403, "forbidden");
    expect(ok(await admin.post("/runs/chat/erase", { confirm: true }))).toMatchObject({ contents: 4, requests: 0 });
    await expectGone(world, engine);
  });

  test("F41: an output that is erased while its message is being drafted does not reach the outbox", async () => {
    const { gate, agent, admin, sql, tablesWith } = await startWithJobs(engine);
    await agent.send("PUT", "/runs/r", { job: "briefing" });
    let erasing = null;
    // The erasure comes after a collector has read the output, and before it asks for the lock.
    const { content } = gate.store.read;
    const reading = vi.spyOn(gate.store.read, "content").mockImplementation(async (...key) => {
      const text = await content(...key);
      if (key[2] !== "output" || erasing) return text;
      erasing = admin.post("/runs/r/erase", { confirm: true });
      await erasing;
      return text;
    });
    await agent.post("/runs/r/finish", { output: MARKER });
    await collectNews(gate);
    reading.mockRestore();
    expect(ok(await erasing).contents).toBeGreaterThan(0);
    expect(await sql("select event from outbox")).toContainEqual({ event: "job.succeeded" });
    expect(await tablesWith(MARKER)).toEqual([]);
  });
});

test("F41: the commands show what goes and ask, and erase a search's hits or one run", async () => {
  const { start, run, cli, env } = await setUpInstallation("sqlite");
  const { agent, reviewer } = await start();
  // The server indexes it in many pieces, and the command must take the very same ones out.
  const text = `${"filler ".repeat(6000)}ghp_Zq7Rk2Lw9Xc4Vb8Nm3Td6Yh1Jf5Gs0PaUeIo ${MARKER}`;
  const held = await agent.submit({ action: "held.pay", payload: { text } });
  await until(async () =>
    expect(Object.values((await search(reviewer, MARKER)).matches)).toMatchObject([
      { before: expect.stringContaining("[masked]") },
    ]),
  );
  for (const name of ["first", "second"]) await agent.send("PUT", `/runs/${name}`, { input: MARKER });

  expect(await run(["erase-run", "first"])).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect(await cli("erase-run", "first", "--yes")).toMatchObject({ run: "first", contents: 1 });
  const asked = await run(["erase-search", MARKER]);
  expect(asked.code).toBe(1);
  expect(asked.stderr).toMatch(new RegExp(`1 request and 1 run.*any grant.*ends.*cancelled.*${held.id}`, "s"));
  const [, digest] = asked.stderr.match(/--digest (\w+)/);
  expect((await run(["erase-search", MARKER, "--digest", "0"])).stderr).toContain("hits have changed");
  expect(await cli("erase-search", MARKER, "--digest", digest)).toMatchObject({ requests: 1, runs: 1, cancelled: 1 });
  const bytes = bytesIn(env.HOLDPOINT_DATA);
  expect([MARKER, terms.searchTerms(MARKER)[0].slice(3)].filter((trace) => bytes.includes(trace))).toEqual([]);
  expect((await run(["erase-search", MARKER, "--yes"])).stdout).toContain("Nothing has these words");
});
