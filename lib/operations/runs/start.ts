import * as z from "zod";
import type { RunRow } from "@/db/rows";
import { agentName, exactValue, parseInput, runName } from "@/lib/model/input";
import { requireAgent } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { isAutomatic } from "@/lib/model/runs";
import type { Actor } from "@/lib/model/types/identity";
import type { Progress } from "@/lib/model/types/run";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { isForcedDry, isStale, Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { raise, taint } from "@/lib/records/guards/findings";
import { gaugesFor, Tallies } from "@/lib/records/guards/limits";
import { readReported } from "@/lib/records/guards/results";
import { jobFor, joinJob } from "@/lib/records/jobs/start";
import { haltOf, progress } from "@/lib/records/runs/progress";
import { noteHalt, Runs, reopen } from "@/lib/records/runs/runs";

export const startBody = z.strictObject({
  input: exactValue.optional(),
  dryRun: z.boolean().nullish(),
  job: agentName.nullish().describe("The job of the policy that this is a run of."),
});

const start = startBody.extend({ run: runName });

/** A run keeps its mode: it cannot go live on simulated results, nor turn dry with live requests under way. */
function setMode(run: RunRow, dryRun: boolean | null | undefined): void {
  if (dryRun == null || dryRun === (run.dryRun === 1)) return;
  if (dryRun && run.requests === 0 && !isAutomatic(run.name)) run.dryRun = 1;
  else
    throw new Problem(
      "wrong_status",
      `The run is ${dryRun ? "live" : "a dry run"} and stays so. Start one with a new name.`,
    );
}

/** Opens a run, checks its input for injection, and says whether it may go on. Repeating it is safe. */
export async function startRun(gate: Gate, actor: Actor, input: unknown): Promise<Progress> {
  requireAgent(actor);
  const body = parseInput(start, input);
  const name = { agent: actor.name, run: body.run };
  return gate.config.use(actor, async (config) => {
    const from = { agent: actor.name, source: "input" } as const;
    const { sealed, screening } = await readReported(gate, config, from, body.input);
    return gate.store.write(async (tx) => {
      if (isStale(tx, config)) throw new Stale();
      const job = body.job == null ? undefined : jobFor(config.policy, actor.name, body.job);
      const at = gate.now();
      const runs = await Runs.load(tx, [name], at);
      const run = runs.touch(name, at, config);
      // An admin's dry run holds whatever the agent asks for.
      if (!isForcedDry(config, actor.name)) setMode(run, body.dryRun);
      reopen(run);
      if (job) await joinJob(tx, config, run, job, at);
      const data = { ...name, job: run.job ?? undefined, dryRun: run.dryRun === 1 };
      const { seq } = appendAudit(tx, { type: "run.started", actor, at, data, contents: { input: sealed } });
      if (sealed) run.inputEntry = seq;
      const raised = screening ? await raise(tx, run, screening) : undefined;
      if (raised) taint(tx, runs, run, raised, { entry: null, requestId: null, at });
      const gauges = gaugesFor(config.policy, { ...name, action: null, at, amounts: {} });
      const tallies = await Tallies.load(
        tx,
        gauges.map(({ key }) => key),
        at,
      );
      const stop = haltOf(config, runs, name, raised) ?? tallies.full(gauges, "taken");
      noteHalt(run, stop);
      return progress(stop, screening);
    });
  });
}
