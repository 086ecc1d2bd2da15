import { expect, onTestFinished } from "vitest";
import { startGate } from "@/tests/support/gate";
import { startHttpTarget } from "@/tests/support/targets";

export const policyFor = (url, { top = "", rules = "", call = "POST /notes" } = {}) => `${top}
connectors:
  crm: {type: http, baseUrl: "${url}"}
actions:
  note.add: {connector: crm, call: "${call}"}
  peek: {readOnly: true}
rules:
  - {id: no-secrets, action: "*", when: "text.contains('secret')", effect: block}
  ${rules}
`;

/** The agent runs `send`, and Holdpoint `note.add`. Both are held by default. */
export const mail = (subject, more = {}) => ({ action: "send", payload: { to: "boss@example.com", subject }, ...more });
export const note = (text) => ({ action: "note.add", payload: { text } });

export const verdictOf = ({ status, cause }) => `${status} ${cause.code}`;

export async function startGrants(engine, { handler = undefined, ...additions } = {}) {
  const target = await startHttpTarget(handler);
  const world = await startGate(engine, { policy: policyFor(target.url, additions) });
  onTestFinished(target.close);
  const { agent, reviewer } = world;
  const ask = ({ id, digest }, terms = {}, by = reviewer) => by.post("/grants", { request: id, digest, ...terms });
  return {
    ...world,
    target,
    ask,
    changePolicy: (changes, url = target.url) => world.applyPolicy(policyFor(url, changes)),
    /** Has the request approved, and makes a grant from it. */
    async allow(body = mail("first"), terms: object = { free: ["/payload/subject"] }, by = reviewer) {
      const reply = await ask(await by.approve(await agent.submit(body)), terms, by);
      expect(reply.status, reply.text).toBe(200);
      return reply.body;
    },
    verdict: async (body) => verdictOf(await agent.submit(body)),
    claim: ({ id, digest }) => agent.post(`/requests/${id}/claim`, { claim: "c", digest }),
    grant: async ({ id }) => (await reviewer.get(`/grants/${id}`)).body,
  };
}
