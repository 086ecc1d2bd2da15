import * as z from "zod";
import { STATUSES } from "@/lib/model/status";
import type { AuditEntry } from "@/lib/model/types/audit";
import type { Erasure } from "@/lib/model/types/erasure";
import type { FindingView } from "@/lib/model/types/guard";
import type { RequestView } from "@/lib/model/types/request";
import type { ReportedStep, RequestStep, RunSummary, RunUsage, RunView } from "@/lib/model/types/run";
import { ERASURE_ANSWERS } from "./erasure-routes";
import { GRANT_ANSWER } from "./grant-routes";
import { JOBS_ANSWER } from "./job-routes";
import { USAGE_ANSWER } from "./usage-routes";

/** The shapes of the answers, for the OpenAPI document. `satisfies` keeps their fields those of the views. */
type Fields<View> = Record<keyof View, z.ZodType>;

const object = z.looseObject({});
const time = z.iso.datetime();

const cause = z.object({
  code: z.string(),
  message: z.string().describe("Whether it ran, why not, and whether to try again."),
  rule: z.string().optional(),
  grant: z.uuid().optional(),
  detail: z.string().optional(),
});

const requestFields = {
  id: z.uuid(),
  agent: z.string(),
  run: z.string(),
  action: z.string(),
  status: z.enum(STATUSES),
  cause,
  dryRun: z.boolean(),
  wouldBe: z.enum(["allow", "hold"]).optional(),
  verdict: z.object({ effect: z.enum(["allow", "hold", "block"]), rule: z.string(), policyVersion: z.int() }),
  grant: z.uuid().nullable().describe("The grant that let it through in a person's place."),
  payload: object.describe("What runs: the latest edit, if there is one."),
  edited: z.object({ by: z.string(), at: time, original: object }).nullable(),
  approval: z
    .object({
      by: z.array(z.string()),
      rules: z.array(
        z.object({
          rule: z.string(),
          approvals: z.int(),
          missing: z.int(),
          from: z.array(z.string()).nullable(),
          escalation: z.object({ to: z.array(z.string()), at: time.nullable(), done: z.boolean() }).nullable(),
        }),
      ),
    })
    .nullable()
    .describe("Who has approved and who still must; null where no rule says who decides."),
  erased: z
    .array(z.enum(["payload", "result"]))
    .optional()
    .describe("What was erased. An erased payload reads {}."),
  context: object.nullable(),
  reason: z.string().nullable(),
  call: object.nullable().describe("The outbound call; null when the agent runs the action itself."),
  result: z.unknown(),
  digest: z.string(),
  flags: z.array(z.enum(["duplicate", "rejected_before", "edited_before", "injection", "may_have_run"])),
  related: z.uuid().nullable(),
  decisions: z.array(z.object({ decision: z.string(), by: z.string(), at: time, note: z.string().nullable() })),
  attempts: z.int(),
  url: z.string(),
  createdAt: time,
  updatedAt: time,
  expiresAt: time.nullable(),
} satisfies Fields<RequestView>;

const entryFields = {
  seq: z.int(),
  at: time,
  type: z.string(),
  actor: z.string(),
  request: z.uuid().optional(),
  data: object,
  prev: z.string(),
  hash: z.string(),
} satisfies Fields<AuditEntry>;

const findings = z.array(z.object({ rule: z.string(), start: z.int(), end: z.int() }));
const endings = ["succeeded", "failed", "invalid_output", "unproven", "waiting"] as const;

const tokenFields = { inputTokens: z.int(), cachedInputTokens: z.int(), outputTokens: z.int() };

const summaryFields = {
  agent: z.string(),
  run: z.string(),
  status: z.enum(["running", "stopped", ...endings]),
  job: z.string().nullable(),
  dryRun: z.boolean(),
  automatic: z.boolean(),
  tainted: z.boolean(),
  resumable: z.boolean(),
  usage: z.object({
    requests: z.int(),
    steps: z.int(),
    modelCalls: z.int(),
    ...tokenFields,
    tokens: z.int(),
    modelCost: z.number(),
    unpricedTokens: z.int(),
  } satisfies Fields<RunUsage>),
  startedAt: time,
  updatedAt: time,
} satisfies Fields<RunSummary>;

