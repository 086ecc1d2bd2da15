import { expect, onTestFinished, vi } from "vitest";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { takeDue } from "@/lib/operations/execution/take";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { listAttention } from "@/lib/operations/requests/attention";
import { reviewRequest } from "@/lib/operations/requests/review";
import { closeGate, openGate } from "@/lib/records/gate";
import { readSettings } from "@/lib/server/settings";
import { Workers } from "@/lib/server/workers";
import { createTransports } from "@/lib/transports/transports";
import { CLI, createClock, startGate, startNode } from "../support/gate";
import { startHttpTarget } from "../support/targets";

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

/** Answers of the target. */
export const reply =
  (status, body = { ok: true }, headers = {}) =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
export const drop = (response) => response.destroy();
export const busy = (seconds) => reply(429, {}, { "retry-after": String(seconds) });

/** An answer that is held back until the test gives it. */
export function slow() {
  const waiting = [];
  return Object.assign((response) => waiting.push(response), {
    arrived: (count = 1) => eventually(() => expect(waiting).toHaveLength(count)),
    finish(answer = reply(200)) {
      for (const response of waiting.splice(0)) answer(response);
    },
  });
}

/** A target that gives the queued answers in turn, and then its standing one. */
export async function startTarget() {
  const queued = [];
  let standing = reply(200);
  const target = await startHttpTarget((_request, response, { url }) =>
    url === "/marker" ? reply(200)(response) : (queued.shift() ?? standing)(response),
  );
  onTestFinished(target.close);
  return {
    ...target,
    next: (...answers) => queued.push(...answers),
    always(answer) {
      standing = answer;
    },
    calls: () => target.received.filter(({ url }) => url !== "/marker"),
  };
}

/** Everything is allowed but `held.*`. JSON is YAML too. */
export function policyFor(url, { crm = {}, connectors = {}, actions = {}, rules = [], ...rest } = {}) {
  return JSON.stringify({
    connectors: { crm: { type: "http", baseUrl: url, ...crm }, ...connectors },
    actions: {
      pay: { connector: "crm", call: "POST /payments" },
      "held.pay": { connector: "crm", call: "POST /payments" },
      put: { connector: "crm", call: "PUT /records", idempotent: true },
      get: { connector: "crm", call: "GET /records", readOnly: true },
      marker: { connector: "crm", call: "GET /marker", readOnly: true },
      ...actions,
    },
    rules: [{ id: "all", action: "*", effect: "allow" }, { id: "held", action: "held.*", effect: "hold" }, ...rules],
    ...rest,
  });
}

/** Servers that the test starts from now on run no workers, so every commit is of the test's own making. */
export function withoutWorkers() {
  const start = vi.spyOn(Workers.prototype, "start").mockImplementation(() => {});
  onTestFinished(() => start.mockRestore());
}

/** A gate without a server or workers, whose every step is the test's to take. */
export async function openBareGate(env, clock = createClock()) {
  const gate = await openGate({
    location: readSettings(env).location,
    transports: createTransports(env),
    now: clock.now,
  });
  onTestFinished(() => closeGate(gate));
  return gate;
}

/** A gate with one HTTP target behind the connector `crm`. */
export async function startWorld(engine, { env = {}, ...policy } = {}) {
  const base = await startGate(engine, { env });
  // Started last so that it closes first: a call that a failed test left hanging would hold up the gate's stop.
  const target = await startTarget();
  await base.applyPolicy(policyFor(target.url, policy));
  const world = {
    ...base,
    target,
    changePolicy: (changes) => world.applyPolicy(policyFor(target.url, { ...policy, ...changes })),
    send: (action, payload = {}, wait = 0) => world.agent.submit({ action, payload }, wait),
    /** Submits, and waits for the ending. */
    run: (action, payload = {}) => world.send(action, payload, 30),
    read: ({ id }) => world.agent.read(id),
    ended: ({ id }) => world.agent.read(id, 30),
    until: (request, expected) =>
      eventually(async () => {
        const seen = await world.read(request);
        expect(seen).toMatchObject(expected);
        return seen;
      }),
    waitsForRetry: (request, attempts = 1) =>
      world.until(request, { status: "approved", cause: { code: "retry" }, attempts }),
    /** A connector takes its requests in the order they fell due, so whatever was due has started after this. */
    drain: async () => expect((await world.run("marker")).status).toBe("completed"),
    pause: (paused = true) => setPaused(world.gate, CLI, { paused }),
    attention: () => listAttention(world.gate, world.reviewer.actor),
    listed: async () =>
      (await world.attention()).map(({ connector, status, fault, count }) => [connector, status, fault, count]).sort(),
    review: ({ id }) => reviewRequest(world.gate, world.reviewer.actor, { id }),
    history: async ({ id }) =>
      (await world.reviewer.get(`/audit?request=${id}`)).body.items.map((entry) => entry.type).reverse(),
    /** Stops the node, and goes on with a new one. */
    async restart(changedEnv = {}) {
      await world.stop();
      world.env = { ...world.env, ...changedEnv };
      const node = await startNode(world.env, base.clock);
      onTestFinished(() => expect(node.faults.filter((error) => error.code !== "unavailable")).toEqual([]));
      Object.assign(world, node, {
        agent: { ...world.agent, ...node.api(world.agent.key) },
        reviewer: { ...world.reviewer, ...node.api(world.reviewer.token) },
      });
    },
    applyPolicy: (text) => applyPolicy(world.gate, CLI, { text, erase: true }),
    verify: () => verifyAudit(world.gate, CLI),
    /** Approves a held request, and has it taken by a node that then neither renews its lease nor answers. */
    async abandon(request) {
      await world.pause();
      await world.reviewer.approve(request);
      await world.stop();
      const gate = await openBareGate(world.env, base.clock);
      await setPaused(gate, CLI, { paused: false });
      const [work] = await takeDue(gate, "crm", 0);
      await world.restart();
      return { gate, work };
    },
  };
  return world;
}
