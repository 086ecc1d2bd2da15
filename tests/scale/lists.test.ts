import { describe, expect, it } from "vitest";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";

const POLICY = `
rules:
  - {id: yes, when: "payload.n == 0", action: "*", effect: allow}
  - {id: no, when: "payload.n == 1", effect: block}
`;

describe.each(ENGINES)("lists on %s", (engine) => {
  it("gives for each combination of filters, page by page, what filtering all requests gives", async () => {
    const world = await startGate(engine, { policy: POLICY });
    // So many that a list first looks where each agent's requests begin.
    const agents = [world.agent];
    for (let n = 0; n < 24; n++) agents.push(await world.addAgent(`agent-${n}`));
    const all = [];
    for (let n = 0; n < 90; n++) {
      const body = { action: n % 5 < 3 ? "Mail" : "sms", run: `run-${n % 2}`, payload: { n: (n % 7) % 4, serial: n } };
      const request = await agents[n % 3 ? 0 : (n / 3) % agents.length].submit(body);
      all.unshift(n % 7 === 2 ? await world.reviewer.reject(request) : request);
    }

    let filters = [{}];
    const values = {
      status: ["pending_approval", "rejected", "blocked", "expired"],
      agent: ["support", "agent-1"],
      action: ["Mail"],
      run: ["run-1"],
    };
    for (const [name, options] of Object.entries(values))
      filters = filters.flatMap((filter) => [filter, ...options.map((value) => ({ ...filter, [name]: value }))]);
    for (const filter of filters) {
      const listed = [];
      for (let cursor = ""; cursor !== null; ) {
        const { body } = await world.reviewer.get(
          `/requests?${new URLSearchParams({ ...filter, limit: "8", cursor })}`,
        );
        listed.push(...body.items.map(({ id }) => id));
        cursor = body.next;
      }
      const wanted = all.filter((request) => Object.entries(filter).every(([name, value]) => request[name] === value));
      expect(listed, JSON.stringify(filter)).toEqual(wanted.map(({ id }) => id));
    }

    const oldest = await world.gate.store.read.requests({}, "oldest", 9);
    expect(oldest.map(({ id }) => id)).toEqual(
      all
        .slice(-9)
        .map(({ id }) => id)
        .reverse(),
    );
    const times = await world.gate.store.read.lastRequestTimes(
      (await world.gate.store.read.agents()).map(({ name }) => name),
    );
    expect(times).toHaveLength(agents.length);
    for (const { agent, at } of times)
      expect(new Date(at).toISOString()).toBe(all.find((request) => request.agent === agent).createdAt);
  });
});
