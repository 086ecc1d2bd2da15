import type { Queries } from "@/db/queries/queries";
import type { FindingRow, RunRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { UNREAD_RULE } from "@/lib/model/cause";
import { seal } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { isAutomatic } from "@/lib/model/runs";
import { iso } from "@/lib/model/time";
import type { FindingView } from "@/lib/model/types/guard";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { type Runs, stopNotice } from "@/lib/records/runs/runs";
import type { Alarm, Screening } from "./screening";
import { countFired, type Stop } from "./stop";

/** A screening less what a person has dismissed for this agent. */
export interface Raised {
  screening: Screening;
  /** Those that the run has not had before. */
  fresh: Alarm[];
  stop: Stop & { code: "injection" };
  /** Tainting is not enough: it refuses the request or step, and stops a named run. */
  blocks: boolean;
}

const PLACES = { input: "the run's input", step: "a step's content", payload: "the payload", result: "a result" };

export async function raise(tx: Tx, run: RunRow, screening: Screening): Promise<Raised | undefined> {
  const fresh = new Map<string, Alarm>();
  let rule: string | undefined;
  let blocking: string | undefined;
  for (const alarm of screening.alarms) {
    const isIt = (row: FindingRow): boolean => row.runKey === run.key && row.hash === alarm.hash;
    const known = tx.staged.findings.find(isIt) ?? (await tx.q.finding(run.key, alarm.hash));
    if (known ? known.dismissedBy : await tx.q.isDismissed(run.agent, alarm.hash)) continue;
    if (!known) fresh.set(alarm.hash, alarm);
    rule ??= alarm.rule;
    // Whoever resumed the run let it go on with that finding, and the agent will send the same text again.
    const wasResumed = known && run.resumes > 0;
    if (screening.mode === "block" && alarm.rule !== UNREAD_RULE && !wasResumed) blocking ??= alarm.rule;
  }
  rule = blocking ?? rule;
  if (rule === undefined) return undefined;
  const blocks = blocking !== undefined;
  // The line itself is not repeated: this goes back to a model.
  const place = PLACES[screening.source];
  const what = rule === UNREAD_RULE ? `It has not read ${place}.` : `Rule ${rule} matched in ${place}.`;
  const next = isAutomatic(run.name) ? "Leave that text out." : stopNotice(run);
  const detail = blocks ? `${what} ${next}` : what;
  return { screening, fresh: [...fresh.values()], stop: { code: "injection", rule, detail }, blocks };
}

/** Records the findings and taints the run; in the mode `block` it also stops it. `cause` is the step that brought them. */
export function taint(
  tx: Tx,
  runs: Runs,
  run: RunRow,
  raised: Raised,
  cause: { entry: number | null; requestId: string | null; at: number },
): void {
  const { source } = raised.screening;
  const { requestId, at } = cause;
  for (const { rule, hash, excerpt } of raised.fresh) {
    const data = { agent: run.agent, run: run.name, rule, source, foundIn: requestId ?? undefined };
    const { seq } = appendAudit(tx, {
      type: "run.tainted",
      actor: SYSTEM,
      at,
      data,
      contents: { excerpt: seal(excerpt) },
    });
    tx.staged.findings.push({ entry: seq, runKey: run.key, rule, source, requestId, hash, at, dismissedBy: null });
    countFired(tx, run.agent, "injection");
  }
  run.taintedAt = at;
  run.taintRule = raised.stop.rule ?? null;
  if (cause.entry !== null) run.riskyEntry = Math.min(run.riskyEntry ?? cause.entry, cause.entry);
  if (raised.blocks) runs.stop(run, raised.stop, at);
}

/** A person can dismiss only what they were shown, so the oldest come first. */
const FINDINGS_SHOWN = 50;

export async function findingViews(q: Queries, runKey: string, which: "all" | "open"): Promise<FindingView[]> {
  const views: FindingView[] = [];
  for (const { entry, rule, source, requestId, at, dismissedBy } of await q.findings(runKey, which, FINDINGS_SHOWN)) {
    const excerpt = JSON.parse((await q.content(0, entry, "excerpt")) ?? '{"before":"","match":"","after":""}');
    views.push({ entry, rule, source, request: requestId, excerpt, at: iso(at), dismissedBy });
  }
  return views;
}
