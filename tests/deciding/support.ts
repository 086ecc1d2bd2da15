import { expect, onTestFinished } from "vitest";
import { operationsFor } from "@/lib/server/operations";
import { startGate } from "@/tests/support/gate";
import { startHttpTarget } from "@/tests/support/targets";

const policyFor = (url, rules, top) => `${top}
connectors:
  crm: {type: http, baseUrl: "${url}"}
actions:
  pay:
    connector: crm
    call: POST /payments
    cost: payload.amount
    schema: {type: object, required: [amount], properties: {amount: {type: number}}}
rules:
  - {id: no-rivals, when: "has(payload.to) && payload.to == 'rival'", effect: block}
${rules.map((rule) => `  - {${rule}}`).join("\n")}
`;

export const large = (more) => `id: large, action: pay, when: "payload.amount > 1000", effect: hold, ${more}`;
export const FINANCE = "approvers: [Finance@Example.com, controller@example.com]";

/** A gate where Holdpoint runs `pay` and the agent all else, with people to name in its rules. */
export async function startTeam(engine, rules = [], { top = "", handler = undefined } = {}) {
  const target = await startHttpTarget(handler);
  onTestFinished(target.close);
  const world = await startGate(engine, { policy: policyFor(target.url, rules, top) });
  const operations = operationsFor(world.gate, (error) => expect.unreachable(error));
  return {
    ...world,
    target,
    operations,
    finance: await world.addUser("finance@example.com", "reviewer"),
    controller: await world.addUser("controller@example.com", "reviewer"),
    boss: await world.addUser("boss@example.com", "admin"),
    change: (others) => world.applyPolicy(policyFor(target.url, others, top)),
    pay: (amount, more = {}) => world.agent.submit({ action: "pay", payload: { amount, ...more } }),
    sent: () => target.received.map(({ body }) => body),
    /** The value of a page's operation, which must succeed. */
    async page(name, { actor }, input = {}) {
      const answer = await operations[name](actor, input);
      expect(answer.problem).toBeUndefined();
      return answer.value;
    },
  };
}

/** Approves, with an edit if there is a payload, and returns the whole reply. */
export const yes = (person, { id, digest }, payload = undefined) =>
  person.post(`/requests/${id}/decision`, { decision: "approve", digest, payload });

export const idsOf = ({ items }) => items.map(({ id }) => id);
