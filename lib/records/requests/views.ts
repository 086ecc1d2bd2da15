import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { explain } from "@/lib/model/cause";
import { amongDeciders, approvalOf, type Deciders, missingWords, type Quorum } from "@/lib/model/quorum";
import { isOpen } from "@/lib/model/status";
import { iso, isoOrNull } from "@/lib/model/time";
import type { DecisionView, Edit, Flag, RequestSummary, RequestView } from "@/lib/model/types/request";
import { callOf, contentOf, type Loaded, loadDeciders, payloadOf, textOf } from "./load";
import { mayHaveRun } from "./transition";
import { quorumOf } from "./waiting";

function flagsOf(row: RequestRow): Flag[] {
  const stored = row.flags === "" ? [] : (row.flags.split(",") as Flag[]);
  return row.status === "pending_approval" && mayHaveRun(row) ? [...stored, "may_have_run"] : stored;
}

export function decisionViews(request: Loaded): DecisionView[] {
  return request.decisions.flatMap(({ decision, person, at, entry }) =>
    decision === "edit" ? [] : { decision, by: person, at: iso(at), note: textOf(request, "note", entry) },
  );
}

/** The note of the last decision. Of several yeses it is the latest that has one, but none on a call that was replaced. */
function decisionNote(request: Loaded): string | null {
  const { decisions, row } = request;
  const lastOther = decisions.findLastIndex(({ decision }) => decision !== "approve" && decision !== "edit");
  const latest = decisions.slice(Math.min(lastOther + 1, decisions.length - 1));
  const notes = latest.filter(({ digest }) => digest === row.digest).map(({ entry }) => textOf(request, "note", entry));
  return notes.findLast((note) => note !== null) ?? null;
}

function editOf(request: Loaded): Edit | null {
  const edit = request.decisions.findLast(({ decision }) => decision === "edit");
  if (!edit) return null;
  return {
    by: edit.person,
    at: iso(edit.at),
    original: contentOf(request, "payload", request.row.seq)?.text ?? "{}",
  };
}

/** Only a request that has ended can be erased. Should an open one lack its payload, that is a fault. */
function erasedOf(request: Loaded): RequestView["erased"] {
  const { status, resultEntry } = request.row;
  if (isOpen(status)) return undefined;
  const erased: RequestView["erased"] = contentOf(request, "payload") ? [] : ["payload"];
  if (resultEntry !== null && !contentOf(request, "result", resultEntry)) erased.push("result");
  return erased.length > 0 ? erased : undefined;
}

/** A request that waits shows only the approvals that still count. */
function shownQuorum(row: RequestRow, deciders: Deciders | undefined): Quorum {
  return deciders && row.status === "pending_approval" ? amongDeciders(quorumOf(row), deciders) : quorumOf(row);
}

export function requestView(request: Loaded, publicUrl: string): RequestView {
  const { row } = request;
  const { status, code, rule } = row;
  const decisions = decisionViews(request);
  const waits = status === "pending_approval";
  const quorum = row.quorum === null ? null : shownQuorum(row, request.deciders);
  const edited = editOf(request);
  const erased = erasedOf(request);
  const detail = textOf(request, "detail", waits && quorum ? quorum.entry : row.entry);
  const note = textOf(request, "note", row.entry) ?? decisionNote(request);
  const isAllowed = code === "grant" || (row.effect === "allow" && code === "rule");
  const wouldBe = status !== "simulated" ? undefined : isAllowed ? "allow" : "hold";
  return {
    id: row.id,
    agent: row.agent,
    run: row.run,
    action: row.action,
    status,
    cause: explain({
      status,
      code,
      rule,
      guardRule: row.guardRule,
      grant: row.grantId,
      wouldBe,
      connected: row.connector !== null,
      detail,
      note,
      erased,
      missing: waits && quorum ? missingWords(quorum) : undefined,
      edit: edited ? contentOf(request, "payload")?.text : undefined,
    }),
    dryRun: row.dryRun === 1,
    wouldBe,
    verdict: { effect: row.effect, rule, policyVersion: row.policyVersion },
    grant: row.grantId,
    payload: erased?.includes("payload") ? "{}" : payloadOf(request).text,
    erased,
    edited,
    approval: quorum && approvalOf(quorum, waits),
    context: contentOf(request, "context")?.text ?? null,
    reason: textOf(request, "reason"),
    call: callOf(request),
    result: contentOf(request, "result", row.resultEntry)?.text ?? null,
    digest: row.digest,
    flags: flagsOf(row),
    related: row.related,
    decisions,
    attempts: row.attempts,
    url: `${publicUrl}/requests/${row.id}`,
    createdAt: iso(row.createdAt),
    updatedAt: iso(row.updatedAt),
    expiresAt: isoOrNull(row.expiresAt),
  };
}

export async function summaries(q: Queries, rows: RequestRow[], known?: Deciders): Promise<RequestSummary[]> {
  const starts = await q.payloadStarts(rows.map((row) => row.seq));
  const deciders = known ?? (await loadDeciders(q, rows));
  return rows.map((row) => ({
    id: row.id,
    seq: row.seq,
    agent: row.agent,
    action: row.action,
    status: row.status,
    code: row.code,
    rule: row.code === "rule" ? row.rule : row.guardRule,
    flags: flagsOf(row),
    payloadStart: starts.get(row.seq) ?? "",
    edited: row.original !== null,
    approval: approvalOf(shownQuorum(row, deciders), row.status === "pending_approval"),
    createdAt: iso(row.createdAt),
    expiresAt: isoOrNull(row.expiresAt),
  }));
}
