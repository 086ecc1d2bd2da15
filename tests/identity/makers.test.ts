import { describe, expect, test } from "vitest";
import { operationsFor } from "@/lib/server/operations";
import { countWaiters, DEPLOY, expectProblem } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate } from "@/tests/support/gate";

const email = "maker@example.com";

async function start(engine) {
  const world = await startGate(engine);
  const desk = operationsFor(world.gate, (error) => world.faults.push(error));
  return { ...world, desk, maker: (await world.addUser(email, "admin")).actor };
}

describe.each(ENGINES)("on %s", (engine) => {
  test.each([
    ["revokeUser", {}],
    ["changeRole", { role: "reviewer" }],
    ["resetPassword", {}],
  ])("F40: %s ends the tokens and links that an admin made for others, and no other", async (operation, more) => {
    const { desk, maker, agent, reviewer, api } = await start(engine);
    const made = api((await desk.addToken(maker, { email: reviewer.email })).value.token);
    const { link } = (await desk.addUser(maker, { email: "new@example.com", role: "admin" })).value;
    const token = new URL(link).searchParams.get("token");
    const makers = async () =>
      (await desk.listTokens(CLI)).value.filter((one) => one.email === reviewer.email).map((one) => one.createdBy);
    expect(await makers()).toEqual([null, email]);
    expect((await made.approve(await agent.submit(DEPLOY))).status).toBe("approved");
    expect((await desk.inspectLink({ token })).ok).toBe(true);

    expect((await desk[operation](CLI, { email, ...more })).ok).toBe(true);
    expectProblem(await made.get("/requests"), 401, "unauthenticated");
    expect((await desk.inspectLink({ token })).problem.code).toBe("invalid_link");
    expect(await makers()).toEqual([null]);
    const { items } = (await reviewer.get("/audit")).body;
    expect(items.filter(({ type }) => type === "token.revoked")).toMatchObject([{ data: { email: reviewer.email } }]);
  });

  test.each([
    ["0", 401],
    ["1h", 200],
  ])("F40: a wait that began with a key that is then replaced with overlap %s gets %i", async (overlap, status) => {
    const world = await start(engine);
    const { desk, agent, reviewer, api } = world;
    const waiting = countWaiters(world);
    const held = await agent.submit(DEPLOY);
    const wait = agent.get(`/requests/${held.id}?wait=55`);
    await waiting(1);
    const { key } = (await desk.rotateKey(CLI, { name: agent.name, overlap })).value;
    await reviewer.reject(held);
    expect((await wait).status).toBe(status);
    expect((await api(key).read(held.id)).status).toBe("rejected");
  });

  test("F40: a token that is revoked during its wait gets no answer", async () => {
    const world = await start(engine);
    const { desk, agent, reviewer } = world;
    const auditor = await world.addUser("auditor@example.com", "auditor");
    const waiting = countWaiters(world);
    const held = await agent.submit(DEPLOY);
    const waits = [auditor, reviewer].map((person) => person.get(`/requests/${held.id}?wait=55`));
    await waiting(2);
    await desk.revokeToken(CLI, { id: auditor.email });
    await reviewer.reject(held);
    expect((await Promise.all(waits)).map(({ status }) => status)).toEqual([401, 200]);
  });

  test("F47: a scope that is typed with commas allows each action that it lists, and no other", async () => {
    const { addAgent } = await start(engine);
    const agent = await addAgent("scoped", { scope: ["ticket.*, email.send,", "refund.create"] });
    const statusOf = async (action) => (await agent.submit({ action, payload: {} })).status;
    for (const action of ["ticket.get", "email.send", "refund.create"])
      expect(await statusOf(action)).toBe("pending_approval");
    expect(await statusOf("customer.delete")).toBe("blocked");
  });
});
