import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { parseExact } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { cancelRequest } from "@/lib/operations/requests/cancel";
import { decideRequest } from "@/lib/operations/requests/decide";
import { submitRequest } from "@/lib/operations/requests/submit";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { transition } from "@/lib/records/requests/transition";
import { openBareGate } from "../execution/world";
import { ENGINES, hasPostgres } from "../support/engines";
import { CLI, startGate } from "../support/gate";

const POLICY = "rules: [{id: two, action: '*', when: 'payload.n > 0', effect: hold, approvals: 2}]";

/** Two nodes with an index and one command without, none of which does anything unless the test says so. */
async function installation(engine) {
  const world = await startGate(engine, { policy: POLICY });
  await world.addUser("second@example.com", "reviewer");
  const [agent] = (await world.gate.config.current()).keys.values();
  await world.stop();
  const gates = [await openBareGate(world.env), await openBareGate(world.env), await openBareGate(world.env)];
  const [one, other, command] = gates;
  for (const node of [one, other]) await node.store.read.loadWaitingIndex();
  const submit = async (gate, n) => {
    const body = JSON.stringify({ action: "note.add", run: crypto.randomUUID(), payload: { n } });
    return (await submitRequest(gate, agent, { body })).request;
  };
  const edit = (gate, { id, digest }, n) =>
    decideRequest(gate, world.reviewer.actor, { id, digest, decision: "approve", payload: parseExact(`{"n":${n}}`) });
  const fingerprintOf = async ({ id }) => (await one.store.read.request(id)).fingerprint;
  return { sql: world.sql, agent, gates, one, other, command, submit, edit, fingerprintOf };
}

const indexOf = (gate) => gate.store.engine.reader.waiting.index;

const pad = (gate, entries) =>
  gate.store.write(async (tx) => {
    for (let n = 0; n < entries; n++) appendAudit(tx, { type: "gate.resumed", actor: CLI, at: 0, data: {} });
  });

it.runIf(hasPostgres)(
  "a write finds another node's waiting equal while every reading connection is taken",
  async () => {
    const { one, other, submit, fingerprintOf } = await installation("postgres");
    const fingerprint = await fingerprintOf(await submit(other, 1));
    const pool = Reflect.get(one.store.engine.reader.db, "$client");
    const taken = await Promise.all(Array.from({ length: pool.options.max }, () => pool.connect()));
    try {
      expect(await one.store.write((tx) => tx.q.waitingEqualSeqs([fingerprint], 1))).toHaveLength(1);
    } finally {
      for (const client of taken) client.release();
    }
  },
);

