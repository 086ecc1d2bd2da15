import type { RequestGroup } from "@/db/queries/jobs";
import type { Queries } from "@/db/queries/queries";
import type { JobRunRow, RunRow } from "@/db/rows";
import { isOpen } from "@/lib/model/status";
import type { Finished } from "@/lib/model/types/run";
import { matchesName } from "@/lib/policy/names";
import type { Job } from "@/lib/policy/read-jobs";
import type { RunName } from "@/lib/records/runs/runs";

/** A run's verdict. The problems of an `unproven` or `waiting` one name actions, and never quote the run. */
export interface Proof extends Finished {
  /** The `seq` of a request that must end before it can be judged. */
  awaits?: number;
}

const isPending = ({ status }: RequestGroup): boolean => isOpen(status);

/** Whether a run with good output has done what its job requires. */
export async function prove(q: Queries, run: RunRow, { requires }: Job): Promise<Proof> {
  if (run.dryRun) return { status: "unproven", problems: ["A dry run proves nothing."] };
  const all = requires.length > 0 ? await q.liveRequestGroups({ agent: run.agent, run: run.name }) : [];
  const needs = requires.map((action) => ({
    action,
    groups: all.filter(({ actionKey }) => matchesName([action], actionKey)),
  }));
  const problems = needs.flatMap(({ action, groups }) => {
    if (groups.some((group) => group.status === "completed" || isPending(group))) return [];
    if (groups.length === 0) return [`The run never asked for ${action}.`];
    const endings = new Set(groups.map(({ status }) => status));
    return [`No ${action} was completed: it ended as ${[...endings].join(", ")}.`];
  });
  if (problems.length > 0) return { status: "unproven", problems };
  const open = needs.filter(({ groups }) => groups.some(isPending));
  const awaits = open[0]?.groups.find(isPending)?.seq;
  if (awaits === undefined) return { status: "succeeded", problems: [] };
  return { status: "waiting", problems: open.map(({ action }) => `A request for ${action} has yet to end.`), awaits };
}

/** A request of the run that waits for a person now, and when one that did so last changed. */
export async function reviewsOf(q: Queries, name: RunName): Promise<{ pending?: number; lastAt: number }> {
  const groups = await q.heldRequestGroups(name);
  return {
    pending: groups.find(({ status }) => status === "pending_approval")?.seq,
    lastAt: groups.reduce((latest, { updatedAt }) => Math.max(latest, updatedAt), 0),
  };
}

/**
 * The time that a person takes is not the run's: it has no deadline meanwhile, and its own time begins anew after.
 * It also gains from a `maxRuntime` that has been raised since it began.
 */
export async function extension(
  q: Queries,
  row: JobRunRow,
  job: Job,
  at: number,
): Promise<{ pending?: number; deadlineAt: number | null } | undefined> {
  const { pending, lastAt } = await reviewsOf(q, row);
  if (pending !== undefined) return { pending, deadlineAt: null };
  const deadlineAt = Math.max(lastAt, row.startedAt) + job.maxRuntimeMs;
  return deadlineAt > at ? { deadlineAt } : undefined;
}
