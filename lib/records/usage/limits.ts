import type { Sum } from "@/db/queries/usage";
import { grouped } from "@/lib/model/grouped";
import type { LimitUsage } from "@/lib/model/types/usage";
import { matchesName } from "@/lib/policy/names";
import type { Limit } from "@/lib/policy/policy";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { countsSteps, gaugesFor, Tallies } from "@/lib/records/guards/limits";
import { amountOf, only } from "./figures";

/** A limit for each run is looked at in this many of the latest runs. */
const LATEST_RUNS = 100;

/** How often a guard with this code said no, to requests and to steps. */
export function refusals(sums: Sum[], code: string, rule?: string): number {
  const rows = only(sums, "blocked", "guards").filter((row) => rule === undefined || row.rule === rule);
  return amountOf(rows, code);
}

/** The failed calls of its actions. For a limit on models, where there are none, the failed runs of its agents' jobs. */
function errorsNear(limit: Limit, sums: Sum[]): LimitUsage["errors"] {
  const own = only(sums, "errors", "runErrors").filter(({ agent }) => matchesName(limit.agents, agent));
  const byFault = countsSteps(limit)
    ? grouped(only(own, "runErrors"), ({ name }) => name)
    : grouped(
        only(own, "errors").filter(({ name }) => matchesName(limit.actions, name)),
        ({ part }) => part,
      );
  return [...byFault]
    .map(([fault, rows]) => ({ fault, count: amountOf(rows) }))
    .sort((one, other) => other.count - one.count);
}

/** Every limit where it is fullest now, the fullest first, with what the sums say about it. */
export async function limitsOf(gate: Gate, { policy, agents }: Config, sums: Sum[]): Promise<LimitUsage[]> {
  const q = gate.store.read;
  const at = gate.now();
  const runs = policy.limits.some(({ per }) => per === "run") ? await q.runs({}, LATEST_RUNS) : [];
  const places = [
    ...[...agents.keys()].map((agent) => ({ agent, run: null })),
    ...runs.map(({ agent, name }) => ({ agent, run: name })),
  ];
  const gauges = places.flatMap(({ agent, run }) => {
    const use = { agent, run: run ?? "", action: null, at, amounts: {} };
    return gaugesFor(policy, use, ({ per }) => (per === "run") === (run !== null)).map((gauge) => ({
      agent,
      run,
      gauge,
    }));
  });
  const tallies = await Tallies.load(
    { q },
    gauges.map(({ gauge }) => gauge.key),
    at,
  );
  const byLimit = grouped(gauges, ({ gauge }) => gauge.limit);
  return policy.limits
    .map((limit) => {
      const [fullest] = (byLimit.get(limit) ?? [])
        .map(({ agent, run, gauge }) => ({ use: tallies.use(gauge), agent: limit.shared ? null : agent, run }))
        .filter(({ use }) => use.shares.used > 0)
        .sort((one, other) => other.use.shares.used - one.use.shares.used);
      return {
        ...(fullest ?? { use: tallies.use({ limit, max: limit.max, key: "", amount: 0 }), agent: null, run: null }),
        refused: refusals(sums, "limit", limit.id),
        delayed: refusals(sums, "delayed", limit.id),
        errors: errorsNear(limit, sums),
      };
    })
    .sort((one, other) => other.use.shares.used - one.use.shares.used);
}
