// Submissions a second. Each is a share of another rate of the same round, so that figures from noisy machines compare.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { REQUESTS } from "./connection";
import { allowedCalls, heldCalls, heldLoad, policyFor } from "./mail";
import { figure, forSeconds, type Load, rateOf, report } from "./measure";
import { afterPart, type Options, type Server, startDatabase, startGate, startTarget } from "./stage";

/** The share of the echo server's rate that AgentGate 6563c87 reached under the same load on two cores. */
const BASELINES = [
  { connections: 64, share: 0.042, atLeast: 5 },
  { connections: 1, share: 0.082, atLeast: 1.5 },
];

const ECHO = `
const server = require("node:http").createServer((request, response) => {
  const parts = [];
  request.on("data", (part) => parts.push(part));
  request.on("end", () => {
    const body = Buffer.concat(parts);
    response.writeHead(201, { "content-type": "application/json", "content-length": body.length });
    response.end(body);
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;

async function startEcho(): Promise<Pick<Server, "url">> {
  const child = spawn(process.execPath, ["-e", ECHO], { stdio: ["ignore", "pipe", "inherit"] });
  afterPart(() => child.kill());
  return { url: `http://127.0.0.1:${Number(await once(child.stdout, "data"))}` };
}

/** The middle one of three rounds. */
async function shareOf(load: Load, base: Load, connections: number): Promise<{ share: number; rates: string }> {
  const rounds = [];
  for (let round = 0; round < 3; round++) {
    const ceiling = await rateOf(base, connections, forSeconds(1));
    const rate = await rateOf(load, connections, forSeconds(2));
    rounds.push({ share: rate / ceiling, rates: `${figure(rate)}/s against ${figure(ceiling)}/s` });
  }
  return rounds.sort((one, other) => one.share - other.share)[1];
}

async function warmGate(options: Options, policy: string, databaseUrl = ""): Promise<Load> {
  const server = await startGate(policy, { HOLDPOINT_DATABASE_URL: databaseUrl });
  const held = heldLoad(server, (await server.addAgent("bench")).key, heldCalls(options));
  await rateOf(held, 16, forSeconds(3));
  return held;
}

export async function rates(options: Options): Promise<void> {
  const held = await warmGate(options, policyFor(await startTarget()));
  const echo = { ...heldLoad(await startEcho(), "x".repeat(52), held.body), expected: "payload" };
  await rateOf(echo, 16, forSeconds(1));
  for (const { connections, share: baseline, atLeast } of BASELINES) {
    const { share, rates } = await shareOf(held, echo, connections);
    report(`Held, ${connections} at once, share of an echo server (${rates})`, 100 * share, "%");
    report(`Held, ${connections} at once, against the baseline's ${figure(100 * baseline)}%`, share / baseline, "×", {
      atLeast,
    });
  }
  const body = allowedCalls(options, "note.create");
  const executed = { ...held, path: `${REQUESTS}?wait=30`, body, expected: '"status":"completed"' };
  await rateOf(executed, 16, forSeconds(2));
  const { share, rates } = await shareOf(executed, held, 64);
  report(`Executed over HTTP, 64 at once, share of held (${rates})`, 100 * share, "%", { atLeast: 40 });
}

export async function postgres(options: Options): Promise<void> {
  const url = await startDatabase();
  if (!url) return;
  const sqlite = await warmGate(options, policyFor());
  const { share, rates } = await shareOf(await warmGate(options, policyFor(), url), sqlite, 64);
  report(`Held, 64 at once, share of SQLite (${rates})`, 100 * share, "%", { atLeast: 40 });
}
