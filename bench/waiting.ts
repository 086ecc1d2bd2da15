// From sending a decision to its arrival at the agent, while 5,000 agents wait on a connection each.
import { setTimeout as sleep } from "node:timers/promises";
import { connectAs, decide, REQUESTS, type Reply, requestIn } from "./connection";
import { mail, policyFor } from "./mail";
import { elapsed, median, percentile, report, residentMegabytes } from "./measure";
import { afterPart, REVIEWER, startGate } from "./stage";

const WAITING = 5000;
const WARM_UP = 200;
const DECISIONS = 1000;
const AGENTS = 5;

export async function waiting(): Promise<void> {
  const server = await startGate(policyFor());
  const keys: string[] = [];
  for (let n = 0; n < AGENTS; n++) keys.push((await server.addAgent(`bench-${n}`)).key);
  const { token } = await server.addUser(REVIEWER, "reviewer");

  const waits: { held: Reply; answered: Promise<unknown> }[] = [];
  const wait = async (n: number): Promise<void> => {
    const agent = connectAs(server.url, keys[n % AGENTS]);
    afterPart(() => agent.close());
    const held = await agent.post(REQUESTS, mail(n), "pending_approval");
    const poll = async (): Promise<void> => {
      while (!(await agent.get(`${REQUESTS}/${requestIn(held).id}?wait=55`)).raw.includes('"status":"approved"'));
    };
    const answered = poll();
    // Most are never answered, and end with their connection.
    answered.catch(() => {});
    waits.push({ held, answered });
  };
  for (let first = 0; first < WAITING + WARM_UP + DECISIONS; first += 100)
    await Promise.all(Array.from({ length: 100 }, (_, offset) => wait(first + offset)));
  await sleep(1000);

  const reviewer = connectAs(server.url, token);
  const times = [];
  for (const { held, answered } of waits.slice(0, WARM_UP + DECISIONS))
    times.push(await elapsed(() => Promise.all([decide(reviewer, held), answered])));
  reviewer.close();
  report("From a decision to its agent, with 5,000 waiting: median", median(times.slice(WARM_UP)), "ms");
  report("From a decision to its agent, with 5,000 waiting: p99", percentile(times.slice(WARM_UP), 0.99), "ms", {
    atMost: 20,
  });
  report("Memory meanwhile", residentMegabytes(server.pid), "MB");
}
