import { describe, expect, test } from "vitest";
import { ROUTES } from "@/lib/api/routes";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { operationsFor } from "@/lib/server/operations";
import { DEPLOY, expectProblem, watchTables } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";

const PEOPLE = ["admin", "reviewer", "auditor"];
const DECIDERS = ["admin", "reviewer"];

const MAY_CALL = {
  submitRequest: ["agent"],
  listRequests: ["agent", ...PEOPLE],
  getRequest: ["agent", ...PEOPLE],
  decideRequest: DECIDERS,
  decideRequests: DECIDERS,
  cancelRequest: ["agent", ...DECIDERS],
  claimRequest: ["agent"],
  reportResult: ["agent"],
  resolveRequest: DECIDERS,
  eraseRequest: ["admin"],
  eraseRun: ["admin"],
  previewErasure: ["admin"],
  eraseSearch: ["admin"],
  listRuns: ["agent", ...PEOPLE],
  getRun: ["agent", ...PEOPLE],
  startRun: ["agent"],
  reportStep: ["agent"],
  finishRun: ["agent"],
  resumeRun: DECIDERS,
  closeRun: DECIDERS,
  dismissFindings: DECIDERS,
  scan: ["agent", ...PEOPLE],
  revealRequest: DECIDERS,
  revealRun: DECIDERS,
  addGrant: DECIDERS,
  listGrants: PEOPLE,
  getGrant: PEOPLE,
  revokeGrant: DECIDERS,
  listJobs: PEOPLE,
  getUsage: PEOPLE,
  exportUsage: PEOPLE,
  listAudit: PEOPLE,
  exportAudit: PEOPLE,
};

const MAY_USE = [
  [["admin"], "addAgent revokeAgent addUser changeRole resetPassword revokeUser listUsers"],
  [["admin"], "addToken revokeToken listTokens changeAgent rotateKey"],
  [DECIDERS, "decideRequest resolveRequest retryGroup resumeRun closeRun dismissFindings"],
  [DECIDERS, "decideRequests previewEdit revealRequest revealRun"],
  [PEOPLE, "listGroup findAgents listAgentNames getAccount changePassword"],
  [DECIDERS, "setPaused", { paused: true }],
  [["admin"], "setPaused", { paused: false }],
  [["admin"], "eraseRequest eraseRun previewErasure eraseSearch"],
  [DECIDERS, "offerGrant addGrant revokeGrant"],
  [PEOPLE, "listGrants getGrant"],
  [PEOPLE, "inspectJobs listChannels"],
  [["admin"], "renewPingUrl testChannel"],
  [PEOPLE, "makeCheckpoint"],
  [PEOPLE, "showPolicy listPolicies"],
  [["admin"], "checkDraft tryCall previewDraft mergeDraft replayDraft suggestRules addRule applyPolicy rollBackPolicy"],
  [PEOPLE, "getUsage exportUsage"],
  [PEOPLE, "calibrateAgent listStoppedRuns"],
  [["agent", ...PEOPLE], "listRuns getRun exportRun"],
  [["agent", ...DECIDERS], "cancelRequest"],
  [PEOPLE, "getOverview listInbox reviewRequest listAttention listAudit getHistory exportAudit verifyAudit"],
];
const OPEN_TO_ALL = ["signIn", "signInByProvider", "signOut", "identifySession", "inspectLink", "redeemLink"];

describe.each(ENGINES)("permissions on %s", (engine) => {
  test("each route takes its roles, and refuses every other role and every unknown secret", async () => {
    const gate = await startGate(engine);
    const { agent, reviewer, addUser, api } = gate;
    const admin = await addUser("admin@example.com", "admin");
    const auditor = await addUser("auditor@example.com", "auditor");
    expect(ROUTES.map((route) => route.name).sort()).toEqual(Object.keys(MAY_CALL).sort());
    const { id: request, digest } = await reviewer.approve(await agent.submit({ action: "granted", payload: {} }));
    const grant = (await reviewer.post("/grants", { request, digest })).body;
    for (const route of ROUTES) {
      const path = route.path
        .replace("/grants/:id", `/grants/${grant.id}`)
        .replace(":id", (await agent.submit({ ...DEPLOY, run: route.name })).id)
        .replace(":run", route.name);
      for (const secret of [undefined, "hp_agent_unknown", "hp_user_unknown", agent.key.slice(0, -1)]) {
        const reply = await api(secret).send(route.method, path);
        expectProblem(reply, 401, "unauthenticated");
        expect(reply.headers.get("www-authenticate")).toMatch(/^Bearer/);
      }
      for (const [role, client] of Object.entries({ agent, admin, reviewer, auditor })) {
        const expected = MAY_CALL[route.name].includes(role) ? (route.body ? 400 : 200) : 403;
        expect(
          (await client.send(route.method, path, route.body && { unknown: 1 })).status,
          `${role} ${route.name}`,
        ).toBe(expected);
      }
    }
  });

  test("each operation of the pages checks the role itself", async () => {
    const { gate } = await startGate(engine);
    const operations = operationsFor(gate, (error) => expect.unreachable(error));
    const checked = [...OPEN_TO_ALL];
    const actors = Object.fromEntries(PEOPLE.map((role) => [role, { kind: "user", email: "a@example.com", role }]));
    actors.agent = { kind: "agent", name: "support", keyHash: "" };
    for (const [roles, names, input = { id: "none" }] of MAY_USE) {
      for (const name of names.split(" ")) {
        checked.push(name);
        for (const [role, actor] of Object.entries(actors)) {
          const { problem } = await operations[name](actor, input);
          expect(problem?.code !== "forbidden", `${role} ${name}`).toBe(roles.includes(role));
        }
      }
    }
    expect([...new Set(checked)].sort()).toEqual(Object.keys(operations).sort());
    const policy = { text: "default: block" };
    await expect(applyPolicy(gate, actors.reviewer, policy)).rejects.toMatchObject({ code: "forbidden" });
    expect((await applyPolicy(gate, actors.admin, policy)).version).toBe(1);
  });

  test("to an agent, another agent's request does not exist", async () => {
    const gate = await startGate(engine);
    const other = await gate.addAgent("billing");
    const { id, digest } = await gate.reviewer.approve(await gate.agent.submit(DEPLOY));
    const nothingStored = await watchTables(gate);
    expect((await other.get("/requests")).body.items).toEqual([]);
    expectProblem(await other.get(`/requests/${id}`), 404, "not_found");
    const bodies = { cancel: {}, claim: { claim: "c", digest }, result: { claim: "c", ok: true } };
    for (const [route, body] of Object.entries(bodies))
      expectProblem(await other.post(`/requests/${id}/${route}`, body), 404, "not_found");
    await nothingStored();
  });
});
