import type { Queries } from "@/db/queries/queries";
import type { RequestRow, RunRow, StepRow } from "@/db/rows";
import { DECIMALS } from "@/lib/guards/amounts";
import { explainStop } from "@/lib/model/cause";
import { shorten } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { isAutomatic, runKey } from "@/lib/model/runs";
import { requireAsShown, type ShownValues } from "@/lib/model/shown";
import { isOpen } from "@/lib/model/status";
import { iso } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { ReportedStep, RequestStep, RunDecision, RunSummary, RunView } from "@/lib/model/types/run";
import type { Gate } from "@/lib/records/gate";
import { findingViews } from "@/lib/records/guards/findings";
import { fitting, loadAll } from "@/lib/records/requests/load";
import { requestView } from "@/lib/records/requests/views";
import { readHolds } from "./holds";
import { isResumable, isStopped, isTainted, storedStop } from "./runs";

const UNITS_OF_MODEL_COST = 10 ** DECIMALS.modelCost;

/** An agent has only its own runs. A person may leave the agent out where the name alone is clear. */
export async function findRun(
  q: Queries,
  actor: Actor,
  { agent, run }: { agent?: string; run: string },
): Promise<RunRow> {
  const own = actor.kind === "agent" ? [actor.name].filter((name) => name === (agent ?? name)) : undefined;
  const agents = own ?? (agent ? [agent] : (await q.agents()).map(({ name }) => name));
  const [row, other] = await q.runsByKey(agents.map((name) => runKey(name, run)));
  if (!row) throw new Problem("not_found", `There is no run named ${JSON.stringify(shorten(run, 60))}.`);
  if (other)
    throw new Problem(
      "invalid_input",
      `agent is required: ${row.agent} and ${other.agent} both have a run of this name.`,
    );
  return row;
}

/** A person answers the stop that they have read, not a later one, and not one that a colleague has closed. */
export function requireStopAsShown(row: RunRow, shown: ShownValues): void {
  const closable = row.attentionAt !== null;
  requireAsShown(shown, {
    stopEntry: [row.stopEntry, "The run has been resumed and stopped again meanwhile."],
    closable: [closable, closable ? "It needs attention again." : "Someone has closed the run meanwhile."],
  });
}

export function runSummary(row: RunRow, now: number): RunSummary {
  const { requests, steps, modelCalls, inputTokens, cachedInputTokens, outputTokens } = row;
  const tokens = inputTokens + outputTokens;
  return {
    agent: row.agent,
    run: row.name,
    status: isStopped(row) ? "stopped" : (row.ending ?? "running"),
    job: row.job,
    dryRun: row.dryRun === 1,
    automatic: isAutomatic(row.name),
    tainted: isTainted(row, now),
    resumable: isResumable(row),
    usage: {
      requests,
      steps,
      modelCalls,
      inputTokens,
      cachedInputTokens,
      outputTokens,
      tokens,
      modelCost: row.modelCost / UNITS_OF_MODEL_COST,
      unpricedTokens: row.unpricedTokens,
    },
    startedAt: iso(row.startedAt),
    updatedAt: iso(row.updatedAt),
  };
}

type Unnumbered<Step> = Omit<Step, "step" | "firstRisky">;

async function reportedSteps(q: Queries, rows: StepRow[]): Promise<[number, Unnumbered<ReportedStep>][]> {
  const contents = await q.contentsOfEntries(rows.map(({ entry }) => ({ seq: entry, request: null })));
  const texts = new Map(contents.map(({ entry, name, text }) => [`${entry} ${name}`, text]));
  return rows.map(
    ({ entry, kind, name, at, code, rule, findingRule, model, inputTokens, cachedInputTokens, outputTokens, cost }) => {
      const detail = texts.get(`${entry} detail`);
      const step: Unnumbered<ReportedStep> = {
        kind,
        action: name,
        at: iso(at),
        status: code === null ? "recorded" : "stopped",
        cause:
          code === null ? null : explainStop({ code, rule: rule ?? undefined, detail: detail && JSON.parse(detail) }),
        flags: findingRule === null ? [] : ["injection"],
        content: texts.get(`${entry} content`) ?? null,
        usage:
          model === null
            ? null
            : {
                model,
                inputTokens,
                cachedInputTokens,
                outputTokens,
                cost: cost === null ? null : cost / UNITS_OF_MODEL_COST,
              },
      };
      return [entry, step];
    },
  );
}

