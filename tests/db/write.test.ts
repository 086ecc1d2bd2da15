import { beforeEach, describe, expect, it, vi } from "vitest";
import { Problem } from "@/lib/model/problem";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { withoutWorkers } from "../execution/world";
import { ENGINES } from "../support/engines";
import { CLI, startGate, startNode } from "../support/gate";

const note = (tx, label) => appendAudit(tx, { type: "test.note", actor: CLI, at: 1, data: { label } }).seq;
const labels = async ({ sql }) =>
  (await sql("select data from audit where type = 'test.note' order by seq")).map((row) => JSON.parse(row.data).label);

describe.each(ENGINES)("write() on %s", (engine) => {
  // A worker's write would join a group, and change how it is committed.
  beforeEach(withoutWorkers);

  it("commits the units that wait together, and answers only afterwards", async () => {
    const world = await startGate(engine);
    const { store } = world.gate;
    const events = [];
    store.onCommit(({ before, state }) => events.push(`commit of ${state.seq - before.seq}`));
    await Promise.all(
      ["a", "b", "c"].map((label) => store.write(async (tx) => note(tx, label)).then(() => events.push(label))),
    );
    expect(events).toEqual(["commit of 3", "a", "b", "c"]);
  });

  it("does not keep a write waiting for as long as slow turns of the event loop bring more", async () => {
    const { store } = (await startGate(engine)).gate;
    const commits = [];
    store.onCommit(({ before, state }) => commits.push(state.seq - before.seq));
    const writes = [];
    for (let turn = 0; turn < 20; turn++) {
      const next = new Promise(setImmediate);
      writes.push(store.write(async (tx) => note(tx, "x")));
      // As if a page were being made. A busy machine only makes the first commit smaller.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      await next;
    }
    await Promise.all(writes);
    expect(commits[0]).toBeLessThan(10);
  });

  it("undoes a unit that throws, and keeps its neighbours and the chain", async () => {
    const world = await startGate(engine);
    const { store } = world.gate;
    const results = await Promise.allSettled([
      store.write(async (tx) => note(tx, "before")),
      store.write(async (tx) => {
        note(tx, "undone");
        await tx.q.saveAgent({ name: "undone", createdAt: 1, revokedAt: null });
        throw new Problem("forbidden", "No.");
      }),
      store.write(async (tx) => note(tx, "after")),
    ]);
    expect(results.map((result) => result.status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(await labels(world)).toEqual(["before", "after"]);
    expect((await store.read.agents()).map((agent) => agent.name)).toEqual(["support"]);
    expect(await world.verify()).toMatchObject({ ok: true });
  });

  it("commits a unit that returns an error, and then fails with it", async () => {
    const world = await startGate(engine);
    const written = world.gate.store.write(async (tx) => note(tx, "kept") && new Problem("expired", "Too late."));
    await expect(written).rejects.toMatchObject({ code: "expired" });
    expect(await labels(world)).toEqual(["kept"]);
  });

  it("hands a batch all its inputs at once, and tries a failed batch singly", async () => {
    const world = await startGate(engine);
    const sizes = [];
    const batch = async (tx, inputs) => {
      sizes.push(inputs.length);
      if (inputs.includes("bad")) await tx.q.insertPolicy({ version: null });
      return inputs.map((label) => note(tx, label));
    };
    const results = await Promise.allSettled(["a", "bad", "b"].map((label) => world.gate.store.batch(batch, label)));
    expect(sizes).toEqual([3, 3, 1, 1, 1]);
    expect(results.map((result) => result.reason?.code)).toEqual([undefined, "unavailable", undefined]);
    expect(await labels(world)).toEqual(["a", "b"]);
  });

  it("stores a large group once, without the one whose row the database or its driver refuses", async () => {
    const world = await startGate(engine);
    const unwritable = { request: 1, entry: 1, decision: "approve", person: "x", digest: "x", at: 1 };
    const faults = { 3: { request: 1 }, 25: { ...unwritable, digest: { toJSON: () => 1n } } };
    const batch = async (tx, inputs) => {
      for (const n of inputs) if (faults[n]) tx.staged.decisions.push(faults[n]);
      return inputs.map((n) => note(tx, n));
    };
    const all = Array.from({ length: 40 }, (_, n) => n);
    const results = await Promise.allSettled(all.map((n) => world.gate.store.batch(batch, n)));
    expect(all.filter((n) => results[n].status === "rejected")).toEqual([3, 25]);
    expect(await labels(world)).toEqual(all.filter((n) => !faults[n]));
    expect(await world.verify()).toMatchObject({ ok: true });
  });

  it("never repeats a commit whose outcome is unknown, and says that it may have happened", async () => {
    const world = await startGate(engine);
    const { store } = world.gate;
    const { hurried } = store.engine;
    const { commit } = hurried;
    const batch = async (tx, inputs) => {
      vi.spyOn(hurried, "commit").mockImplementationOnce(async (announce) => {
        await commit(announce);
        throw new Error("The connection was lost.");
      });
      return inputs.map((label) => note(tx, label));
    };
    await expect(store.batch(batch, "once")).rejects.toMatchObject({
      code: "unavailable",
      message: expect.stringContaining("may or may not"),
    });
    expect(await labels(world)).toEqual(["once"]);
  });

  it.runIf(engine === "postgres")("gives up on a slow statement, but never on a migration's", async () => {
    const { gate } = await startGate(engine);
    const slowly = (method) =>
      gate.store.write(async () => {
        const connection = await gate.store.engine.begin();
        vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
        const done = connection[method]("select pg_sleep(0.2)");
        vi.advanceTimersByTime(3_600_000);
        vi.useRealTimers();
        await done;
      });
    await slowly("execUntimed");
    await expect(slowly("exec")).rejects.toMatchObject({ cause: "Query read timeout" });
  });

  it("shows readers nothing before the commit", async () => {
    const { store } = (await startGate(engine)).gate;
    const during = await store.write(async (tx) => {
      await tx.q.saveAgent({ ...(await tx.q.agents())[0], name: "new" });
      return [(await tx.q.agents()).length, (await store.read.agents()).length];
    });
    expect(during).toEqual([2, 1]);
    expect(await store.read.agents()).toHaveLength(2);
  });

  it("orders the writes of two processes into one chain", async () => {
    const world = await startGate(engine);
    const other = await startNode(world.env, world.clock);
    const writeTwenty = async ({ store }) => {
      for (let count = 0; count < 20; count++) await store.write(async (tx) => note(tx, "x"));
    };
    await Promise.all([writeTwenty(world.gate), writeTwenty(other.gate)]);
    expect(await labels(world)).toHaveLength(40);
    expect(await world.verify()).toMatchObject({ ok: true });
  });

  it("keeps a query's parameters out of its error", async () => {
    const { store } = (await startGate(engine)).gate;
    const row = { version: 1, text: "confidential words", appliedBy: "cli", appliedAt: 1 };
    await store.write((tx) => tx.q.insertPolicy(row));
    const error = await store.write((tx) => tx.q.insertPolicy(row)).catch((thrown) => thrown);
    expect(error.code).toBe("unavailable");
    expect(`${error.stack} ${error.cause}`).not.toContain("confidential");
  });
});
