import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { WaitingIndex } from "@/db/waiting-index";
import { transition } from "@/lib/records/requests/transition";
import { ENGINES } from "../support/engines";
import { CLI, startGate, startNode } from "../support/gate";

const call = (n, more = {}) => ({ action: "note.add", run: crypto.randomUUID(), payload: { n }, ...more });

it("names every waiting request of a fingerprint, oldest first, in whatever order they come and go", () => {
  const change = fc.record({ seq: fc.integer({ min: 1, max: 12 }), lane: fc.constantFrom("lane", null) });
  const property = fc.property(fc.array(change, { maxLength: 60 }), (changes) => {
    const index = new WaitingIndex();
    for (const { seq, lane } of changes) index.note({ seq, lane, fingerprint: `f${seq % 3}` });
    const waiting = [...new Map(changes.map(({ seq, lane }) => [seq, lane]))].filter(([, lane]) => lane);
    for (const rest of [0, 1, 2]) {
      const seqs = waiting.map(([seq]) => seq).filter((seq) => seq % 3 === rest);
      expect(index.candidates(`f${rest}`) ?? []).toEqual(seqs.sort((a, b) => a - b));
    }
  });
  fc.assert(property, { seed: 1 });
});

it("takes its own commits that came while it read those of others, and none from another log", () => {
  const index = new WaitingIndex();
  const link = (seq, log = "this") => ({ seq, hash: `${log} ${seq}` });
  const commit = (seq, log = "this") =>
    index.follow(link(seq - 1, log), link(seq, log), [{ seq, fingerprint: "f", lane: "lane" }]);
  index.upTo = link(0);
  commit(2);
  commit(3);
  commit(4, "another");
  expect(index.candidates("f")).toBeUndefined();
  commit(1);
  expect([index.upTo, index.candidates("f")]).toEqual([link(3), [1, 2, 3]]);
});

describe.each(ENGINES)("waiting equals on %s", (engine) => {
  it("are found by a node that starts later, and follow what either node does", async () => {
    const world = await startGate(engine);
    const first = await world.agent.submit(call(1));
    const other = (await startNode(world.env, world.clock)).api(world.agent.key);
    expect((await other.post("/requests", call(1, { join: true }))).body.id).toBe(first.id);

    const second = await other.submit(call(2));
    expect(second.flags).toEqual([]);
    expect(await world.agent.submit(call(2))).toMatchObject({ flags: ["duplicate"], related: second.id });

    await other.post(`/requests/${first.id}/cancel`, {});
    expect((await world.agent.submit(call(1))).flags).toEqual([]);
  });

  it("are seen as a transaction has left them, and not as one that was undone had", async () => {
    const world = await startGate(engine);
    const { store } = world.gate;
    const rows = [];
    for (let n = 0; n < 12; n++) rows.push(await store.read.request((await world.agent.submit(call(1))).id));
    const newest = (q) => q.waitingEqualSeqs([rows[0].fingerprint], 1).then((seqs) => Math.max(...seqs));
    let during = 0;
    const undone = store.write(async (tx) => {
      for (const row of rows.slice(1))
        transition(tx, { ...row }, { status: "cancelled", code: "cancelled", actor: CLI, at: row.createdAt });
      await tx.staged.store(connection);
      during = await newest(tx.q);
      throw new Error("Undo it.");
    });
    const { begin } = store.engine;
    let connection = null;
    store.engine.begin = async () => {
      connection = await begin();
      return connection;
    };
    await expect(undone).rejects.toThrow("Undo it.");
    expect(during).toBe(rows[0].seq);
    expect(await newest(store.read)).toBe(rows[11].seq);
  });

  it("include one that an earlier step of the same transaction has added", async () => {
    const world = await startGate(engine);
    const { store } = world.gate;
    const { id } = await world.agent.submit(call(1));
    await world.reviewer.approve(await world.agent.read(id));
    const row = await store.read.request(id);
    expect(await store.read.waitingEqualSeqs([row.fingerprint], 1)).toEqual([]);
    const held = { status: "pending_approval", code: "default", actor: CLI, at: row.updatedAt };
    const [, seen] = await Promise.all([
      store.write(async (tx) => transition(tx, { ...row }, held)),
      store.write((tx) => tx.q.waitingEqualSeqs([row.fingerprint, "another"], 1)),
    ]);
    expect(seen).toEqual([row.seq]);
  });
});
