import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { isJson } from "@/lib/model/json";
import { mayDecide, requireReader } from "@/lib/model/permissions";
import { approvalOf } from "@/lib/model/quorum";
import { isWaiting } from "@/lib/model/status";
import { iso, isoOrNull } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { AttemptView, Review } from "@/lib/model/types/request";
import { deciderOf } from "@/lib/policy/judge";
import type { Policy } from "@/lib/policy/policy";
import { type Config, isForcedDry } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { findingViews } from "@/lib/records/guards/findings";
import { gaugesFor, Tallies } from "@/lib/records/guards/limits";
import { requestUse } from "@/lib/records/guards/meters";
import { resolutionsFor } from "@/lib/records/requests/decisions";
import { callOf, contentOf, findRequest, type Loaded, load, textOf } from "@/lib/records/requests/load";
import { type Judgement, rejudge } from "@/lib/records/requests/rejudge";
import { quorumNow, rightsOf } from "@/lib/records/requests/rights";
import { decisionViews, requestView, summaries } from "@/lib/records/requests/views";
import { taintBearsOn, taintingKeys } from "@/lib/records/runs/runs";

const REQUESTS_BEFORE = 5;
const CANNOT_RUN = "so an approval would not make it run. Reject it, or ask an admin.";

async function attemptViews(q: Queries, request: Loaded): Promise<AttemptView[]> {
  const attempts = request.row.attempts === 0 ? [] : await q.attemptsOf(request.row.seq);
  return attempts.map(({ number, startedAt, startedEntry, endedAt, endedEntry, outcome }) => ({
    number,
    startedAt: iso(startedAt),
    endedAt: isoOrNull(endedAt),
    outcome,
    detail: textOf(request, "detail", endedEntry),
    call: request.contents.findLast(({ name, entry }) => name === "call" && entry < startedEntry)?.text ?? null,
    answer: contentOf(request, "result", endedEntry)?.text ?? null,
  }));
}

async function relatedTo(q: Queries, id: string | null): Promise<Review["related"]> {
  const row = id === null ? undefined : await q.request(id);
  const [request] = row ? await summaries(q, [row]) : [];
  return row && request ? { request, decisions: decisionViews(await load(q, row)) } : null;
}

async function taintsOf(q: Queries, row: RequestRow, now: number): Promise<Review["findings"]> {
  const findings: Review["findings"] = [];
  for (const run of await q.runsByKey(taintingKeys(row, now))) {
    if (taintBearsOn(run, row, now))
      findings.push(...(await findingViews(q, run.key, "open")).map((finding) => ({ ...finding, run: run.name })));
  }
  return findings;
}

async function limitsOf(q: Queries, policy: Policy, row: RequestRow, now: number): Promise<Review["limits"]> {
  const gauges = gaugesFor(policy, requestUse(row, now));
  const tallies = await Tallies.load(
    { q },
    gauges.map(({ key }) => key),
    now,
  );
  return gauges.map((gauge) => tallies.use(gauge));
}

function isDamaged(request: Loaded): boolean {
  const texts = [contentOf(request, "payload")?.text, contentOf(request, "context")?.text, callOf(request)];
  return texts.some((text) => text != null && !isJson(text));
}

/** Why no approval could make a waiting request run, if what has changed since its submission rules that out. */
function whyItCannotRun(config: Config, { seen, ruling }: Pick<Judgement, "seen" | "ruling">): string | null {
  if (ruling?.code === "out_of_scope") return `It is now outside the scope of ${seen.agent}, ${CANNOT_RUN}`;
  if (ruling?.effect === "block") return `The policy now blocks it (${deciderOf(ruling)}), ${CANNOT_RUN}`;
  return isForcedDry(config, seen.agent) ? `${seen.agent} is now in a dry run, ${CANNOT_RUN}` : null;
}

export async function reviewRequest(gate: Gate, actor: Actor, { id }: { id: string }): Promise<Review> {
  requireReader(actor);
  const { read } = gate.store;
  const row = await findRequest(read, actor, id);
  const request = await load(read, row);
  const config = await gate.config.current();
  const { policy, policyVersion } = config;
  // A rule of the same name in a later version may say something else.
  const rule =
    policyVersion === row.policyVersion ? policy.rules.find((candidate) => candidate.id === row.rule) : undefined;
  const now = gate.now();
  const findings = await taintsOf(read, row, now);
  const decides = mayDecide(actor);
  const view = requestView(request, gate.publicUrl);
  const waits = row.status === "pending_approval";
  const damage = waits && isDamaged(request) ? `It is damaged in the database, ${CANNOT_RUN}` : null;
  const judgement = waits && !damage ? await rejudge(gate, config, request, now) : { seen: row, ruling: null };
  const quorum = await quorumNow(read, judgement);
  const obstacle = waits && decides ? (damage ?? whyItCannotRun(config, judgement)) : null;
  return {
    request: waits ? { ...view, approval: approvalOf(quorum, true) } : view,
    description: policy.action(row.action).description,
    rule: rule ? { id: rule.id, when: rule.when, description: rule.description } : null,
    before: await summaries(
      read,
      await read.requests({ agent: row.agent, before: row.seq }, "newest", REQUESTS_BEFORE),
    ),
    related: await relatedTo(read, row.related),
    attempts: await attemptViews(read, request),
    findings,
    limits: isWaiting(row.status) ? await limitsOf(read, policy, row, now) : [],
    can: {
      ...(obstacle
        ? { approve: false, edit: false, whyNotApprove: obstacle, whyNotEdit: obstacle }
        : rightsOf(actor, row, quorum)),
      dismiss: decides && findings.length > 0,
      decide: decides && waits,
      cancel: decides && isWaiting(row.status),
      resolve: decides ? resolutionsFor(row) : [],
    },
  };
}
