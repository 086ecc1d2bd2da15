import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseExact } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { sendCall } from "@/lib/operations/execution/send";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { takeDue } from "@/lib/operations/execution/take";
import { addGrant } from "@/lib/operations/grants/add";
import { revokeGrant } from "@/lib/operations/grants/revoke";
import { addAgent } from "@/lib/operations/identity/add-agent";
import { addUser } from "@/lib/operations/identity/add-user";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { changeRole } from "@/lib/operations/identity/change-role";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { cancelRequest } from "@/lib/operations/requests/cancel";
import { claimRequest } from "@/lib/operations/requests/claim";
import { decideRequest } from "@/lib/operations/requests/decide";
import { decideRequests } from "@/lib/operations/requests/decide-many";
import { getRequest } from "@/lib/operations/requests/get";
import { reportResult } from "@/lib/operations/requests/report";
import { resolveRequest } from "@/lib/operations/requests/resolve";
import { submitRequest } from "@/lib/operations/requests/submit";
import { closeGate, openGate } from "@/lib/records/gate";
import { gaugesFor } from "@/lib/records/guards/limits";
import { requestUse } from "@/lib/records/guards/meters";
import { readSettings } from "@/lib/server/settings";
import { createTransports } from "@/lib/transports/transports";
import { drop, reply, startTarget } from "../execution/world";
import { ENGINES, envFor } from "../support/engines";
import { CLI } from "../support/gate";
import { ATTEMPTS, EXPIRY, FORBIDDEN, GRANT, LARGE, MINUTE, Model, PEOPLE, REPORT_WITHIN } from "./model";

const ACTIONS = ["pay", "put", "own"];
const ANSWERS = { success: reply(200), refusal: reply(401), busy: reply(429), "no answer": drop };
const FATES = [...Object.keys(ANSWERS), "crash before sending", "crash before recording"];

const of = fc.constantFrom;
/** Mostly a request whose status suits the step, so that long histories arise; sometimes any. */
const which = fc.record({ back: fc.nat(3), suited: of(true, true, true, false) });
const token = of("the-first-claim-token", "the-second-claim-token");
const effect = of("allow", "allow", "hold", "hold", "hold", "hold", "block");
const person = of(...PEOPLE);
const amount = of(5, 5, 5, 70, 70, 2000, 2000, 3000, FORBIDDEN);
const approvers = PEOPLE.slice(0, 2);
const large = of(null, { approvals: 2 }, { approvals: 3 }, { approvers }, { approvers, approvals: 2 });
const step = (weight, name, ...inputs) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...inputs) });
const steps = fc.array(
  fc.oneof(
    step(9, "submit", of(...ACTIONS), amount),
    step(6, "approve", which, person, fc.boolean()),
    step(4, "approve", which, person, of(true, true, false), amount),
    step(2, "decideTogether", of("approve", "approve", "approve", "reject"), person, fc.boolean()),
    step(4, "allowSimilar", which, person),
    step(6, "submitLikeGranted", amount),
    step(1, "revoke", fc.nat(1)),
    step(1, "leave", of(...PEOPLE.slice(1), ...Array(5).fill(null))),
    step(1, "reject", which, person),
    step(1, "cancel", which),
    step(4, "claim", which, token, of(true, true, false)),
    step(1, "report", which, token),
    step(4, "retry", which, person),
    step(6, "work", of(...FATES)),
    step(2, "wait", of(1, 1, 25, 61)),
    step(2, "sweep"),
    step(2, "changePolicy", fc.record({ pay: effect, put: effect, own: effect, path: of("v1", "v1", "v2"), large })),
    step(1, "pause", of(true, false, false)),
    step(1, "restart"),
  ),
  { maxLength: 200, size: "max" },
);

function policyText(url, policy) {
  const cost = "payload.amount";
  const call = {
    cost,
    connector: "crm",
    call: `POST /${policy.path}`,
    retry: { attempts: ATTEMPTS, firstDelay: "1ms" },
  };
  return JSON.stringify({
    expireAfter: `${EXPIRY / MINUTE}m`,
    connectors: { crm: { type: "http", baseUrl: url, concurrency: 200 } },
    actions: {
      pay: call,
      put: { ...call, idempotent: true },
      own: { cost, reportWithin: `${REPORT_WITHIN / MINUTE}m` },
    },
    rules: [
      ...ACTIONS.map((action) => ({ id: action, action, effect: policy[action] })),
      { id: "forbidden", when: `payload.amount == ${FORBIDDEN}`, effect: "block" },
      ...(policy.large ? [{ id: "large", when: `payload.amount > ${LARGE}`, effect: "hold", ...policy.large }] : []),
    ],
    limits: [{ id: "spend", count: "cost", max: 1_000_000, per: "30d" }],
  });
}