async function requestSteps(
  q: Queries,
  rows: RequestRow[],
  publicUrl: string,
): Promise<[number, Unnumbered<RequestStep>][]> {
  const holds = await readHolds(q, rows);
  return (await loadAll(q, rows)).map((request) => {
    const { seq, status, createdAt, updatedAt } = request.row;
    const durationMs = isOpen(status) ? null : updatedAt - createdAt;
    return [
      seq,
      {
        kind: "request",
        at: iso(createdAt),
        durationMs,
        heldBy: holds.get(seq) ?? null,
        ...requestView(request, publicUrl),
      },
    ];
  });
}

/** One page of a run's requests and reported steps, in the order of the audit log. A cursor is `entry.step`. */
export async function transcriptOf(
  q: Queries,
  run: RunRow,
  { cursor = "0.0", limit, publicUrl }: { cursor?: string; limit: number; publicUrl: string },
): Promise<Pick<RunView, "transcript" | "next">> {
  const [after = 0, done = 0] = cursor.split(".").map(Number);
  // Both lists end at one moment, so that neither can skip past an entry that the other has yet to see.
  const before = (await q.state()).seq + 1;
  const requests = await q.requests({ agent: run.agent, run: run.name, after, before }, "oldest", limit + 1);
  const steps = (await q.steps({ agent: run.agent, run: run.name, after }, limit + 1)).filter(
    ({ entry }) => entry < before,
  );
  const found = [...requests, ...steps.map(({ entry, size }) => ({ seq: entry, size }))].sort((a, b) => a.seq - b.seq);
  const last = fitting(found.slice(0, limit)).at(-1)?.seq ?? after;
  const items = [
    ...(await requestSteps(
      q,
      requests.filter(({ seq }) => seq <= last),
      publicUrl,
    )),
    ...(await reportedSteps(
      q,
      steps.filter(({ entry }) => entry <= last),
    )),
  ].sort(([a], [b]) => a - b);
  return {
    transcript: items.map(([entry, item], position) => ({
      step: done + position + 1,
      ...item,
      firstRisky: entry === run.riskyEntry,
    })),
    next: found.length > items.length ? `${last}.${done + items.length}` : null,
  };
}

async function decisionViews(q: Queries, run: RunRow): Promise<RunDecision[]> {
  const wasClosed = run.stopCode !== null && run.attentionAt === null;
  const entries = run.resumes > 0 || wasClosed ? await q.runDecisions(run) : [];
  const notes = new Map((await q.contentsOfEntries(entries)).map(({ entry, text }) => [entry, JSON.parse(text)]));
  return entries.map(({ seq, type, person, actor, at }) => ({
    entry: seq,
    decision: type === "run.closed" ? "close" : "resume",
    by: person ?? actor,
    at: iso(at),
    note: notes.get(seq) ?? null,
  }));
}

export async function runView(gate: Gate, row: RunRow, page: { cursor?: string; limit: number }): Promise<RunView> {
  const q = gate.store.read;
  const content = async (entry: number | null, name: string): Promise<string | null> =>
    (entry !== null && (await q.content(0, entry, name))) || null;
  const stop = await storedStop(q, row);
  // A job's run can be judged after it has finished, or without ever doing so.
  const judged = row.job === null ? undefined : await q.jobRun({ agent: row.agent, run: row.name });
  const [finish] = row.finishEntry === null ? [] : await q.entriesAmong([row.finishEntry], {}, "oldest");
  return {
    ...runSummary(row, gate.now()),
    stopEntry: row.stopEntry,
    closable: row.attentionAt !== null,
    cause: stop ? explainStop(stop) : null,
    input: await content(row.inputEntry, "input"),
    output: await content(row.finishEntry, "output"),
    error: JSON.parse((await content(row.finishEntry, "detail")) ?? "null"),
    exitCode: (finish && JSON.parse(finish.data).exitCode) ?? null,
    problems: JSON.parse((await content(judged ? judged.problemsEntry : row.finishEntry, "problems")) ?? "[]"),
    liveWrites: row.dryRun ? await q.liveWriteCount({ agent: row.agent, run: row.name }) : null,
    decisions: await decisionViews(q, row),
    findings: await findingViews(q, row.key, "all"),
    ...(await transcriptOf(q, row, { ...page, publicUrl: gate.publicUrl })),
  };
}
