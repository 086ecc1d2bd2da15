import type { Queries } from "@/db/queries/queries";
import type { Piece, Sum } from "@/db/queries/usage";
import type { Figure } from "@/db/usage-tables";
import { UNREAD_RULE } from "@/lib/model/cause";
import type { AuditData } from "@/lib/model/types/audit";
import type { Happening } from "@/lib/model/types/usage";
import { bucketOf, WAITED_MS } from "./waits";

/** Something to add to the roll-ups: in the hour of its piece, unless it has an `at`. */
export type Count = Sum & { at?: number };

type Labels = { [Name in "agent" | "name" | "part" | "rule"]?: string | null };

/** A piece with its entries counted by type and status, so that it is searched only for what it holds. */
export interface Survey {
  piece: Piece;
  changes: Awaited<ReturnType<Queries["statusChanges"]>>;
  holds(...typesOrStatuses: string[]): boolean;
}

export async function survey(q: Queries, piece: Piece): Promise<Survey> {
  const changes = await q.statusChanges(piece);
  const found = new Set(changes.flatMap(({ type, status }) => [type, status]));
  return { piece, changes, holds: (...wanted) => wanted.some((one) => found.has(one)) };
}

export function counted(figure: Figure, { agent, name, part, rule }: Labels, amount = 1): Count {
  return { figure, agent: agent ?? "", name: name ?? "", part: part ?? "", rule: rule ?? "", amount };
}

const AT_SUBMISSION: Record<string, Happening> = {
  blocked: "blocked",
  pending_approval: "held",
  rejected: "already_rejected",
  simulated: "simulated",
};

export const HAPPENINGS: Happening[] = [
  "submitted",
  "blocked",
  "held",
  "approved",
  "rejected",
  "already_rejected",
  "expired",
  "cancelled",
  "simulated",
  "completed",
  "failed",
  "outcome_unknown",
  "unverified",
  "granted",
];

/** Only a person's decision has the type `request.approved` or `request.rejected`. */
function happeningsOf(type: string, status: string): Happening[] {
  if (status === "completed") return ["completed"];
  const named = HAPPENINGS.filter((happening) => type === `request.${happening}`);
  const first = type === "request.submitted" && AT_SUBMISSION[status];
  return first ? [...named, first] : named;
}

const ERRORS = ["request.retry_scheduled", "request.failed", "request.outcome_unknown", "request.unverified"];

async function* countTrouble(q: Queries, { piece, holds }: Survey): AsyncGenerator<Count> {
  const types = [...ERRORS, "request.waiting", "job.failed"];
  if (!holds(...types)) return;
  for (const { type, agent, action, data } of await q.entriesOfTypes(piece, types)) {
    const { code, guard, fault } = JSON.parse(data) as AuditData & { guard?: string; fault?: string };
    if (ERRORS.includes(type)) yield counted("errors", { agent, name: action, part: fault ?? code });
    else if (type === "job.failed" && fault) yield counted("runErrors", { agent, name: fault });
    else if (code === "limit") yield counted("guards", { agent, part: "delayed", rule: guard });
  }
}

/** What happened to requests in one piece of the log, and what the guards did. */
export async function* countRequests(q: Queries, surveyed: Survey): AsyncGenerator<Count> {
  const { piece, changes, holds } = surveyed;
  for (const { type, agent, action, status, count } of changes) {
    for (const part of happeningsOf(type, status ?? ""))
      yield counted("requests", { agent, name: action, part }, count);
  }
  for (const { agent, action, code, rule, guard, count } of holds("blocked") ? await q.blocks(piece) : [])
    yield counted("blocked", { agent, name: action, part: code, rule: code === "rule" ? rule : guard }, count);
  for (const { agent, action, count } of holds("approved") ? await q.granted(piece) : [])
    yield counted("requests", { agent, name: action, part: "granted" }, count);
  for (const { agent, ms } of holds("request.approved", "request.rejected") ? await q.decisionWaits(piece) : []) {
    yield counted("waits", { agent, part: bucketOf(ms) });
    yield counted("waits", { agent, part: WAITED_MS }, ms);
  }
  for (const { agent, code, rule, count } of await q.refusedSteps(piece))
    yield counted("guards", { agent, part: code, rule }, count);
  for (const { runKey, rule } of await q.findingsIn(piece)) {
    if (rule !== UNREAD_RULE) yield counted("guards", { agent: runKey.split("/")[0], part: "finding", rule });
  }
  yield* countTrouble(q, surveyed);
}
