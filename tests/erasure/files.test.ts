import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { searchTerms } from "@/lib/model/search-terms";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { indexPayloads } from "@/lib/operations/search/index-payloads";
import { DEPLOY, DROP, NOTE, times, until } from "@/tests/api/support";
import { emptyInstallation, setUpInstallation } from "@/tests/operating/installation";
import { found } from "@/tests/search/support";
import { CLI } from "@/tests/support/gate";
import { bytesIn, MARKER, startErasing } from "./support";

/** The index stores only how a term differs from the one before it, so its start may not be there. */
const TRACES = [MARKER, searchTerms(MARKER)[0].slice(3)];
const tracesIn = (folder) => TRACES.filter((trace) => bytesIn(folder).includes(trace));

/** Leaves the marker in the unused part of a page, as SQLite itself does about once in a thousand rows that grow. */
const STRAY_COPY = `pragma secure_delete = off;
  insert into grants (seq, id, agent, action, request, request_id, person, holds, target, created_at, expires_at, used)
    values (999, '', '', '', 0, '', '', '${MARKER}${" ".repeat(1000)}', '', 0, 0, 0);
  delete from grants where seq = 999`;

/** Another program that is in the middle of a read. Returns the way to end it. */
function holdReader(folder) {
  const reader = new Database(join(folder, "holdpoint.db"), { readonly: true });
  onTestFinished(() => void reader.close());
  reader.exec("begin; select count(*) from contents");
  return () => reader.exec("commit");
}

test("while the server runs, an erased content is gone from the file, its log and the index", async () => {
  const { agent, reviewer, erase, folder, gate } = await startErasing("sqlite");
  const long = `${MARKER} ${"filler ".repeat(3000)}${MARKER}`;
  const requests = await times(2, (n) => agent.submit({ ...NOTE, payload: { text: n ? long : MARKER } }, 30));
  expect(await found(reviewer, MARKER)).not.toEqual([]);
  expect(tracesIn(folder)).toEqual(TRACES);
  for (const request of requests) await erase(request);
  expect(tracesIn(folder)).toEqual([]);
  expect(await gate.store.engine.check()).toEqual([]);
});

test("of many requests that share pages, none of the erased leaves a trace and all others stay whole", async () => {
  const { agent, reviewer, folder, gate } = await startErasing("sqlite");
  const word = (n) => `mark${n}ed`;
  const requests = [];
  for (let n = 0; n < 300; n += 20) {
    const payloadOf = (n) => ({ text: `${word(n)} shared ${"x".repeat((n * 37) % 500)}` });
    requests.push(...(await times(20, (more) => agent.submit({ ...DROP, payload: payloadOf(n + more) }))));
    await indexPayloads(gate);
  }
  const doomed = Array.from({ length: 200 }, (_, step) => (step * 131) % 300);
  for (const n of doomed) await eraseRequest(gate, CLI, { id: requests[n].id, confirm: true });
  const bytes = bytesIn(folder);
  const kept = [...requests.keys()].filter((n) => !doomed.includes(n));
  expect([...requests.keys()].filter((n) => bytes.includes(word(n)))).toEqual(kept);
  expect((await found(reviewer, "shared", { limit: 1000 })).sort()).toEqual(kept.map((n) => requests[n].id).sort());
  expect(await gate.store.engine.check()).toEqual([]);
});

test("of grants whose rows have grown and moved, the erased leave no name or value and the others stay whole", async () => {
  const { agent, reviewer, folder, erase } = await startErasing("sqlite");
  const made = await times(40, async (n) => {
    const payload = { to: `value${n}x`, [`name${n}x`]: "any" };
    const request = await reviewer.approve(await agent.submit({ ...DEPLOY, action: `deploy${n}`, payload }));
    const body = { request: request.id, digest: request.digest, free: [`/payload/name${n}x`] };
    const grant = (await reviewer.post("/grants", body)).body;
    await agent.post(`/requests/${request.id}/cancel`);
    return { request, grant };
  });
  for (const { grant } of made) await reviewer.post(`/grants/${grant.id}/revoke`);
  for (const { request } of made.slice(10)) await erase(request);
  const bytes = bytesIn(folder);
  const left = [...made.keys()].filter((n) => bytes.includes(`value${n}x`) || bytes.includes(`name${n}x`));
  expect(left).toEqual([...Array(10).keys()]);
  expect((await reviewer.get(`/grants/${made[9].grant.id}`)).text).toContain("value9x");
  expect((await reviewer.get(`/grants/${made[10].grant.id}`)).body.fields).toEqual([]);
});

test("compact needs the file to itself, and leaves nothing but the rows", async () => {
  const { agent, reviewer, folder, sql, stop, env } = await startErasing("sqlite");
  await reviewer.reject(await agent.submit({ ...DEPLOY, payload: { to: "jane" } }));
  await sql(STRAY_COPY);
  const { run, cli } = await emptyInstallation("sqlite", env);
  expect(await run(["compact"])).toMatchObject({ code: 1, stderr: expect.stringContaining("Stop Holdpoint first") });
  await stop();
  expect(tracesIn(folder)).toContain(MARKER);
  await cli("compact");
  expect(tracesIn(folder)).toEqual([]);
  expect((await run(["audit", "export", "-q", "jane"])).stdout).toContain("request.rejected");
  expect(await cli("audit", "verify")).toMatchObject({ ok: true, absent: 0 });
});

test("a reader that holds the log open is reported, and the server finishes the erasure after it", async () => {
  const { agent, erase, folder } = await startErasing("sqlite");
  const request = await agent.submit({ ...NOTE, payload: { text: MARKER } }, 30);
  const letGo = holdReader(folder);
  expect(await erase(request)).toMatchObject({ lingers: true });
  expect(tracesIn(folder)).toContain(MARKER);
  letGo();
  await until(() => expect(tracesIn(folder)).toEqual([]));
});

test("the command asks first, and erases beside a running server, behind a reader, and after a crash", async () => {
  const { start, run, cli, env } = await setUpInstallation("sqlite");
  const folder = env.HOLDPOINT_DATA;
  const { agent, reviewer, kill } = await start();
  async function ended() {
    const request = await reviewer.reject(await agent.submit({ action: "held.pay", payload: { to: MARKER } }));
    expect(await found(reviewer, MARKER)).toContain(request.id);
    return request.id;
  }

  const first = await ended();
  expect(await run(["erase", first])).toMatchObject({ code: 1, stderr: expect.stringContaining("--yes") });
  expect(tracesIn(folder)).toEqual(TRACES);
  expect(await cli("erase", first, "--yes")).toMatchObject({ contents: 2, lingers: false });
  expect(tracesIn(folder)).toEqual([]);

  const second = await ended();
  const letGo = holdReader(folder);
  expect((await run(["erase", second, "--yes"])).stdout).toContain("Another program is reading");
  letGo();
  await until(() => expect(tracesIn(folder)).toEqual([]));

  const third = await ended();
  await kill();
  await cli("erase", third, "--yes");
  expect(tracesIn(folder)).toEqual([]);
  expect((await run(["audit", "verify"])).stdout).toContain("erased, as the log records: 6");
});
