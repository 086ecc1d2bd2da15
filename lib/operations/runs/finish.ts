import * as z from "zod";
import { exactValue, parseInput, plain, runName } from "@/lib/model/input";
import { requireAgent } from "@/lib/model/permissions";
import { runKey } from "@/lib/model/runs";
import type { Actor } from "@/lib/model/types/identity";
import type { Finished } from "@/lib/model/types/run";
import { isStale, Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { readEnding, recordEnding } from "@/lib/records/runs/finish";
import { Runs } from "@/lib/records/runs/runs";

export const finishBody = z.strictObject({
  output: exactValue.optional(),
  error: exactValue.optional(),
  // Windows has exit codes of 32 bits, with and without a sign.
  exitCode: z
    .preprocess(
      plain,
      z
        .int()
        .min(-(2 ** 31))
        .max(2 ** 32 - 1)
        .nullish(),
    )
    .optional()
    .describe("Of the command. Any but 0 fails the run."),
  failure: z.enum(["passing", "lasting"]).nullish().describe("Fails the run, and says whether trying again can help."),
  fault: z
    .string()
    .regex(
      /^[a-z][a-z0-9_]{0,39}$/,
      "must be a name such as rate_limit: up to 40 small letters, digits and underscores",
    )
    .nullish()
    .describe("Fails the run, and names the cause."),
  attempts: z.preprocess(plain, z.int().min(1).max(1_000_000).nullish()).optional().describe("How often it was tried."),
});

const finish = finishBody.extend({ run: runName });

/** Judges a run's final output. The agent may correct it and finish again. */
export async function finishRun(gate: Gate, actor: Actor, input: unknown): Promise<Finished> {
  requireAgent(actor);
  const { run: runName, ...report } = parseInput(finish, input);
  const name = { agent: actor.name, run: runName };
  return gate.config.use(actor, async (config) => {
    const [known] = await gate.store.read.runsByKey([runKey(actor.name, runName)]);
    const jobName = known?.job ?? null;
    const job = jobName === null ? undefined : config.policy.jobs.get(jobName);
    const ending = await readEnding(gate, config, { agent: actor.name, job }, report);
    return gate.store.write(async (tx) => {
      const at = gate.now();
      const runs = await Runs.load(tx, [name], at);
      const run = runs.touch(name, at, config);
      if (isStale(tx, config) || run.job !== jobName) throw new Stale();
      return recordEnding(tx, run, ending, { actor, at, stop: runs.stopOf(name) });
    });
  });
}
