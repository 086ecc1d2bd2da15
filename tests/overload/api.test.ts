import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { countWaiters, statusesOf, times, until } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { message } from "./sockets";
import { deploy, expectBusy, holdSubmissions, MIB, startLimited } from "./support";

const submission = ({ secret }, body, more = {}) =>
  message("POST", "/api/v1/requests", { secret, body: JSON.stringify(body), ...more });

describe.each(ENGINES)("on %s", (engine) => {
  test("a burst of 500 calls, some of them large, is taken whole", async () => {
    const { agent } = await startLimited({}, { engine });
    const replies = await times(500, (n) => agent.post("/requests", deploy(n, n % 50 === 0 ? MIB : 0)));
    expect(new Set(statusesOf(replies))).toEqual(new Set([201]));
  });

  test("one agent's flood is refused unrecorded, on the API and /mcp, while others go on", async () => {
    const world = await startLimited({ working: 8, line: 4 }, { engine });
    const { agent, reviewer, open, answered, stored, addAgent } = world;
    const other = await addAgent("other");
    const release = holdSubmissions(world);
    for (let n = 0; n < 15; n++) open(submission(agent, deploy(n)));
    await answered([429, 429, 429]);
    expectBusy(await agent.post("/requests", deploy()), "waiting their turn");
    open(message("POST", "/mcp", { secret: agent.key, body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' }));
    await answered([429, 429, 429, 429]);

    expect((await reviewer.approve(await other.submit(deploy()))).status).toBe("approved");
    release();
    await answered([...Array(4).fill(429), ...Array(12).fill(201)]);
    expect(await stored()).toBe(13);
  });
});

test("a call that waits for a person takes no turn, and one agent cannot have every open call", async () => {
  const world = await startLimited({ open: 16, working: 1, line: 1 });
  const { agent, reviewer, addAgent } = world;
  const waiting = countWaiters(world);
  const held = await agent.submit(deploy());
  const waits = times(12, () => agent.read(held.id, 55));
  await waiting(12);
  expectBusy(await agent.post("/requests", deploy(1)), "open at once");
  await (await addAgent("other")).submit(deploy());
  await reviewer.reject(held);
  expect(new Set(statusesOf(await waits))).toEqual(new Set(["rejected"]));
  await until(() => agent.submit(deploy(1)));
});

test("large bodies that stall take only their agent's share, and give it back when they end", async () => {
  const { agent, open, answered, stored, addAgent } = await startLimited({ line: 1 });
  const sockets = [0, 1, 2, 3].map(() => open(submission(agent, deploy(), { length: 4 * MIB })));
  await answered([429]);
  expectBusy(await agent.post("/requests", deploy(1, MIB)), "large calls");
  const chunk = " ".repeat(0x10000);
  open(
    `POST /api/v1/requests HTTP/1.1\r\nhost: a\r\nauthorization: Bearer ${agent.key}\r\ntransfer-encoding: chunked\r\n\r\n10000\r\n${chunk}\r\n`,
  );
  await answered([429, 429]);
  await agent.submit(deploy(2));
  await (await addAgent("other")).submit(deploy(3, 2 * MIB));
  expect(await stored()).toBe(2);
  for (const socket of sockets) socket.destroy();
  await until(() => agent.submit(deploy(4, 3 * MIB)));
});

test("F44: two agents' stalled uploads hold up neither a third one's list nor its upload", async () => {
  const { agent, open, answered, addAgent } = await startLimited({ line: 1, patienceMs: 100 });
  const stall = (who) => {
    const head = `POST /api/v1/requests HTTP/1.1\r\nhost: a\r\nauthorization: Bearer ${who.key}\r\n`;
    open(`${head}transfer-encoding: chunked\r\n\r\na000\r\n${" ".repeat(0xa000)}\r\n`);
  };
  // Each agent's third upload is refused, which shows that its first two hold its whole share.
  for (const [place, who] of [agent, await addAgent("second")].entries()) {
    for (let n = 0; n < 3; n++) stall(who);
    await answered(Array(place + 1).fill(429));
  }
  const third = await addAgent("third");
  expect(await third.get("/requests")).toMatchObject({ status: 200, body: { items: [] } });
  expect((await third.submit(deploy(1, 3 * MIB))).status).toBe("pending_approval");

  // The reserve has an end: of nine more agents, eight get in.
  for (let n = 0; n < 9; n++) stall(await addAgent(`more-${n}`));
  await answered([429, 429, 429]);
  expect((await third.submit(deploy(2, MIB / 2))).status).toBe("pending_approval");
});

test("a large body that stands still is cut off, and a large call that waits is not", async () => {
  const { agent, open } = await startLimited({ stallMs: 1000 });
  const waited = agent.submit(deploy(1, 100_000), 2);
  await once(open(submission(agent, deploy(), { length: MIB })), "close");
  expect((await waited).status).toBe("pending_approval");
});

test("large calls wait for a person while there is room to keep them, and are answered at once after that", async () => {
  const world = await startLimited({ kept: 150_000 });
  const { agent, reviewer } = world;
  const waiting = countWaiters(world);
  const first = agent.submit(deploy(1, 100_000), 55);
  await waiting(1);
  expect((await agent.submit(deploy(2, 100_000), 55)).status).toBe("pending_approval");
  await reviewer.reject((await agent.get("/requests")).body.items[1]);
  expect((await first).status).toBe("rejected");
});

test("exports that nobody reads hold up only their own reader", async () => {
  const { agent, reviewer, open, addUser } = await startLimited({ patienceMs: 100 });
  const auditor = await addUser("auditor@example.com", "auditor");
  const held = [];
  // More than the system's buffers take.
  for (let n = 0; n < 4; n++) held.push(await agent.submit(deploy(n, 4 * MIB - 100)));
  const exports = [0, 1].map(() => open(message("GET", "/api/v1/audit/export", auditor), { deaf: true }));
  // A read that came between the two would have the second refused.
  await Promise.all(exports.map((socket) => once(socket, "readable")));
  await until(async () => expectBusy(await auditor.get(`/requests/${held[0].id}`), "large calls"));
  await reviewer.approve(await reviewer.read(held[0].id));
  for (const socket of exports) socket.destroy();
  await until(() => auditor.read(held[0].id));
});

test("pipelined requests are served in order, and too many of them end their connection", async () => {
  const { agent, open, answered, stored } = await startLimited({ pipelined: 10 });
  const pipeline = (count) => Array.from({ length: count }, (_, n) => submission(agent, deploy(n))).join("");
  await once(open(pipeline(12)), "close");
  expect(await stored()).toBeLessThan(2);
  open(pipeline(10) + message("GET", "/api/v1/none"));
  await answered([...Array(10).fill(201), 404]);
});

test("at the limit of connections the oldest idle one makes way, and one that waits stays", async () => {
  const world = await startLimited({ connections: 8 });
  const { agent, reviewer, open, answered } = world;
  const waiting = countWaiters(world);
  const held = await agent.submit(deploy());
  open(message("GET", `/api/v1/requests/${held.id}?wait=55`, agent));
  await waiting(1);
  const idle = Array.from({ length: 20 }, () => open("GET /api/v1/health HTTP/1.1\r\nho"));
  await until(() => expect(idle.filter((socket) => !socket.destroyed)).toHaveLength(7));
  await reviewer.reject(held);
  await answered([200]);
});

test("one job's stalled pings are refused beyond their line, and another's arrives", async () => {
  const policy = "jobs: {a: {agent: support, every: 1d}, b: {agent: support, every: 1d}}";
  const { open, answered, addUser } = await startLimited({ working: 8, line: 1 }, { policy });
  const [a, b] = (await (await addUser("admin@example.com", "admin")).get("/jobs")).body.items;
  for (let n = 0; n < 3; n++) open(message("POST", new URL(a.pingUrl).pathname, { length: 10 }));
  await answered([429]);
  expect((await fetch(a.pingUrl)).headers.get("retry-after")).toBe("1");
  expect((await fetch(b.pingUrl)).status).toBe(200);
});
