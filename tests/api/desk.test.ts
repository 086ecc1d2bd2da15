import { describe, expect, test } from "vitest";
import { getHistory } from "@/lib/operations/audit/history";
import { listInbox } from "@/lib/operations/requests/inbox";
import { getOverview } from "@/lib/operations/requests/overview";
import { reviewRequest } from "@/lib/operations/requests/review";
import { ENGINES } from "@/tests/support/engines";
import { DEPLOY, PAYMENT, READ, startCrmGate } from "./support";

describe.each(ENGINES)("what reviewers read on %s", (engine) => {
  test("the inbox lists what waits, oldest first, and its counts follow each decision", async () => {
    const { agent, reviewer, addAgent, gate } = await startCrmGate(engine);
    const [first, second] = [await agent.submit(PAYMENT), await (await addAgent("billing")).submit(DEPLOY)];
    await agent.submit(READ, 30);
    const inbox = (query) => listInbox(gate, reviewer.actor, query);
    expect(await inbox({ limit: 1 })).toMatchObject({ items: [{ id: first.id, rule: "money" }], more: true, total: 2 });
    for (const query of [{ agent: "billing" }, { action: "DEPLOY" }])
      expect(await inbox(query)).toMatchObject({ items: [{ id: second.id }], more: false, total: 2 });
    await reviewer.reject(first);
    expect(await inbox({})).toMatchObject({ total: 1, agents: [{ name: "billing", pending: 1 }], actions: ["deploy"] });
    expect(await getOverview(gate, reviewer.actor)).toMatchObject({ pending: 1, attention: 0, hasDecisions: true });
  });

  test("a review has the rule, what came before, the attempts and what the viewer may do", async () => {
    const { agent, reviewer, gate } = await startCrmGate(engine);
    const read = await agent.submit(READ, 30);
    const request = await agent.submit(PAYMENT);
    const review = (role) => reviewRequest(gate, { ...reviewer.actor, role }, request);
    expect(await review("reviewer")).toMatchObject({
      rule: { id: "money" },
      before: [{ id: read.id }],
      can: { decide: true },
    });
    expect((await review("auditor")).can).toMatchObject({
      approve: false,
      edit: false,
      decide: false,
      cancel: false,
      dismiss: false,
      resolve: [],
    });
    await reviewer.approve(request, "Agreed");
    await agent.read(request.id, 30);
    expect(await review("reviewer")).toMatchObject({
      attempts: [{ number: 1, outcome: "success", call: JSON.stringify(request.call) }],
      can: { decide: false },
    });
    expect((await getHistory(gate, reviewer.actor, request))[1].contents.note.text).toBe('"Agreed"');
  });
});
