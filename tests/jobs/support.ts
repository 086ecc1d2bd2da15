import { expect } from "vitest";
import { MINUTE } from "@/lib/model/time";
import { inspectJobs } from "@/lib/operations/jobs/inspect";
import { watchJobs } from "@/lib/operations/jobs/watch";
import { driving } from "@/tests/guards/support";
import { CLI, startGate } from "@/tests/support/gate";

export const REPORT = { output: { report: "All quiet" } };

/** `send` is allowed, `held.*` waits for a person, and `drop` is blocked. */
export const policyWith = (jobs) => `
expireAfter: 7d
actions:
  read: {readOnly: true}
rules:
  - {id: routine, action: [send, read], effect: allow}
  - {id: never, action: drop, effect: block}
jobs:
${Object.entries(jobs)
  .map(([name, settings]) => `  ${name}: {agent: support, ${settings}}`)
  .join("\n")}
`;

/** The questions that a test asks of one node. */
export function watching(gate, clock, reviewer) {
  const job = async (name = "briefing") => (await reviewer.get("/jobs")).body.items.find((item) => item.name === name);
  const pass = async (ms) => {
    clock.advance(ms);
    await watchJobs(gate);
  };
  const entries = async () =>
    (await reviewer.get("/audit/export?format=jsonl")).text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const notices = async () => (await entries()).filter(({ type }) => /^job\.|^gate\.was_down/.test(type));
  return {
    job,
    pass,
    entries,
    notices,
    passTo: (time) => pass(Date.parse(time) - clock.now()),
    minutes: (count) => pass(count * MINUTE),
    state: async (name = undefined) => (await job(name)).state,
    detail: async (name = "briefing") => (await inspectJobs(gate, CLI)).items.find((item) => item.name === name),
    /** What was announced, as `failed:a`: the entry's type, and its run if it has one. */
    story: async () => (await notices()).map(({ type, data }) => type.split(".")[1] + (data.run ? `:${data.run}` : "")),
  };
}

/** A gate whose jobs, or whose one job `briefing`, are applied at the given time. */
export async function startJobs(engine, jobs, { at = "2099-01-05T06:00:00Z", env = {} } = {}) {
  const world = await startGate(engine, { env });
  const { gate, clock, reviewer } = world;
  clock.advance(Date.parse(at) - clock.now());
  const apply = (next) => world.applyPolicy(policyWith(typeof next === "string" ? { briefing: next } : next));
  await apply(jobs);
  await watchJobs(gate);
  const agent = driving(world.agent);
  const begin = (run, job = "briefing") => agent.start(run, { job });
  return {
    ...world,
    ...watching(gate, clock, reviewer),
    agent,
    apply,
    begin,
    async runOnce(run, report = REPORT, job = undefined) {
      await begin(run, job);
      return agent.finish(run, report);
    },
    /** Approves a held request, and has the agent carry it out. */
    async carryOut(request) {
      expect((await agent.claim(await reviewer.approve(request))).status).toBe(200);
      await agent.report(request, {});
    },
  };
}
