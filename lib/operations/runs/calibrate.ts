import * as z from "zod";
import type { RunRow } from "@/db/rows";
import { agentName, parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { iso, isoOrNull } from "@/lib/model/time";
import type { Calibration, GuardName, Measure } from "@/lib/model/types/guard";
import type { Actor, AgentView } from "@/lib/model/types/identity";
import type { AgentGuards } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import { type Gauge, gaugesFor, Tallies } from "@/lib/records/guards/limits";
import { agentNamed, agentViews, works } from "@/lib/records/identity/agents";

const RUNS_MEASURED = 500;

const MEASURES: Record<Measure["name"], (run: RunRow) => number> = {
  requests: (run) => run.requests,
  steps: (run) => run.steps,
  modelCalls: (run) => run.modelCalls,
  tokens: (run) => run.inputTokens + run.outputTokens,
  repeats: (run) => run.maxRepeats,
  visits: (run) => run.maxVisits,
};

/** Whether a person can overrule each. */
const GUARDS: Record<GuardName, boolean> = {
  scope: false,
  limit: false,
  breaker: true,
  injection: true,
  duplicate: true,
  output: false,
};

function thresholdOf(name: Measure["name"], breaker: AgentGuards["breaker"], gauges: Gauge[]): Measure["threshold"] {
  if (name === "repeats" || name === "visits")
    return Number.isFinite(breaker[name]) ? { value: breaker[name], setBy: `breaker.${name}` } : null;
  // A limit on some actions does not bound all of a run's requests.
  const bounds = gauges.filter(
    ({ limit }) => limit.per === "run" && limit.count === name && limit.actions.includes("*"),
  );
  const [tightest] = bounds.sort((a, b) => a.max - b.max);
  return tightest ? { value: tightest.max, setBy: tightest.limit.id } : null;
}

/** An agent's latest named runs beside its thresholds, and what its guards have done. */
export async function calibrateAgent(gate: Gate, actor: Actor, input: unknown): Promise<Calibration> {
  requireReader(actor);
  const wanted = parseInput(z.strictObject({ name: agentName }), input).name;
  const q = gate.store.read;
  const row = await agentNamed(q, wanted);
  if (!row) throw new Problem("not_found", `There is no agent named ${wanted}.`);
  const agent = row.name;
  const now = gate.now();
  const { policy } = await gate.config.current();
  const { breaker, injection, ratePerKey, outputSchema } = policy.guardsFor(agent);
  const gauges = gaugesFor(policy, { agent, run: "", action: null, at: now, amounts: {} }, () => true);
  const timed = gauges.filter(({ limit }) => limit.per !== "run");
  const tallies = await Tallies.load(
    { q },
    timed.map(({ key }) => key),
    now,
  );
  const runs = await q.runs({ agent, named: true }, RUNS_MEASURED);
  const counts = await q.guardCounts(agent);
  const keys = (await q.agentKeys()).filter((key) => key.agent === agent && works(key, now));
  return {
    agent: (await agentViews(q, [row], now))[0] as AgentView,
    keys: keys.map(({ prefix, createdAt, expiresAt }) => ({
      prefix,
      createdAt: iso(createdAt),
      expiresAt: isoOrNull(expiresAt),
    })),
    runs: runs.length,
    measures: (Object.keys(MEASURES) as Measure["name"][]).map((name) => {
      const values = runs.map(MEASURES[name]).sort((a, b) => a - b);
      // Nearest rank, so that each figure is one that a real run had.
      const rank = (share: number): number => values[Math.ceil(share * values.length) - 1] ?? 0;
      return { name, median: rank(0.5), p95: rank(0.95), max: rank(1), threshold: thresholdOf(name, breaker, gauges) };
    }),
    guards: (Object.keys(GUARDS) as GuardName[]).map((guard) => {
      const count = counts.find((candidate) => candidate.guard === guard);
      return { guard, fired: count?.fired ?? 0, overruled: GUARDS[guard] ? (count?.overruled ?? 0) : null };
    }),
    limits: timed.map((gauge) => tallies.use(gauge)),
    injection: { ...injection, ignore: [...injection.ignore], classifier: injection.classifier?.model ?? null },
    ratePerKey,
    hasOutputSchema: outputSchema !== null,
  };
}
