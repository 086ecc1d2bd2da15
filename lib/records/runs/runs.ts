import type { Queries } from "@/db/queries/queries";
import type { RunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { automaticRun, isAutomatic, runKey } from "@/lib/model/runs";
import { HOUR } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { type Config, isForcedDry } from "@/lib/records/config";
import type { Stop } from "@/lib/records/guards/stop";

export interface RunName {
  agent: string;
  run: string;
}

/** The runs whose findings bear on this one. Without a named run, a finding counts for an hour, into the next run. */
function taintingRuns(run: string, at: number): string[] {
  return isAutomatic(run) ? [...new Set([run, automaticRun(at), automaticRun(at - HOUR)])] : [run];
}

export function taintingKeys({ agent, run }: RunName, at: number): string[] {
  return taintingRuns(run, at).map((name) => runKey(agent, name));
}

export function isTainted({ name, taintedAt }: RunRow, at: number): boolean {
  return taintedAt !== null && (!isAutomatic(name) || at - taintedAt < HOUR);
}

/** Whether a reviewer must know of the run's findings. One that has run out still explains the requests that it held. */
export function taintBearsOn(run: RunRow, { createdAt }: { createdAt: number }, now: number): boolean {
  return isTainted(run, now) || isTainted(run, createdAt);
}

/** Why a stopped run is stopped. */
export async function storedStop(q: Queries, run: RunRow): Promise<Stop | undefined> {
  const { stopCode, stopRule, stopEntry, haltCode, haltRule } = run;
  if (stopCode === null && haltCode !== null && isStopped(run)) return { code: haltCode, rule: haltRule ?? undefined };
  if (stopCode === null || stopEntry === null) return undefined;
  const detail = await q.content(0, stopEntry, "detail");
  return { code: stopCode, rule: stopRule ?? undefined, detail: detail && JSON.parse(detail) };
}

/** A job's run often ends at its stop, and then nobody can resume it. */
export function stopNotice({ job }: RunRow): string {
  return job === null ? "The run is stopped until a person resumes it." : "The run is stopped for a person to review.";
}

/** Notes how the run's latest start, step or request was answered. An automatic run is many tasks, and never halts. */
export function noteHalt(run: RunRow, stop: Stop | undefined): void {
  // A limit without a name is one request whose cost is unknown.
  const halt = stop?.code === "paused" || (stop?.code === "limit" && stop.rule) ? stop.code : null;
  run.haltCode = isAutomatic(run.name) ? null : (halt as RunRow["haltCode"]);
  run.haltRule = run.haltCode && (stop?.rule ?? null);
}

/** A guard has stopped the run until a person decides, or a limit or pause has halted it before its end. */
export function isStopped({ stopCode, haltCode, ending }: RunRow): boolean {
  return stopCode !== null || (haltCode !== null && ending === null);
}

/** A start or a request shows that a finished run goes on. A job's run keeps its outcome until it is judged again. */
export function reopen(run: RunRow): void {
  if (run.job === null) run.ending = null;
}

/** A job's run that has finished cannot go on, because each start of a job is a new run. */
export function isResumable({ stopCode, job, finishEntry, ending }: RunRow): boolean {
  return stopCode !== null && (job === null || finishEntry === null || ending === "waiting");
}

/** Ends a stop, which resumes the run if it can go on. The breaker forgets its calls and visits, or it would stop it again at once. */
export function liftStop(
  tx: Tx,
  run: RunRow,
  { actor, at, note }: { actor: Actor; at: number; note?: string | null },
): void {
  const data = { agent: run.agent, run: run.name, code: run.stopCode ?? undefined };
  if (isResumable(run)) appendAudit(tx, { type: "run.resumed", actor, at, data, contents: { note: sealText(note) } });
  const lifted = {
    stopCode: null,
    stopRule: null,
    stopEntry: null,
    attentionAt: null,
    recent: "",
    resumes: run.resumes + 1,
  };
  tx.staged.runs.set(run.key, Object.assign(run, lifted));
}

/** The runs that one unit works on. */
export class Runs {
  readonly #tx: Tx;
  /** By agent, then by name. */
  readonly #rows = new Map<string, Map<string, RunRow>>();
  readonly #stops = new Map<RunRow | undefined, Stop | undefined>();

  private constructor(tx: Tx) {
    this.#tx = tx;
  }

  static async load(tx: Tx, names: RunName[], at: number): Promise<Runs> {
    const distinct = new Map(names.map((name) => [runKey(name.agent, name.run), name]));
    const runs = new Runs(tx);
    for (const row of await tx.q.runsByKey([...distinct.values()].flatMap((name) => taintingKeys(name, at)))) {
      runs.#keep(row);
      if (row.stopCode !== null) runs.#stops.set(row, await storedStop(tx.q, row));
    }
    return runs;
  }

  find({ agent, run }: RunName): RunRow | undefined {
    return this.#rows.get(agent)?.get(run);
  }

  #keep(row: RunRow): RunRow {
    this.#rows.set(row.agent, (this.#rows.get(row.agent) ?? new Map()).set(row.name, row));
    return row;
  }

  /** The run's row, staged to be stored. A new run starts with the audit entry that comes next. */
  touch(name: RunName, at: number, config?: Config): RunRow {
    const row = this.find(name) ?? this.#keep(newRun(name, this.#tx.state.seq + 1, at));
    // A task that has been given simulated results stays a dry run, also once the agent is let out of it.
    if (config && isForcedDry(config, name.agent) && !isAutomatic(name.run)) row.dryRun = 1;
    row.updatedAt = Math.max(row.updatedAt, at);
    this.#tx.staged.runs.set(row.key, row);
    return row;
  }

  stopOf(name: RunName): Stop | undefined {
    return this.#stops.get(this.find(name));
  }

  /** Set while the run's writes must go to a person. */
  taintOf(name: RunName, at: number): Stop | undefined {
    for (const run of taintingRuns(name.run, at)) {
      const row = this.find({ agent: name.agent, run });
      if (row && isTainted(row, at)) return { code: "injection", rule: row.taintRule ?? undefined };
    }
    return undefined;
  }

  /** Stops a named run until a person resumes it. An automatic run is many tasks, and is never stopped as a whole. */
  stop(row: RunRow, stop: Stop & { code: "loop" | "injection" }, at: number): void {
    if (row.stopCode !== null || isAutomatic(row.name)) return;
    const data = { agent: row.agent, run: row.name, code: stop.code, rule: stop.rule };
    const { seq } = appendAudit(this.#tx, {
      type: "run.stopped",
      actor: SYSTEM,
      at,
      data,
      contents: { detail: sealText(stop.detail) },
    });
    Object.assign(row, { stopCode: stop.code, stopRule: stop.rule ?? null, stopEntry: seq, attentionAt: at });
    this.#stops.set(row, stop);
  }
}

function newRun({ agent, run }: RunName, seq: number, at: number): RunRow {
  return {
    key: runKey(agent, run),
    agent,
    name: run,
    seq,
    startedAt: at,
    updatedAt: at,
    dryRun: 0,
    job: null,
    ending: null,
    inputEntry: null,
    finishEntry: null,
    riskyEntry: null,
    requests: 0,
    steps: 0,
    modelCalls: 0,
    inputTokens: 0,
    cachedInputTokens: 0,
    outputTokens: 0,
    modelCost: 0,
    unpricedTokens: 0,
    recent: "",
    lastCallAt: 0,
    maxRepeats: 0,
    maxVisits: 0,
    resumes: 0,
    stopCode: null,
    stopRule: null,
    stopEntry: null,
    haltCode: null,
    haltRule: null,
    attentionAt: null,
    taintedAt: null,
    taintRule: null,
  };
}