describe.each(ENGINES)("waiting equals on %s", (engine) => {
  it("are taken in by an idle server before anything is looked up", async () => {
    const world = await startGate(engine);
    const other = await openBareGate(world.env);
    const [agent] = (await other.config.current()).keys.values();
    const { request } = await submitRequest(other, agent, { body: '{"action": "note.add", "payload": {}}' });
    const { seq, fingerprint } = await other.store.read.request(request.id);
    await vi.waitFor(() => expect(indexOf(world.gate).candidates(fingerprint)).toEqual([seq]), 30_000);
  });

  it("are named by an erasure in a command, which loads no index for that", async () => {
    const { agent, one, command, submit } = await installation(engine);
    const [ended, waiting] = [await submit(one, 1), await submit(one, 1)];
    await cancelRequest(one, agent, { id: ended.id });
    const order = { id: ended.id, confirm: true };
    expect((await eraseRequest(command, CLI, order)).equal).toEqual([waiting.id]);
    expect(indexOf(command).upTo).toBeNull();
  });

  it("are found by a node that is far behind, which does not catch up under the lock", async () => {
    const { one, other, submit } = await installation(engine);
    const first = await submit(other, 1);
    await pad(other, 10_001);
    const before = indexOf(one).upTo;
    expect((await submit(one, 1)).related).toBe(first.id);
    expect((await submit(one, 2)).flags).toEqual([]);
    expect(indexOf(one).upTo).toEqual(before);
  });

  it("are found after the database has lost its last commits and taken others in their place", async () => {
    const { sql, one, other, submit, fingerprintOf } = await installation(engine);
    const { seq, hash } = await one.store.read.state();
    for (const n of [1, 2]) await submit(one, n);
    await sql(`delete from requests; delete from contents where entry > ${seq}; delete from audit where seq > ${seq};
      delete from queues; delete from lanes; delete from runs; update state set seq = ${seq}, hash = '${hash}'`);
    await one.changes.catchUp();
    const [first, second] = [await submit(other, 3), await submit(other, 4)];
    expect(await one.changes.catchUp(), "the other node's commits are news").toBe(true);
    expect((await submit(one, 3)).related).toBe(first.id);
    await one.store.read.loadWaitingIndex();
    expect(indexOf(one).candidates(await fingerprintOf(second))).toHaveLength(1);
    expect((await submit(one, 4)).related).toBe(second.id);
    expect((await submit(one, 1)).flags).toEqual([]);
  });

  it("are those that a scan of the table finds, whatever nodes and commands do, and leave nothing behind", async () => {
    const { sql, agent, gates, one, other, submit, edit, fingerprintOf } = await installation(engine);
    const ids = [];
    const fingerprints = [];
    for (const n of [0, 1, 2]) {
      ids.push((await submit(one, n)).id);
      fingerprints.push(await fingerprintOf({ id: ids[n] }));
    }
    const move = (tx, row, status) => transition(tx, row, { status, code: "default", actor: CLI, at: row.updatedAt });
    const toggle = async (tx, { id }) => {
      const row = await tx.q.request(id);
      if (row.status === "approved") move(tx, row, "pending_approval");
      else if (row.status === "pending_approval") move(tx, row, "approved");
    };
    const undone = new Problem("wrong_status", "Undo it.");
    const operations = {
      submit: async (gate, _, n) => ids.push((await submit(gate, n)).id),
      edit,
      cancel: (gate, { id }) => cancelRequest(gate, agent, { id }),
      async erase(gate, { id }) {
        const order = { id, confirm: true };
        await cancelRequest(gate, agent, { id });
        await eraseRequest(gate, CLI, order);
      },
      toggle: (gate, row) => gate.store.write((tx) => toggle(tx, row)),
      undo: (gate, row) =>
        gate.store.write(async (tx) => {
          await toggle(tx, row);
          throw undone;
        }),
      catchUp: (gate) => gate !== gates[2] && gate.store.read.loadWaitingIndex(),
      lookUp: (gate) => gate.store.read.waitingEqualSeqs(fingerprints, 1),
    };
    const scan = async (fingerprint) =>
      (await sql(`select seq from requests where fingerprint = '${fingerprint}' and status = 'pending_approval'`))
        .map(({ seq }) => Number(seq))
        .sort((a, b) => a - b);
    const operation = fc.record({
      name: fc.constantFrom("submit", "edit", ...Object.keys(operations)),
      gate: fc.nat(2),
      back: fc.nat(5),
      n: fc.nat(2),
    });
    const rounds = fc.sample(fc.array(operation, { minLength: 1, maxLength: 4 }), { seed: 1, numRuns: 50 });
    for (const [at, round] of rounds.entries()) {
      const rows = await Promise.all(round.map(({ back }) => one.store.read.request(ids.at(-1 - (back % ids.length)))));
      const done = await Promise.allSettled(
        round.map(({ name, gate, n }, position) => operations[name](gates[gate], rows[position], n)),
      );
      // Many are refused, since a request need not be in the status for them.
      for (const { reason } of done.filter((one) => one.status === "rejected"))
        expect(reason.toJSON().status).toBeLessThan(500);
      const [count, fingerprint] = [1 + (at % 2), fingerprints[at % 3]];
      const newest = (await scan(fingerprint)).slice(-count);
      const find = async (q) => (await q.waitingEqualSeqs([fingerprint], count)).sort((a, b) => a - b).slice(-count);
      for (const { store } of gates)
        expect(await (at % 4 < 2 ? find(store.read) : store.write(({ q }) => find(q)))).toEqual(newest);
    }
    for (const node of [one, other]) {
      await node.store.read.loadWaitingIndex();
      for (const fingerprint of fingerprints)
        expect(indexOf(node).candidates(fingerprint) ?? []).toEqual(await scan(fingerprint));
    }
  });

  it("are forgotten under a payload that was edited again, or erased while the node was not looking", async () => {
    const { agent, one, other, submit, edit, fingerprintOf } = await installation(engine);
    const edited = await edit(one, await submit(one, 1), 2);
    const erased = await submit(one, 4);
    const gone = [await fingerprintOf(edited), await fingerprintOf(erased)];
    expect(gone.map((fingerprint) => indexOf(one).candidates(fingerprint)?.length)).toEqual([1, 1]);
    await edit(one, edited, 3);
    const order = { id: erased.id, confirm: true };
    await cancelRequest(other, agent, { id: erased.id });
    await eraseRequest(other, CLI, order);
    await one.store.read.loadWaitingIndex();
    expect(gone.map((fingerprint) => indexOf(one).candidates(fingerprint))).toEqual([undefined, undefined]);
  });
});
