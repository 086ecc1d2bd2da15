import * as z from "zod";
import type { StepRow } from "@/db/rows";
import type { Batch, Tx } from "@/db/writer";
import { modelCostOf } from "@/lib/guards/amounts";
import { type Sealed, sealText } from "@/lib/model/chain";
import { exactValue, label, parseInput, plain, printable, runName } from "@/lib/model/input";
import { requireAgent } from "@/lib/model/permissions";
import { runKey } from "@/lib/model/runs";
import type { Actor, AgentActor } from "@/lib/model/types/identity";
import type { Progress } from "@/lib/model/types/run";
import type { Policy } from "@/lib/policy/policy";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { type Config, isStale, Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { tooManyVisits, visitsKey } from "@/lib/records/guards/breaker";
import { raise, taint } from "@/lib/records/guards/findings";
import { type Gauge, gaugesFor, Tallies } from "@/lib/records/guards/limits";
import { stepUse, tally } from "@/lib/records/guards/meters";
import { readReported } from "@/lib/records/guards/results";
import type { Screening } from "@/lib/records/guards/screening";
import { countFired, type Stop } from "@/lib/records/guards/stop";
import { haltOf, progress } from "@/lib/records/runs/progress";
import { noteHalt, Runs } from "@/lib/records/runs/runs";

const tokens = z.int().min(0).max(1_000_000_000);

const usageFields = z
  .strictObject({
    model: label,
    inputTokens: tokens,
    cachedInputTokens: tokens.nullish().describe("The part of inputTokens that was read from a cache."),
    cacheReadTokens: tokens.nullish().describe("Cached tokens that inputTokens does not include."),
    cacheWriteTokens: tokens.nullish().describe("Tokens written to a cache that inputTokens does not include."),
    outputTokens: tokens,
  })
  .refine((usage) => (usage.cachedInputTokens ?? 0) <= usage.inputTokens, {
    path: ["cachedInputTokens"],
    error: "must be a part of inputTokens; send cached tokens that are counted apart as cacheReadTokens",
  });

export const stepBody = z.strictObject({
  id: printable(200).nullish(),
  kind: z.enum(["node", "model", "tool"]),
  name: label,
  content: exactValue.optional(),
  usage: z.preprocess(plain, usageFields.nullish()).optional(),
});

const stepInput = stepBody.extend({ run: runName });

interface Reported {
  actor: AgentActor;
  config: Config;
  /** Its entry and verdict are filled in under the lock. */
  step: StepRow;
  content: Sealed | undefined;
  screening: Screening | null;
  gauges: Gauge[];
}

function usageColumns(
  policy: Policy,
  usage: z.output<typeof stepBody>["usage"],
): Pick<StepRow, "model" | "inputTokens" | "cachedInputTokens" | "outputTokens" | "cost"> {
  if (!usage) return { model: null, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, cost: null };
  const { model, outputTokens } = usage;
  const [reads, cacheWriteTokens] = [usage.cacheReadTokens ?? 0, usage.cacheWriteTokens ?? 0];
  const counts = {
    inputTokens: usage.inputTokens + reads + cacheWriteTokens,
    cachedInputTokens: (usage.cachedInputTokens ?? 0) + reads,
    outputTokens,
  };
  const price = policy.priceOf(model);
  return { model, ...counts, cost: price ? modelCostOf(price, { ...counts, cacheWriteTokens }) : null };
}

/** A limit on model cost cannot count a model without a price, and so says no. */
function unpriced({ model, cost }: StepRow, gauges: Gauge[]): Stop | undefined {
  const gauge = model !== null && cost === null && gauges.find(({ limit }) => limit.count === "modelCost");
  return gauge
    ? {
        code: "limit",
        rule: gauge.limit.id,
        detail: `The model ${model} has no price. An admin must add it under models.`,
      }
    : undefined;
}

async function record(tx: Tx, runs: Runs, tallies: Tallies, reported: Reported): Promise<Stop | undefined> {
  const { actor, config, step, content, screening, gauges } = reported;
  const { agent, kind, name, at, inputTokens, cachedInputTokens, outputTokens } = step;
  const run = runs.touch(step, at, config);
  const raised = screening ? await raise(tx, run, screening) : undefined;
  const halt = haltOf(config, runs, step, raised);

  const key = visitsKey(run, run.key, name);
  if (kind === "node") tx.staged.tallies.add({ key, leavesAt: 0, taken: 1, ran: 0 });
  const visits = kind === "node" ? tallies.count(key, "taken") : 0;
  const { visits: maxVisits } = config.policy.guardsFor(agent).breaker;
  const loop = !halt && visits > maxVisits ? tooManyVisits(run, name, maxVisits) : undefined;
  // The step has happened, so it counts whatever the answer is.
  tally(tx, stepUse(step), { taken: 1, ran: 1 }, at);
  const stop = halt ?? loop ?? tallies.full(gauges, "taken") ?? unpriced(step, gauges);

  const usage = step.model === null ? {} : { model: step.model, inputTokens, cachedInputTokens, outputTokens };
  const data = { agent, run: run.name, kind, name, ...usage, code: stop?.code, guard: stop?.rule };
  const { seq, size } = appendAudit(tx, {
    type: "run.step",
    actor,
    at,
    data,
    contents: { content, detail: sealText(stop?.detail) },
  });
  const verdict = { code: stop?.code ?? null, rule: stop?.rule ?? null, findingRule: raised?.stop.rule ?? null };
  tx.staged.steps.push({ ...step, entry: seq, size, ...verdict });
  run.steps++;
  run.modelCalls += kind === "model" ? 1 : 0;
  run.inputTokens += inputTokens;
  run.cachedInputTokens += cachedInputTokens;
  run.outputTokens += outputTokens;
  run.modelCost += step.cost ?? 0;
  run.maxVisits = Math.max(run.maxVisits, visits);
  if (step.cost === null) run.unpricedTokens += inputTokens + outputTokens;
  noteHalt(run, stop);
  if (stop) run.riskyEntry ??= seq;
  if (stop && !halt) countFired(tx, agent, loop ? "breaker" : "limit");
  if (raised) taint(tx, runs, run, raised, { entry: seq, requestId: null, at });
  if (loop) runs.stop(run, loop, at);
  return stop;
}

const identityOf = ({ agent, run, id }: Pick<StepRow, "agent" | "run" | "id">): string =>
  JSON.stringify([agent, run, id]);

const recordAll: Batch<Reported, Progress> = async (tx, reports) => {
  const steps = reports.map(({ step }) => step);
  const now = Math.max(...steps.map(({ at }) => at));
  const runs = await Runs.load(tx, steps, now);
  const known = await tx.q.stepsById(
    steps.flatMap(({ id }) => id ?? []),
    steps.map(({ run }) => run),
  );
  const seen = new Set(known.map(identityOf));
  const keys = reports.flatMap(({ step, gauges }) => [
    visitsKey(runs.find(step), runKey(step.agent, step.run), step.name),
    ...gauges.map(({ key }) => key),
  ]);
  const tallies = await Tallies.load(tx, keys, now);
  const results: (Progress | Error)[] = [];
  for (const reported of reports) {
    const { config, step, screening, gauges } = reported;
    if (isStale(tx, config)) results.push(new Stale());
    else if (step.id !== null && seen.has(identityOf(step))) {
      results.push(
        progress(
          (await repeat(tx, runs, reported)) ?? tallies.full(gauges, "taken") ?? unpriced(step, gauges),
          screening,
        ),
      );
    } else {
      seen.add(identityOf(step));
      results.push(progress(await record(tx, runs, tallies, reported), screening));
    }
  }
  return results;
};

/** A repeated id counts nothing, but other content under it is still screened. */
async function repeat(tx: Tx, runs: Runs, { config, step, screening }: Reported): Promise<Stop | undefined> {
  const run = runs.touch(step, step.at, config);
  const raised = screening ? await raise(tx, run, screening) : undefined;
  if (raised) taint(tx, runs, run, raised, { entry: null, requestId: null, at: step.at });
  return haltOf(config, runs, step, raised);
}

/** Records one step of a run, counts it against the limits and the breaker, and says whether the run may go on. */
export async function reportStep(gate: Gate, actor: Actor, input: unknown): Promise<Progress> {
  requireAgent(actor);
  const { run, id, kind, name, usage, ...body } = parseInput(stepInput, input);
  return gate.config.use(actor, async (config) => {
    const from = { agent: actor.name, source: "step" } as const;
    const { sealed: content, screening } = await readReported(gate, config, from, body.content);
    const blank = { entry: 0, size: 0, code: null, rule: null, findingRule: null };
    const step = {
      ...blank,
      agent: actor.name,
      run,
      id: id ?? null,
      kind,
      name,
      at: gate.now(),
      ...usageColumns(config.policy, usage),
    };
    const gauges = gaugesFor(config.policy, { ...stepUse(step), amounts: {} });
    return gate.store.batch(recordAll, { actor, config, step, content, screening, gauges });
  });
}