/** Whether the operation was accepted. Anything but a refusal is a fault. */
const accepted = (operation) =>
  operation.then(
    () => true,
    (error) => (error instanceof Problem && error.toJSON().status < 500 ? false : Promise.reject(error)),
  );

/** The running counts must be what counting the requests gives. */
async function expectCounts(gate, model, rows) {
  const { read } = gate.store;
  const lanes = (await read.lanes()).flatMap(({ lane, pending }) => Array(pending).fill(lane));
  const waiting = rows.filter(({ status }) => status === "pending_approval");
  expect(lanes.sort()).toEqual(waiting.map(({ lane }) => lane).sort());

  const use = requestUse({ agent: "support", run: "any", action: "pay", cost: 1 }, model.now);
  const [{ key }] = gaugesFor((await gate.config.current()).policy, use);
  const sharing = ["pending_approval", "approved", "executing", "completed", "outcome_unknown"];
  const spent = model.requests.reduce((sum, { status, amount }) => sum + (sharing.includes(status) ? amount : 0), 0);
  expect((await read.tallies([key], model.now)).get(key)?.taken ?? 0).toBe(spent * 1_000_000);

  const grants = (await read.grantPage({}, 1000)).reverse();
  expect(grants.map(({ used }) => used)).toEqual(model.grants.map(({ used }) => used));
}

