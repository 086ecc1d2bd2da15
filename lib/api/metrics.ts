import type { IncomingMessage, ServerResponse } from "node:http";
import { Counter, Gauge, type Metric, Registry } from "prom-client";
import type { Sum } from "@/db/queries/usage";
import type { Figure } from "@/db/usage-tables";
import { Problem, problemOf } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";
import type { JobState } from "@/lib/model/types/job";
import type { Overview } from "@/lib/model/types/request";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { getOverview } from "@/lib/operations/requests/overview";
import { type Readings, readMetrics } from "@/lib/operations/usage/metrics";
import type { Gate } from "@/lib/records/gate";
import { actionMoney, amountOf, decisionsOf, modelMoney, only } from "@/lib/records/usage/figures";
import { WAITED_MS } from "@/lib/records/usage/waits";
import { bearerOf, sendJson, sendProblem } from "./wire";

interface Total {
  name: string;
  help: string;
  figure: Figure;
  /** Each label, with the column that it comes from. */
  labels: Record<string, "agent" | "name" | "part" | "rule">;
  /** All, unless some are named. */
  parts?: string[];
  scale?: (units: number) => number;
}

const ACTION = { agent: "agent", action: "name" } as const;

/** Prometheus gives every series a `job` label of its own, so ours is `job_name`. */
const SPENDERS = [
  ["model", "models", { agent: "agent", model: "name" }],
  ["job", "jobs", { agent: "agent", job_name: "name" }],
] as const;

const SPENT: [name: string, part: string, help: string, scale?: Total["scale"]][] = [
  ["input_tokens", "input", "Input tokens, with the cached ones"],
  ["cached_input_tokens", "cached", "Input tokens that were read from a cache"],
  ["output_tokens", "output", "Output tokens"],
  ["unpriced_tokens", "unpriced", "Tokens of models without a price"],
  ["cost", "cost", "Cost of the models that have a price", modelMoney],
  ["calls", "calls", "Model calls"],
  ["reported_calls", "reported", "Model calls that came with token counts"],
];

const TOTALS: Total[] = [
  { name: "requests", help: "What happened to requests", figure: "requests", labels: { ...ACTION, event: "part" } },
  { name: "blocked", help: "Blocked requests", figure: "blocked", labels: { ...ACTION, code: "part", rule: "rule" } },
  { name: "errors", help: "Attempts that went wrong", figure: "errors", labels: { ...ACTION, fault: "part" } },
  {
    name: "guard_events",
    help: "Refused steps, requests that waited for a limit, and injection findings",
    figure: "guards",
    labels: { agent: "agent", event: "part", rule: "rule" },
  },
  {
    name: "action_cost",
    help: "Cost of completed requests",
    figure: "paid",
    labels: ACTION,
    parts: ["cost"],
    scale: actionMoney,
  },
  ...SPENDERS.flatMap(([by, figure, labels]) =>
    SPENT.map(([name, part, help, scale]) => ({
      name: `${by}_${name}`,
      help: `${help}, by ${by}`,
      figure,
      labels,
      parts: [part],
      scale,
    })),
  ),
  { name: "job_runs", help: "Started runs of jobs", figure: "jobs", labels: SPENDERS[1][2], parts: ["runs"] },
  {
    name: "job_reported_runs",
    help: "Runs that reported usage",
    figure: "jobs",
    labels: SPENDERS[1][2],
    parts: ["reportedRuns"],
  },
  {
    name: "job_faults",
    help: "Failed runs of jobs that named a fault",
    figure: "runErrors",
    labels: { agent: "agent", fault: "name" },
  },
];

const JOB_STATES: JobState[] = ["new", "ok", "running", "stopped", "dry_run", "late", "silent", "failed"];

function counter({ name, help, figure, labels, parts, scale = Number }: Total, sums: Sum[]): Metric {
  const labelNames = Object.keys(labels);
  const metric = new Counter({ name: `holdpoint_${name}_total`, help: `${help}.`, labelNames, registers: [] });
  for (const row of only(sums, figure).filter(({ part }) => parts?.includes(part) ?? true))
    metric.labels(...Object.values(labels).map((column) => row[column])).inc(scale(row.amount));
  return metric;
}

/** The library's histogram takes observations one by one, and ours are in their buckets already. */
function decisionTimes(sums: Sum[]): Metric {
  const name = "holdpoint_decision_seconds";
  let seen = 0;
  const buckets = decisionsOf(sums).buckets.map(({ upToMs, count }) => {
    seen += count;
    return { metricName: `${name}_bucket`, labels: { le: upToMs === null ? "+Inf" : upToMs / SECOND }, value: seen };
  });
  const values = [
    ...buckets,
    { metricName: `${name}_sum`, value: amountOf(only(sums, "waits"), WAITED_MS) / SECOND },
    { metricName: `${name}_count`, value: seen },
  ];
  const help = "Time from a hold to a person's decision.";
  return { name, get: async () => ({ name, help, type: "histogram", values }) } as unknown as Metric;
}

function gauge(name: string, help: string, labelNames: string[], series: [labels: string[], value: number][]): Metric {
  const metric = new Gauge({ name: `holdpoint_${name}`, help, labelNames, registers: [] });
  for (const [labels, value] of series) metric.labels(...labels).set(value);
  return metric;
}

function gauges({ behind, limits, jobs }: Readings, overview: Overview): Metric[] {
  const single = (name: string, help: string, value: number): Metric => gauge(name, help, [], [[[], value]]);
  return [
    single("pending_requests", "Requests that wait for a person.", overview.pending),
    single("needs_attention", "Requests and runs that are listed under Needs attention.", overview.attention),
    single("broken_channels", "Channels that cannot deliver.", overview.brokenChannels),
    single("paused", "Whether everything is paused.", Number(overview.paused)),
    single("usage_behind_entries", "Audit entries that the counters do not include yet.", behind),
    gauge(
      "limit_used_ratio",
      "How full a limit is, where it is fullest.",
      ["limit"],
      limits.map(({ use }) => [[use.id], use.shares.used]),
    ),
    gauge(
      "job_state",
      "1 for the state that a job is in.",
      ["job_name", "state"],
      jobs.flatMap((job) =>
        JOB_STATES.map((state): [string[], number] => [[job.name, state], Number(job.state === state)]),
      ),
    ),
  ];
}

/** `/metrics`. Nothing is kept in the process, so a restart resets no counter. */
export async function serveMetrics(
  gate: Gate,
  report: (error: unknown) => void,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  try {
    if (incoming.method !== "GET" && incoming.method !== "HEAD") {
      outgoing.setHeader("allow", "GET");
      throw new Problem("method_not_allowed", `This route takes GET, not ${incoming.method}.`);
    }
    const actor = await authenticate(gate, bearerOf(incoming));
    const readings = await readMetrics(gate, actor);
    const registry = new Registry();
    for (const total of TOTALS) registry.registerMetric(counter(total, readings.sums));
    registry.registerMetric(decisionTimes(readings.sums));
    for (const metric of gauges(readings, await getOverview(gate, actor))) registry.registerMetric(metric);
    sendJson(outgoing, 200, await registry.metrics(), registry.contentType);
  } catch (error) {
    sendProblem(outgoing, problemOf(error, report));
  }
}