const findingFields = {
  entry: z.int(),
  rule: z.string(),
  source: z.enum(["input", "step", "payload", "result"]),
  request: z.uuid().nullable(),
  excerpt: z.object({ before: z.string(), match: z.string(), after: z.string() }),
  at: time,
  dismissedBy: z.string().nullable(),
} satisfies Fields<FindingView>;

const stepFields = { step: z.int(), at: time, firstRisky: z.boolean() };

const requestStepFields = {
  ...stepFields,
  ...requestFields,
  kind: z.literal("request"),
  durationMs: z.int().nullable(),
  heldBy: cause.pick({ code: true, rule: true }).nullable(),
} satisfies Fields<RequestStep>;

const reportedStepFields = {
  ...stepFields,
  kind: z.enum(["node", "model", "tool"]),
  action: z.string().describe("The step's name."),
  status: z.enum(["recorded", "stopped"]),
  cause: cause.nullable(),
  content: z.unknown(),
  usage: z.object({ model: z.string(), ...tokenFields, cost: z.number().nullable() }).nullable(),
  flags: z.array(z.literal("injection")),
} satisfies Fields<ReportedStep>;

const runFields = {
  ...summaryFields,
  closable: z.boolean(),
  stopEntry: z.int().nullable(),
  cause: cause.nullable(),
  input: z.unknown(),
  output: z.unknown(),
  error: z.string().nullable(),
  exitCode: z.int().nullable(),
  problems: z.array(z.string()),
  liveWrites: z.int().nullable(),
  decisions: z.array(
    z.object({
      entry: z.int(),
      decision: z.enum(["resume", "close"]),
      by: z.string(),
      at: time,
      note: z.string().nullable(),
    }),
  ),
  findings: z.array(z.object(findingFields)),
  transcript: z.array(z.union([z.object(requestStepFields), z.object(reportedStepFields)])),
  next: z.string().nullable(),
} satisfies Fields<RunView>;

export const ANSWERS = {
  Progress: z.object({ proceed: z.boolean(), cause: cause.optional(), findings }),
  Finished: z.object({ status: z.enum(endings), problems: z.array(z.string()) }),
  Grant: GRANT_ANSWER,
  Jobs: JOBS_ANSWER,
  Usage: USAGE_ANSWER,
  Findings: z.object({ findings }),
  RunSummary: z.object(summaryFields),
  Run: z.object(runFields),
  Request: z.object({
    ...requestFields,
    joined: z.literal(true).optional().describe("It is an earlier, equal request; nothing was repeated."),
    claimed: z.boolean().optional().describe("Whether the claim sent with the submission holds the request."),
  }),
  Decisions: z.object({
    items: z.array(
      z.object({ id: z.string(), ok: z.boolean(), status: z.enum(STATUSES).optional(), problem: object.optional() }),
    ),
  }),
  Entry: z.object(entryFields),
  Erasure: z.object({
    id: z.uuid(),
    contents: z.int().describe("How many contents were deleted."),
    repeats: z.int().describe("How many already_rejected repeats were erased with it."),
    equal: z.array(z.uuid()).describe("The newest equal requests, which keep their own copies."),
    runKept: z
      .object({ agent: z.string(), run: z.string() })
      .nullable()
      .describe("Its run, if that keeps an input, steps or an output."),
    lingers: z.boolean().describe("A reader keeps the old bytes in SQLite's files for now."),
  } satisfies Fields<Erasure>),
  ...ERASURE_ANSWERS,
  Problem: z.object({
    type: z.string(),
    code: z.string(),
    status: z.int(),
    title: z.string(),
    detail: z.string(),
    errors: z.array(z.object({ pointer: z.string(), detail: z.string() })).optional(),
    retryAfterSeconds: z.int().optional(),
    decidedBy: z.string().optional(),
    request: z.string().optional(),
    cause: cause.optional(),
  }),
};
