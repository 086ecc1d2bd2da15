// The jobs page with many jobs: its size, its time, and what it costs an agent that calls meanwhile.
import { elapsed, median, report, slowestDuring } from "./measure";
import { REVIEWER, session, startGate } from "./stage";

const JOBS = 1000;
const RUNS_EACH = 3;
const LOADS = 7;

export async function jobs(): Promise<void> {
  const names = Array.from({ length: JOBS }, (_, n) => `job-${n}`);
  const entries = names.map((name) => `  ${name}: {agent: bench, cron: "0 7 29 2 *"}`);
  const server = await startGate(`ratePerKey: 100000\njobs:\n${entries.join("\n")}\n`);
  const agent = await server.addAgent("bench");
  const reviewer = await server.addUser(REVIEWER, "reviewer");
  const runJob = async (job: string): Promise<void> => {
    for (let n = 0; n < RUNS_EACH; n++) {
      const usage = { model: "small", inputTokens: 900, outputTokens: 80 };
      await agent.send("PUT", `/runs/${job}-${n}`, { job });
      await agent.post(`/runs/${job}-${n}/steps`, { kind: "model", name: "plan", usage });
      await agent.post(`/runs/${job}-${n}/finish`, { output: "14 tickets are open." });
    }
  };
  for (let from = 0; from < JOBS; from += 25) await Promise.all(names.slice(from, from + 25).map(runJob));
  await reviewer.get("/usage");

  const browser = (await session(server))();
  const loadPage = () => browser.get("/jobs", "job-0");
  report(`/jobs with ${JOBS} jobs, size`, (await loadPage()).raw.length / 1000, "kB", { atMost: 1000 });
  for (const [name, load] of Object.entries({ "/jobs": loadPage, "/api/v1/jobs": () => reviewer.get("/jobs") })) {
    const [times, waits] = [[], []];
    for (let n = 0; n < LOADS; n++) {
      times.push(await elapsed(load));
      waits.push(await slowestDuring(load, () => agent.get("/runs?limit=1")));
    }
    report(`${name}, median`, median(times), "ms");
    report(`An agent's slowest call during ${name}, median`, median(waits), "ms", { atMost: 100 });
  }
}
