// The server's memory under a steady mix of everything.
import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, connectAs, decide, REQUESTS, requestIn } from "./connection";
import { table } from "./large";
import { allowedCalls, heldCalls, policyFor } from "./mail";
import { figure, forSeconds, median, report, residentMegabytes } from "./measure";
import { type Options, REVIEWER, session, startGate, startTarget } from "./stage";

const PAGES = ["/", "/attention", "/runs", "/usage", "/audit", "/agents"];
const LOOPS_EACH = 4;

export async function soak(options: Options): Promise<void> {
  const server = await startGate(policyFor(await startTarget()));
  const { key } = await server.addAgent("bench");
  const { token } = await server.addUser(REVIEWER, "reviewer");
  const visit = await session(server);
  const [held, note, rows] = [heldCalls(options), allowedCalls(options, "note.create"), table(2 ** 20)];
  const [asAgent, asReviewer] = [() => connectAs(server.url, key), () => connectAs(server.url, token)];

  /** For each: how many a second, its connections, and one of it. */
  const mix: Record<string, [number, (() => Connection)[], (n: number, ...over: Connection[]) => Promise<unknown>]> = {
    "held submissions": [60, [asAgent], (n, agent) => agent.post(REQUESTS, held(n), "pending_approval")],
    executions: [60, [asAgent], (n, agent) => agent.post(`${REQUESTS}?wait=30`, note(n), '"status":"completed"')],
    "waits that a decision ends": [
      20,
      [asAgent, asReviewer],
      async (n, agent, reviewer) => {
        const asked = await agent.post(REQUESTS, held(n));
        const answered = agent.get(`${REQUESTS}/${requestIn(asked).id}?wait=30`);
        await Promise.all([answered, decide(reviewer, asked, n % 2 ? "approve" : "reject")]);
      },
    ],
    steps: [
      40,
      [asAgent],
      (n, agent) =>
        agent.post(`/api/v1/runs/run-${n >> 4}/steps`, { kind: "tool", name: "read", content: note(n).payload }),
    ],
    "lists and audit pages": [10, [asReviewer], (n, reviewer) => reviewer.get(n % 2 ? REQUESTS : "/api/v1/audit")],
    pages: [2, [visit], (n, visitor) => visitor.get(PAGES[n % PAGES.length])],
    "submissions of 1 MiB": [
      0.1,
      [asAgent],
      (n, agent) => agent.post(REQUESTS, `{"action":"table.import","payload":{"n":${n},"rows":${rows}}}`),
    ],
  };

  const seconds = options.minutes * 60;
  const goOn = forSeconds(seconds);
  let serial = 0;
  const keepUp = async ([name, [rate, connects, one]]: [string, (typeof mix)[string]]): Promise<void> => {
    const start = performance.now();
    let begun = 0;
    const loop = async (): Promise<void> => {
      const connections = connects.map((connect) => connect());
      while (goOn() && begun < rate * seconds) {
        await sleep(Math.max(0, start + (begun++ / rate) * 1000 - performance.now()));
        await one(serial++, ...connections);
      }
      for (const connection of connections) connection.close();
    };
    await Promise.all(Array.from({ length: rate < 10 ? 1 : LOOPS_EACH }, loop));
    report(`Kept up, of ${rate} ${name} a second`, (100 * begun) / (rate * seconds), "%", { atLeast: 95 });
  };
  const samples: number[] = [];
  const sampler = setInterval(() => samples.push(residentMegabytes(server.pid)), 1000);
  await Promise.all(Object.entries(mix).map(keepUp)).finally(() => clearInterval(sampler));

  const length = samples.length / 6;
  const sixths = [0, 1, 2, 3, 4, 5].map((n) => median(samples.slice(n * length, (n + 1) * length)));
  console.log(`Median memory in each sixth of the time: ${sixths.map(figure).join(", ")} MB`);
  report(`Memory after ${options.minutes} minutes`, sixths[5], "MB", { atMost: 300 });
  report("Memory in the last sixth against the third", sixths[5] / sixths[2], "×", { atMost: 1.1 });
  report("Memory at its highest", Math.max(...samples), "MB");
}
