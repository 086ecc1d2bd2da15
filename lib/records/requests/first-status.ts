import type { RequestRow, RunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { isInDoubt, isOpen } from "@/lib/model/status";
import type { Status } from "@/lib/model/types/request";
import { type Config, isPaused } from "@/lib/records/config";
import type { Grants } from "@/lib/records/grants/cover";
import type { Likeness } from "@/lib/records/grants/likeness";
import { findLoop, type Loop, rememberCall } from "@/lib/records/guards/breaker";
import type { Raised } from "@/lib/records/guards/findings";
import type { Gauge, Tallies } from "@/lib/records/guards/limits";
import type { Stop } from "@/lib/records/guards/stop";
import type { RunName, Runs } from "@/lib/records/runs/runs";
import { type Equals, flag } from "./equals";
import type { Ruling } from "./submission";

/** What a batch of admissions has loaded, and keeps up to date as it goes. */
export interface Standing {
  equals: Equals;
  grants: Grants;
  pending: Map<string, number>;
  runs: Runs;
  tallies: Tallies;
}

interface Candidate {
  config: Config;
  row: RequestRow;
  run: RunRow;
  ruling: Ruling;
  gauges: Gauge[];
  /** The findings in its payload. */
  raised: Raised | undefined;
  likeness: Likeness | null;
}

export interface FirstStatus extends Stop {
  status: Status;
  /** The note of an earlier rejection, as JSON. */
  note?: string;
  /** Set when this very request tripped the breaker. */
  loop?: Loop;
}

/** A person's rejection of an equal request in the same run, or of its edit. */
async function rejectionOf(tx: Tx, { row, run }: Candidate, equals: Equals): Promise<RequestRow | undefined> {
  const { fingerprint } = row;
  if (!equals.newest(fingerprint, (status) => status === "rejected")) return undefined;
  const stored = await tx.q.newestRejection(fingerprint, run);
  const newest =
    equals.newest(
      fingerprint,
      (status, other) =>
        status === "rejected" && other.original !== null && other.run === run.name && other.seq > (stored?.seq ?? 0),
    ) ?? stored;
  // A repeat that was turned away by itself points to the request that the person saw.
  return newest?.code === "already_rejected" && newest.related ? tx.q.request(newest.related) : newest;
}

function byPolicy({ code, detail }: Ruling): Stop {
  return { code, detail: detail ?? undefined };
}

/** Why a request that nothing blocks must go to a person, if it must. It flags the row on the way. */
function reasonToHold(
  { row, ruling, raised }: Candidate,
  { equals, runs }: Standing,
  rejection?: RequestRow,
): Stop | undefined {
  const hazard = equals.hazardTo(row);
  const twin = hazard ?? equals.newest(row.fingerprint, (status) => isOpen(status) || isInDoubt(status));
  if (rejection) flag(row, "rejected_before", rejection);
  if (twin) flag(row, "duplicate", twin);
  const edit = equals.editOf(row);
  if (edit) {
    flag(row, "edited_before", edit);
    if (!hazard || hazard === edit) return { code: "edited_before" };
  }
  if (hazard) return { code: "duplicate" };
  if (row.effect === "hold") return byPolicy(ruling);
  const taint = row.readOnly ? undefined : (raised?.stop ?? runs.taintOf(row, row.createdAt));
  return taint ?? (rejection && { code: "rejected_before" });
}

/** Whether `firstStatus` will refuse the request whatever an injection check finds. It changes nothing. */
export function isRefusedAnyway(
  { config, run, ruling, gauges }: Pick<Candidate, "config" | "ruling" | "gauges"> & { run: RunName },
  { runs, tallies }: Standing,
): boolean {
  const stop = runs.stopOf(run) ?? tallies.full(gauges, "taken");
  return stop !== undefined || ruling.effect === "block" || isPaused(config, run.agent);
}

/** The order of checks: paused, scope, payload schema, stopped run, rules, injection, breaker, limits, queue size. */
export async function firstStatus(tx: Tx, candidate: Candidate, standing: Standing): Promise<FirstStatus> {
  const { config, row, run, ruling, gauges, raised } = candidate;
  const blocked = (stop: Stop): FirstStatus => ({ status: "blocked", ...stop });
  if (isPaused(config, row.agent)) return blocked({ code: "paused" });
  if (ruling.code === "out_of_scope" || ruling.code === "invalid_payload") return blocked(byPolicy(ruling));
  const stopped = standing.runs.stopOf(row);
  if (stopped) return blocked(stopped);
  if (ruling.effect === "block") return blocked(byPolicy(ruling));
  if (raised?.blocks) return blocked(raised.stop);

  // Ahead of the breaker: the person's no, with their note, tells the agent more than "loop" would.
  const rejection = await rejectionOf(tx, candidate, standing.equals);
  if (rejection && !(await tx.q.runHasWrittenSince(rejection))) {
    row.related = rejection.id;
    return {
      status: "rejected",
      code: "already_rejected",
      note: await tx.q.content(rejection.seq, rejection.entry, "note"),
    };
  }

  const { repeats } = config.policy.guardsFor(row.agent).breaker;
  const calls = ruling.poll ? undefined : rememberCall(run, row, repeats);
  const loop = calls && (await findLoop(tx, run, calls, repeats));
  if (loop) return { ...blocked(loop), loop };
  const full = standing.tallies.full(gauges, "taken");
  if (full) return blocked(full);

  const hold = reasonToHold(candidate, standing, rejection);
  if (hold && candidate.likeness && standing.grants.letThrough(row, candidate.likeness, hold, standing))
    return { status: row.dryRun ? "simulated" : "approved", code: "grant" };
  if (row.dryRun && (hold || !row.readOnly)) return { status: "simulated", ...(hold ?? byPolicy(ruling)) };
  if (!hold) return { status: "approved", ...byPolicy(ruling) };
  const { maxPending } = config.policy;
  if ((standing.pending.get(row.agent) ?? 0) >= maxPending)
    return blocked({ code: "queue_full", rule: "maxPending", detail: `At most ${maxPending} may wait.` });
  return { status: "pending_approval", ...hold };
}
