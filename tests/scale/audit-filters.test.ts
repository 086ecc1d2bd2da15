import { describe, expect, it } from "vitest";
import { submitRequest } from "@/lib/operations/requests/submit";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";

const POLICY = `
maxPending: 100000
rules: [{id: no, when: "has(payload.no)", effect: block}]
`;

describe.each(ENGINES)("combined audit filters on %s", (engine) => {
  it("finds each entry of real submissions once and in order", async () => {
    const { gate, addAgent } = await startGate(engine, { policy: POLICY });
    await addAgent("billing");
    const actors = [...(await gate.config.current()).keys.values()];
    await Promise.all(
      Array.from({ length: 4500 }, (_, n) => {
        const body = { action: n % 2 && n % 901 ? "mail" : "sms", payload: { n, no: n % 4 === 0 || undefined } };
        return submitRequest(gate, actors[n % 2], { body: JSON.stringify(body) });
      }),
    );
    const { read } = gate.store;
    const all = await read.entries({}, "oldest", 10_000);
    const [even, odd] = actors.map(({ name }) => name);
    const counts = [];
    for (const filter of [
      { agent: even, actionKey: "sms" },
      { agent: odd, actionKey: "sms" },
      { agent: even, actionKey: "mail" },
      { agent: even, actionKey: "sms", outcome: "blocked" },
      { agent: even, request: all.find((row) => row.request && row.agent === even).request },
    ]) {
      const wanted = all.filter((row) => Object.entries(filter).every(([name, value]) => row[name] === value));
      counts.push(wanted.length);
      const seqs = wanted.map(({ seq }) => seq);
      const found = async (first, limit, bounds = {}) =>
        (await read.entries({ ...filter, ...bounds }, first, limit)).map(({ seq }) => seq);
      expect(await found("oldest", 5000, { before: 9000 })).toEqual(seqs);
      expect(await found("newest", 1500)).toEqual(seqs.toReversed().slice(0, 1500));
      expect(await found("newest", 5000, { after: 100, before: 4000 })).toEqual(
        seqs.filter((seq) => seq > 100 && seq < 4000).reverse(),
      );
    }
    expect(counts).toEqual([2250, 2, 0, 1125, 1]);
  });
});