async function play(env, target, script) {
  const model = new Model();
  const open = () =>
    openGate({ location: readSettings(env).location, transports: createTransports({}), now: () => model.now });
  let gate = await open();
  const agent = await authenticate(gate, (await addAgent(gate, CLI, { name: "support" })).key);
  for (const email of PEOPLE) await addUser(gate, CLI, { email, role: "reviewer" });
  const as = (email) => ({ kind: "user", email, role: model.deciders.has(email) ? "reviewer" : "auditor" });
  /** Each request as it was first shown. */
  const shown = [];
  const grantIds = [];
  const look = async ({ n, version }, again = true) => {
    const { id, digest } = again ? await getRequest(gate, as(PEOPLE[0]), shown[n]) : shown[n];
    return [{ id, digest }, again ? version : 0];
  };
  /** A step on one request, which the product must accept exactly if the model does. */
  const on =
    (statuses, both) =>
    async ({ back, suited }, ...inputs) => {
      const candidates = model.requests.filter(({ status }) => !suited || statuses.includes(status));
      const request = candidates.at(-1 - (back % candidates.length));
      if (!request) return;
      const [expected, operation] = await both(request, shown[request.n], ...inputs);
      expect(await accepted(operation)).toBe(expected);
    };
  const actions = {
    async submit(action, amount) {
      const body = JSON.stringify({ action, payload: { n: model.submit(action, amount).n, amount } });
      shown.push((await submitRequest(gate, agent, { body })).request);
    },
    submitLikeGranted: (amount) => model.grants.length > 0 && actions.submit(model.grants.at(-1).action, amount),
    approve: on(["pending_approval"], async (request, _, email, looksAgain, amount) => {
      const [seen, version] = await look(request, looksAgain);
      const payload = amount && parseExact(JSON.stringify({ n: request.n, amount }));
      const expected = model.approve(request, email, version, amount);
      return [expected, decideRequest(gate, as(email), { ...seen, decision: "approve", payload })];
    }),
    reject: on(["pending_approval"], (request, { id }, email) => [
      model.reject(request, email),
      decideRequest(gate, as(email), { id, decision: "reject" }),
    ]),
    async decideTogether(decision, email, looksAgain) {
      const group = model.requests.slice(-4);
      if (group.length === 0 || !model.deciders.has(email)) return;
      const seen = await Promise.all(group.map((request) => look(request, looksAgain)));
      const { items } = await decideRequests(gate, as(email), { decision, items: seen.map(([item]) => item) });
      expect(items.map(({ ok }) => ok)).toEqual(group.map((request, i) => model[decision](request, email, seen[i][1])));
    },
    allowSimilar: on(["approved", "completed"], async (request, _, email) => {
      const [{ id, digest }] = await look(request);
      const terms = { free: ["/payload/n", "/payload/amount"], for: `${GRANT.ms / MINUTE}m`, uses: GRANT.uses };
      const making = addGrant(gate, as(email), { request: id, digest, ...terms });
      return [model.allowSimilar(request, email), making.then((grant) => grantIds.push(grant.id))];
    }),
    async revoke(back) {
      if (back >= grantIds.length) return;
      model.revoke(model.grants.at(-1 - back));
      await revokeGrant(gate, CLI, { id: grantIds.at(-1 - back) });
    },
    async leave(email) {
      if (!model.deciders.has(email)) return;
      model.leave(email);
      await changeRole(gate, CLI, { email, role: "auditor" });
    },
    cancel: on(["pending_approval", "approved"], (request, { id }) => [
      model.cancel(request),
      cancelRequest(gate, agent, { id }),
    ]),
    claim: on(["approved", "executing"], async (request, _, claim, edited) => {
      const [seen] = await look(request);
      return [model.claim(request, claim, edited), claimRequest(gate, agent, { ...seen, claim, edited })];
    }),
    report: on(["executing", "outcome_unknown"], (request, { id }, claim) => [
      model.report(request, claim),
      reportResult(gate, agent, { id, claim, ok: true }),
    ]),
    retry: on(["failed", "outcome_unknown"], async (request, { id }, email) => {
      const { attempts } = await getRequest(gate, as(PEOPLE[0]), { id });
      return [model.retry(request, email), resolveRequest(gate, as(email), { id, resolution: "retry", attempts })];
    }),
    async work(fate) {
      model.work(fate);
      target.always(ANSWERS[fate] ?? ANSWERS.success);
      for (const work of (await takeDue(gate, "crm", 0)) ?? []) {
        const record = fate === "crash before sending" ? null : await sendCall(gate, work);
        if (fate in ANSWERS) await record();
      }
    },
    wait(minutes) {
      model.now += minutes * MINUTE;
    },
    sweep: () => sweepDeadlines(gate).then(() => model.sweep()),
    changePolicy: (policy) =>
      applyPolicy(gate, CLI, { text: policyText(target.url, Object.assign(model.policy, policy)) }),
    pause: (paused) => setPaused(gate, CLI, { paused: Object.assign(model, { paused }).paused }),
    async restart() {
      await closeGate(gate);
      gate = await open();
    },
  };

  try {
    for (const [name, ...inputs] of [["changePolicy", {}], ...script]) {
      // Long enough for every retry to fall due.
      model.now += 10;
      await actions[name](...inputs);
      const rows = await gate.store.read.requests({}, "oldest", 1000);
      expect(rows.map((row) => row.status)).toEqual(model.requests.map((request) => request.status));
      const received = target.received.map(
        ({ url, body }) => `${url} ${JSON.parse(body).n} ${JSON.parse(body).amount}`,
      );
      expect(received.sort()).toEqual(model.calls.toSorted());
      await expectCounts(gate, model, rows);
    }
    const entries = await gate.store.read.entries({}, "newest", 10_000);
    // One approval of several is listed under the outcome `approved`, but changes no status.
    const changes = entries.filter(({ outcome, type }) => outcome && type !== "request.partly_approved");
    const audited = shown.map(({ id }) => changes.find((entry) => entry.requestId === id).outcome);
    expect(audited).toEqual(model.requests.map((request) => request.status));
    expect(await verifyAudit(gate, CLI)).toMatchObject({ ok: true });
  } finally {
    await closeGate(gate);
  }
}

describe.each(ENGINES)("random interleavings on %s", (engine) => {
  it("run exactly what the model of the promises runs, and end in its statuses", async () => {
    const target = await startTarget();
    const property = fc.asyncProperty(steps, async (script) => {
      const folder = mkdtempSync(join(tmpdir(), "holdpoint-test-"));
      target.received.length = 0;
      await play({ HOLDPOINT_DATA: folder, ...(await envFor(engine)) }, target, script).finally(() =>
        rmSync(folder, { recursive: true, force: true }),
      );
    });
    // Each run on PostgreSQL creates a database.
    await fc.assert(property, engine === "sqlite" ? { seed: 1, numRuns: 30 } : { seed: 2, numRuns: 4 });
  }, 180_000);
});
