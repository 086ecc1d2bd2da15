import type { Lane } from "@/db/queries/lanes";
import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { mayDecide } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { amongDeciders, awaits, hasSay, missingWords, type Quorum } from "@/lib/model/quorum";
import type { Actor } from "@/lib/model/types/identity";
import type { InboxFilter, InboxItem, Rights } from "@/lib/model/types/request";
import { loadDeciders } from "./load";
import type { Judgement } from "./rejudge";
import { summaries } from "./views";
import { quorumOf } from "./waiting";

/** The quorum as a decision would find it: by today's policy, and today's reviewers. */
export async function quorumNow(q: Queries, { seen, ruling }: Pick<Judgement, "seen" | "ruling">): Promise<Quorum> {
  const quorum = amongDeciders(quorumOf(seen), await loadDeciders(q, [seen]));
  return ruling && ruling.effect !== "block" ? { ...quorum, needs: ruling.needs } : quorum;
}

function stillNeeded(quorum: Quorum): string {
  const words = missingWords(quorum);
  return words ? `: ${words}.` : ".";
}

/** Why a reviewer or an admin may not approve, if so. */
export function approvalRefusal(quorum: Quorum, person: string): Problem | null {
  if (awaits(quorum, person)) return null;
  return quorum.approved.includes(person)
    ? new Problem("already_approved", `You have approved it, and it waits for others${stillNeeded(quorum)}`)
    : new Problem("not_approver", `You can reject it, but it is for others to approve${stillNeeded(quorum)}`);
}

export function editRefusal(row: RequestRow, quorum: Quorum, person: string): Problem | null {
  if (!hasSay(quorum, person))
    return new Problem("not_approver", `Only someone who may approve it can edit it${stillNeeded(quorum)}`);
  // The target may know the request's idempotency key, and would take another body for the same call.
  if (row.attempts > 0 || row.uncertain)
    return new Problem("wrong_status", "It may have been sent before, so it can no longer be edited.");
  return null;
}

export function rightsOf(actor: Actor, row: RequestRow, quorum: Quorum): Rights {
  const none = { approve: false, edit: false };
  if (row.status !== "pending_approval") return { ...none, whyNotApprove: null, whyNotEdit: null };
  if (!mayDecide(actor)) {
    const why = "Only a reviewer or an admin decides.";
    return { ...none, whyNotApprove: why, whyNotEdit: why };
  }
  const whyNotApprove = approvalRefusal(quorum, actor.email)?.message ?? null;
  const whyNotEdit = editRefusal(row, quorum, actor.email)?.message ?? null;
  return { approve: whyNotApprove === null, edit: whyNotEdit === null, whyNotApprove, whyNotEdit };
}

/** Rows of the inbox, as this person sees them. */
export async function inboxItems(q: Queries, actor: Actor, rows: RequestRow[]): Promise<InboxItem[]> {
  const deciders = await loadDeciders(q, rows);
  return (await summaries(q, rows, deciders)).map((summary, position) => {
    const row = rows[position] as RequestRow;
    return { ...summary, can: rightsOf(actor, row, amongDeciders(quorumOf(row), deciders)) };
  });
}

/** All that waits, with the part that this person can still approve, and the part that the filter lets through. */
export async function lanesFor(
  q: Queries,
  actor: Actor,
  { agent, action, mine }: InboxFilter,
): Promise<Record<"all" | "own" | "chosen", Lane[]>> {
  const all = await q.lanes();
  const deciders = await loadDeciders(q, all);
  const own = all.filter(
    ({ quorum }) =>
      mayDecide(actor) && (quorum === null || awaits(amongDeciders(JSON.parse(quorum), deciders), actor.email)),
  );
  const actionKey = action?.toLowerCase();
  const chosen = (mine ? own : all).filter(
    (lane) => lane.agent === (agent ?? lane.agent) && lane.actionKey === (actionKey ?? lane.actionKey),
  );
  return { all, own, chosen };
}

export function pendingIn(lanes: Lane[]): number {
  return lanes.reduce((total, { pending }) => total + pending, 0);
}
