import type { JobRunRow } from "@/db/rows";
import { isTroubled } from "@/lib/messages/digest";
import { DAY, iso } from "@/lib/model/time";
import type { Digest } from "@/lib/model/types/channel";
import type { Policy } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import { readJobStatuses } from "@/lib/records/jobs/states";
import { jobViews } from "@/lib/records/jobs/views";
import { usageBetween } from "@/lib/records/usage/between";
import { type Draft, MAX_ITEMS, waitingCount, withoutSecrets } from "./draft";
import { outputOf } from "./job-news";
import { brokenChannels } from "./standing";

const MAX_JOBS = 30;
export const MAX_OUTPUT_LENGTH = 1000;
/** As much as `maxRuntime` can be. */
const LONGEST_RUN_MS = 30 * DAY;

async function jobsPart(
  gate: Gate,
  policy: Policy,
  from: number,
  to: number,
): Promise<Pick<Digest, "jobs" | "moreJobs"> & { output?: string }> {
  const q = gate.store.read;
  const ended = await q.jobOutcomesBetween(from, to, from - LONGEST_RUN_MS);
  const endings = (name: string, counts: (outcome: JobRunRow["outcome"]) => boolean): typeof ended =>
    ended.filter(({ job, outcome }) => job === name && counts(outcome));
  const total = (rows: typeof ended): number => rows.reduce((sum, { count }) => sum + count, 0);
  const statuses = (await readJobStatuses(gate))
    .filter((status) => status.job.notify !== "failure" || isTroubled(status))
    .sort((one, other) => Number(isTroubled(other)) - Number(isTroubled(one)));
  const jobs = [];
  const outputs = [];
  for (const { name, state, tokenShare, notify } of await jobViews(gate, statuses.slice(0, MAX_JOBS))) {
    const good = endings(name, (outcome) => outcome === "succeeded");
    const bad = endings(name, (outcome) => !["succeeded", "lost", "dry_run"].includes(outcome));
    jobs.push({ name, state, succeeded: total(good), failed: total(bad), tokenShare });
    if (!good[0] || notify !== "digest" || !policy.jobs.get(name)?.includeOutput) continue;
    const { agent, run } = (await q.jobRunBySeq(good[0].last)) as JobRunRow;
    const output = await outputOf(q, agent, run, MAX_OUTPUT_LENGTH);
    if (output) outputs.push(`${name}: ${output}`);
  }
  return { jobs, moreJobs: statuses.length - jobs.length, output: outputs.join("\n\n") || undefined };
}

/** Null when there is nothing to tell. It may write, so call it outside a unit. */
export async function digestOf(gate: Gate, policy: Policy, from: number, to: number): Promise<Draft | null> {
  const q = gate.store.read;
  const {
    requests,
    blocked: causes,
    tokens,
    modelCost,
    unpricedTokens,
    actionCost,
  } = await usageBetween(gate, from, to);
  const { submitted, completed, blocked, rejected, expired } = requests;
  const counts = {
    waiting: await waitingCount(gate),
    attention: (await q.attentionCount()) + (await q.stoppedRunCount()),
    ...{ submitted, completed, blocked, rejected, expired, tokens, modelCost, unpricedTokens, actionCost },
  };
  const jobs = await jobsPart(gate, policy, from, to);
  const broken = await brokenChannels(gate, policy);
  if (![...Object.values(counts), jobs.jobs.length, broken.length].some(Boolean)) return null;
  const mostBlocked = causes
    .slice(0, MAX_ITEMS)
    .map(({ action, code, count }) => ({ action: withoutSecrets(gate, action), code, count }));
  const period = { from: iso(from), to: iso(to) };
  const checkpoint = (await q.signing()).checkpoint ?? undefined;
  return { event: "digest", count: 1, ...period, ...counts, checkpoint, mostBlocked, brokenChannels: broken, ...jobs };
}
