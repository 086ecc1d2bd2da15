import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listAudit } from "@/lib/operations/audit/list";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { backup } from "@/lib/operations/installation/backup";
import { submitRequest } from "@/lib/operations/requests/submit";
import { indexPayloads } from "@/lib/operations/search/index-payloads";
import { expectProblem, times, until } from "@/tests/api/support";
import { exportLines } from "@/tests/audit/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate, startNode } from "@/tests/support/gate";
import { found, search } from "./support";

const mail = (payload) => ({ action: "email.send", payload });

/** Many requests at once, without the network. */
async function flood({ gate, agent }, count, payloadOf) {
  const actor = await authenticate(gate, agent.key);
  const receipts = await times(count, (n) => submitRequest(gate, actor, { body: JSON.stringify(mail(payloadOf(n))) }));
  return receipts.map(({ request }) => request);
}

describe.each(ENGINES)("searching on %s", (engine) => {
  test("it finds every entry of the requests that have all words, newest first, under the other filters", async () => {
    const gate = await startGate(engine);
    const { agent, reviewer } = gate;
    const jane = await agent.submit(mail({ to: "jane@example.com", body: "Your refund\nORD-4821" }));
    const joe = await agent.submit(mail({ to: "joe@example.com", body: "No refund" }));
    const exact = await (await gate.addAgent("billing")).submit(
      '{"action":"refund","payload":{"refund":9007199254740993}}',
    );
    await reviewer.reject(jane);

    expect(await found(reviewer, "refund")).toEqual([jane.id, exact.id, joe.id, jane.id]);
    expect(await found(reviewer, "ord-4821 JANE@example.com")).toEqual([jane.id, jane.id]);
    expect(await found(reviewer, "9007199254740993")).toEqual([exact.id]);
    for (const words of ["9007199254740992", "jane joe", "refun"]) expect(await found(reviewer, words)).toEqual([]);
    expect(await found(reviewer, "refund", { agent: "billing" })).toEqual([exact.id]);
    expect(await found(reviewer, "refund", { outcome: "rejected", person: reviewer.email })).toEqual([jane.id]);
    expect(await found(reviewer, "refund", { request: joe.id })).toEqual([joe.id]);
    expect(await found(reviewer, "refund", { to: "2020-01-01" })).toEqual([]);

    const first = await search(reviewer, "refund", { limit: 3 });
    expect(first).toMatchObject({ unsearched: 0, payloadStarts: { [exact.id]: '{"refund":9007199254740993}' } });
    expect(await search(reviewer, "refund", { cursor: first.next })).toMatchObject({
      items: [{ request: jane.id }],
      next: null,
    });
    const exported = (await exportLines(gate, "q=jane")).map((line) => JSON.parse(line));
    expect(exported.map(({ type }) => type)).toEqual(["request.submitted", "request.rejected"]);
    expect(exported[0].contents.payload.text).toContain("ORD-4821");
  });

  test("what a person types is text, never a query", async () => {
    const { agent, reviewer } = await startGate(engine);
    const { id } = await agent.submit(mail({ body: "cats and dogs, not near birds" }));
    for (const words of [
      '"cats',
      "cats* AND (dogs",
      "NOT cats",
      "NEAR (cats) & !dogs",
      "'cats':* | \\ \0",
      "^cats -dogs",
    ])
      expect(await found(reviewer, words), words).toEqual([id]);
    expect(await found(reviewer, "cats OR mice")).toEqual([]);
    expectProblem(await reviewer.get("/audit?q=*"), 400, "invalid_input", "q must have a letter or a digit");
    expectProblem(await reviewer.get(`/audit?q=${"a".repeat(201)}`), 400, "invalid_input", "at most 200");
  });

  test("an edited request is found by what the agent sent and by what ran", async () => {
    const { agent, reviewer } = await startGate(engine);
    const { id, digest } = await agent.submit(mail({ to: "wrong@example.com" }));
    await search(reviewer, "wrong");
    await reviewer.post(`/requests/${id}/decision`, {
      decision: "approve",
      digest,
      payload: { to: "right@example.com" },
    });
    for (const words of ["wrong@example.com", "right@example.com"]) expect(await found(reviewer, words)).toContain(id);
  });

  test("F25: each entry shows the payload as it was then, and where it has the words", async () => {
    const { agent, reviewer } = await startGate(engine);
    const { id, digest } = await agent.submit(mail({ amount: 50 }));
    const edit = { decision: "approve", digest, payload: { amount: 5 }, note: `${"so ".repeat(40)}says Zoë Doe.` };
    await reviewer.post(`/requests/${id}/decision`, edit);
    const { items, payloadStarts, earlierPayloadStarts, matches } = await search(reviewer, "zoe");
    const seqOf = (type) => items.find((entry) => entry.type === type).seq;
    expect(payloadStarts).toEqual({ [id]: '{"amount":5}' });
    expect(earlierPayloadStarts).toEqual({ [seqOf("request.submitted")]: '{"amount":50}' });
    expect(matches).toEqual({
      [seqOf("request.approved")]: {
        content: "note",
        before: expect.stringMatching(/^….{40,}says $/),
        match: "Zoë",
        after: ' Doe."',
      },
    });
  });

  test("F41: a search neither finds nor shows a credential, also where a piece or an excerpt would cut it", async () => {
    const { agent, reviewer } = await startGate(engine);
    const secret = "Zq7Rk2Lw9Xc4Vb8Nm3Td6Yh1Jf5Gs0PaUeIo";
    const text = (offset) => `${"a ".repeat(offset / 2)}needle ${"b ".repeat(12)}ghp_${secret} ${"c ".repeat(2000)}`;
    for (const offset of [0, 3940, 4060, 4550]) await agent.submit(mail({ text: text(offset) }));
    await agent.send("PUT", "/runs/task", { input: "needle in postgres://app:Tr0ub4dor3x@db.example.com/shop" });
    for (const guess of [`ghp_${secret}`, secret, "Tr0ub4dor3x"]) expect(await found(reviewer, guess)).toEqual([]);
    const page = await search(reviewer, "needle");
    expect(Object.keys(page.matches)).toHaveLength(5);
    expect(JSON.stringify(page)).not.toMatch(/Zq7R|Tr0ub/);
  });

  test("a long payload is indexed in slices, and found by words that lie far apart", async () => {
    const { gate, agent, reviewer } = await startGate(engine);
    const middle = Array.from({ length: 12_000 }, (_, n) => `w${n}`).join(" ");
    const long = await agent.submit(mail({ body: `alpha ${middle} omega` }));
    await agent.submit(mail({ body: `alpha ${"x".repeat(9000)}` }));
    await indexPayloads(gate, () => false);
    await indexPayloads(gate);
    for (const words of ["omega alpha", "w0 w6000 w11999"]) expect(await found(reviewer, words)).toEqual([long.id]);
  });

  test("a search says what it lacks, and a word in thousands of requests is paged like a rare one", async () => {
    const world = await startGate(engine, { policy: "maxPending: 10000" });
    const { gate, reviewer } = world;
    const filler = (n) => Array.from({ length: 30 }, (_, word) => `t${n}x${word}`).join(" ");
    const requests = await flood(world, 2300, (n) => ({ text: `${n < 2200 ? "common" : "other"} ${filler(n)}` }));
    // As on a slow disk, where a search cannot catch up by itself.
    const write = gate.store.write;
    gate.store.write = (unit) => new Promise((resolve) => setTimeout(resolve, 300)).then(() => write(unit));
    expect((await listAudit(gate, CLI, { q: "common" })).unsearched).toBeGreaterThan(0);
    gate.store.write = write;
    expect(await exportLines(world, "q=common")).toHaveLength(2200);

    await reviewer.reject(requests[0]);
    await reviewer.reject(requests[2299]);
    const ids = [];
    for (let cursor = undefined; cursor !== null; ) {
      const page = await search(reviewer, "common", { limit: 700, ...(cursor && { cursor }) });
      expect(page.unsearched).toBe(0);
      ids.push(...page.items.map(({ request }) => request));
      cursor = page.next;
    }
    expect(ids).toEqual([requests[0], ...requests.slice(0, 2200).reverse()].map(({ id }) => id));
    expect(await found(reviewer, "common", { outcome: "rejected" })).toEqual([requests[0].id]);
    expect(await found(reviewer, "common t77x3")).toEqual([requests[77].id]);
  });

  test("the workers keep the index current, and a copy of the database builds its own", async () => {
    const { gate, agent, reviewer, folder, clock } = await startGate(engine);
    const { id } = await agent.submit(mail({ body: "needle" }));
    const { seq } = await gate.store.read.state();
    await until(async () => expect((await gate.store.read.searchCursor()).seq).toBeGreaterThanOrEqual(seq));
    const copy = join(folder, "copy");
    mkdirSync(copy);
    await backup(gate, CLI, { file: join(copy, "holdpoint.db") });
    const node = await startNode({ HOLDPOINT_DATA: copy }, clock);
    expect(await found(node.api(reviewer.token), "needle")).toContain(id);
  });
});
