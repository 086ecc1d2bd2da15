import { beforeEach, describe, expect, it } from "vitest";
import { openStore } from "@/db/store";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { withoutWorkers } from "../execution/world";
import { ENGINES } from "../support/engines";
import { CLI, startGate } from "../support/gate";

const noteAll = async (tx, labels) =>
  labels.map((label) => appendAudit(tx, { type: "test.note", actor: CLI, at: 1, data: { label } }).seq);
const labels = async ({ sql }) =>
  (await sql("select data from audit where type = 'test.note' order by seq")).map((row) => JSON.parse(row.data).label);
const secondStore = ({ env }) =>
  openStore(
    env.HOLDPOINT_DATABASE_URL ? { url: env.HOLDPOINT_DATABASE_URL } : { file: `${env.HOLDPOINT_DATA}/holdpoint.db` },
  );

describe.each(ENGINES)("later() on %s", (engine) => {
  // A worker's write would take it along.
  beforeEach(withoutWorkers);

  it("shares the next write's commit, and is seen by that write", async () => {
    const world = await startGate(engine);
    const { store } = world.gate;
    const commits = [];
    store.onCommit(({ before, state }) => commits.push(state.seq - before.seq));
    store.later(noteAll, "later");
    await store.write((tx) => noteAll(tx, ["next"]));
    expect(await labels(world)).toEqual(["later", "next"]);
    expect(commits).toEqual([2]);
  });

  it("is seen by a write whose batch was waiting already, also when the callers go in halves", async () => {
    const world = await startGate(engine);
    const { store } = world.gate;
    const others = (tx, inputs) => noteAll(tx, inputs);
    const before = Array.from({ length: 20 }, () => store.batch(others, "before"));
    store.later(noteAll, "later");
    await Promise.all([...before, store.batch(others, "after")]);
    expect((await labels(world)).filter((label) => label !== "before")).toEqual(["later", "after"]);
  });

  it("is stored by itself when no write comes", async () => {
    const world = await startGate(engine);
    world.gate.store.later(noteAll, "alone");
    await expect.poll(() => labels(world)).toEqual(["alone"]);
  });

  it("fails no other write", async () => {
    const world = await startGate(engine);
    world.gate.store.later(() => Promise.reject(new Error("Lost.")), null);
    await world.gate.store.batch(noteAll, "kept");
    expect(await labels(world)).toEqual(["kept"]);
  });

  it("is stored on close", async () => {
    const world = await startGate(engine);
    const store = await secondStore(world);
    store.later(noteAll, "last");
    await store.close();
    expect(await labels(world)).toEqual(["last"]);
  });

  it("is stored on close also if it follows from a write that the close waits for", async () => {
    const world = await startGate(engine);
    const store = await secondStore(world);
    const answered = store.batch(noteAll, "written").then(() => store.later(noteAll, "told"));
    await store.close();
    await answered;
    expect(await labels(world)).toEqual(["written", "told"]);
  });
});
