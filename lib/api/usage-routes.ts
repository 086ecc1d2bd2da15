import * as z from "zod";
import type { Happening, Usage } from "@/lib/model/types/usage";
import { exportUsage, usageExportQuery } from "@/lib/operations/usage/export";
import { getUsage } from "@/lib/operations/usage/get";
import { HAPPENINGS } from "@/lib/records/usage/count-requests";
import { periodQuery } from "@/lib/records/usage/period";
import type { Route } from "./route";

const [count, text, date] = [z.int(), z.string(), z.iso.date()];
const known = z.number().nullable();
const name = text.nullable();

const spend = {
  tokens: known.describe("Input and output. Null when no usage was reported."),
  inputTokens: known,
  cachedInputTokens: known,
  outputTokens: known,
  modelCost: known.describe("Of the models that had a price. Null when none had."),
  unpricedTokens: count,
  modelCalls: count,
  unreportedCalls: count,
};
const shared = { ...spend, tokenShare: known, costShare: known };
const named = z.object({ name, ...shared });
const requests = z.object(Object.fromEntries(HAPPENINGS.map((one) => [one, count])) as Record<Happening, z.ZodInt>);

const runs = z.array(
  z.object({
    agent: text,
    run: text,
    job: name,
    tokens: known,
    modelCost: known,
    unpricedTokens: count,
    actionCost: known,
  }),
);

const limit = z.object({
  use: z.object({
    id: text,
    text,
    description: name,
    max: text,
    used: text,
    ran: text,
    amount: name,
    shares: z.object({ used: z.number(), ran: z.number(), amount: z.number() }),
    wouldWait: z.boolean(),
  }),
  agent: name,
  run: name,
  refused: count,
  delayed: count,
  errors: z.array(z.object({ fault: text, count })),
});

const insight = z.union([
  z.object({
    kind: z.literal("job"),
    job: text,
    tokenShare: known,
    repeats: z.object({ same: count, of: count }).nullable(),
    slower: z.object({ fromMs: count, toMs: count, tokens: count, modelCost: known }).nullable(),
  }),
  z.object({ kind: z.literal("never_fired"), guard: z.enum(["limit", "rule", "breaker", "injection"]), id: name }),
]);

export const USAGE_ANSWER = z.object({
  from: date,
  to: date,
  today: date,
  timezone: text,
  behind: count.describe("How many audit entries the figures do not include yet."),
  ...spend,
  actionCost: known,
  requests,
  refused: z.array(z.object({ action: text, status: z.enum(["blocked", "rejected"]), code: text, rule: name, count })),
  days: z.array(z.object({ date, ...shared, tokensByJob: z.array(z.object({ name, tokens: count })), requests })),
  jobs: z.array(named.extend({ runs: count, unreportedRuns: count })),
  agents: z.array(named),
  models: z.array(named),
  actions: z.array(requests.extend({ action: text, cost: known })),
  runs: z.object({ reported: count, meanTokens: known, meanModelCost: known, byModelCost: runs, byActionCost: runs }),
  limits: z.array(limit),
  decisions: z.object({
    approved: count,
    rejected: count,
    approvalRate: known,
    rejectionRate: known,
    medianMs: known.describe("An estimate from the buckets."),
    p95Ms: known.describe("An estimate from the buckets."),
    buckets: z.array(z.object({ upToMs: known, count })),
  }),
  insights: z.array(insight),
} satisfies Record<keyof Usage, z.ZodType>) satisfies z.ZodType<Usage>;

export const USAGE_ROUTES: Route[] = [
  {
    method: "GET",
    path: "/usage",
    name: "getUsage",
    summary: "Tokens, cost, requests, limits and decisions of a period (people)",
    query: periodQuery,
    answers: "usage",
    handle: async ({ gate, actor, query }) => ({ view: await getUsage(gate, actor, query) }),
  },
  {
    method: "GET",
    path: "/usage/export",
    name: "exportUsage",
    summary: "One table of those figures as CSV (people)",
    query: usageExportQuery,
    answers: "csv",
    handle: async ({ gate, actor, query }) => ({
      type: "text/csv; charset=utf-8",
      stream: await exportUsage(gate, actor, query),
    }),
  },
];
