import { startTestGate } from "holdpoint/testing";
import { expect, it, onTestFinished } from "vitest";
import { apiClient } from "../support/client";
import { startHttpTarget } from "../support/targets";

const policyFor = (url) => `
connectors:
  crm: {type: http, baseUrl: "${url}", headers: {Authorization: "Bearer \${secret.CRM}"}}
  mail: {type: smtp, url: "\${secret.SMTP_URL}", from: agent@example.com}
actions:
  ticket.get: {connector: crm, call: "GET /tickets/{id}", readOnly: true}
  customer.delete: {connector: crm, call: "DELETE /customers/{id}"}
  email.send: {connector: mail}
rules:
  - {id: reads, action: ticket.get, effect: allow}
`;
const deletion = { action: "customer.delete", payload: { id: 42 } };

async function start(respond = undefined) {
  const live = await startHttpTarget();
  const gate = await startTestGate({ policy: policyFor(live.url), respond });
  onTestFinished(async () => {
    await gate.stop();
    await live.close();
    expect(live.received).toEqual([]);
  });
  return gate;
}

it("holds a write without calling anything, and completes a read with no approval", async () => {
  const gate = await start(() => ({ body: { subject: "Charged twice" } }));
  expect(await gate.submit(deletion)).toMatchObject({ status: "pending_approval", payload: { id: 42 } });
  expect(gate.calls).toEqual([]);
  const read = await gate.submit({ action: "ticket.get", payload: { id: 4821 } });
  expect(read).toMatchObject({
    status: "completed",
    decisions: [],
    result: { status: 200, body: { subject: "Charged twice" } },
  });
  expect((await gate.requests()).map((request) => request.action)).toEqual(["customer.delete", "ticket.get"]);
});

it("lets a test decide what an agent asked for over the API", async () => {
  const gate = await start();
  const mail = {
    action: "email.send",
    payload: { to: "boss@example.com", subject: "Escalation", body: "Ticket 4821" },
  };
  const agent = apiClient(gate.url, gate.key);
  const approved = agent.submit(mail, 30);
  expect(await gate.approve(await gate.held())).toMatchObject({
    status: "completed",
    result: { accepted: ["boss@example.com"] },
  });
  expect((await approved).status).toBe("completed");
  const rejected = agent.submit(deletion, 30);
  await gate.reject(await gate.held(), "Not this one.");
  expect((await rejected).cause.message).toContain("Not this one.");
  expect(gate.calls).toMatchObject([{ type: "smtp", recipients: ["boss@example.com"] }]);
  await expect(gate.held(20)).rejects.toThrow("Waited 20 ms for a request to be held");
});

it("classifies a stand-in's answer as it would a target's", async () => {
  const answers = [{ status: 401 }, { noAnswer: true }, { status: 429 }];
  const gate = await start(() => answers.shift());
  const run = async (id) => gate.approve(await gate.submit({ action: "customer.delete", payload: { id } }));
  expect([await run(1), await run(2), await run(3)].map(({ status, cause }) => `${status} ${cause.code}`)).toEqual([
    "failed needs_person",
    "outcome_unknown no_answer",
    "approved retry",
  ]);
  await gate.advance(60_000);
  await expect.poll(async () => (await gate.requests())[2].status, { timeout: 20_000 }).toBe("completed");
});

it("expires a request when the clock is moved past its time, and not before", async () => {
  const gate = await start();
  await gate.submit(deletion);
  await gate.advance(23 * 3_600_000);
  expect((await gate.requests())[0].status).toBe("pending_approval");
  await gate.advance(3_600_000);
  expect((await gate.requests())[0].status).toBe("expired");
});

it("refuses a policy with a fault, naming its line", async () => {
  await expect(startTestGate({ policy: "rules:\n  - {id: a, action: x, effect: hlod}" })).rejects.toThrow(
    /line 2.*hlod/,
  );
});

it("case 23: makes the call as a reviewer edited it", async () => {
  const gate = await start();
  const edited = await gate.edit(await gate.submit(deletion), { id: 43 });
  expect(edited).toMatchObject({ status: "completed", payload: { id: 43 }, edited: { original: { id: 42 } } });
  expect(gate.calls).toMatchObject([{ url: expect.stringMatching(/\/customers\/43$/) }]);
});
