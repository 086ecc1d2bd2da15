import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import type { Batch, Tx } from "@/db/writer";
import type { ExactObject, JsonText } from "@/lib/model/json";
import { Problem } from "@/lib/model/problem";
import { amongDeciders, type Deciders } from "@/lib/model/quorum";
import type { UserActor } from "@/lib/model/types/identity";
import { Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { expired, expireIfOverdue } from "./deadlines";
import { hasUnseenAttempt, recordDecision, triedAgain } from "./decisions";
import { assessEdit, prepareEdit, recordEdit } from "./edits";
import { findRequest, type Loaded, load, loadDeciders } from "./load";
import { clear, fits, type Judgement, rejudge } from "./rejudge";
import { approvalRefusal, editRefusal } from "./rights";
import type { Submission } from "./submission";
import { quorumOf, requeue, setQuorum } from "./waiting";

/** What a person says to one request. */
export interface Say {
  id: string;
  decision: "approve" | "reject";
  digest?: string | null;
  attempts?: number;
  note?: string | null;
  payload?: ExactObject | JsonText | null;
  preview?: string | null;
}

interface Prepared extends Say {
  actor: UserActor;
  judgement: Judgement;
  edit: Submission | null;
  now(): number;
}

export function staleDigest(): Problem {
  return new Problem("stale_digest", "The digest is not that of the request as it stands. Look at it again.");
}

export async function requirePending(q: Queries, row: RequestRow): Promise<void> {
  if (row.status === "pending_approval") return;
  if (row.status === "expired") throw expired();
  const last = (await q.decisionsOf([row.seq])).findLast(
    ({ decision }) => decision === "approve" || decision === "reject",
  );
  // An approval that was one of several has decided nothing.
  if (!last || (last.decision === "approve" && !row.approved))
    throw new Problem("already_decided", `The request waits for no decision: it is ${row.status}.`);
  const verb = last.decision === "approve" ? "approved" : "rejected";
  throw new Problem("already_decided", `${last.person} has already ${verb} this request.`, { decidedBy: last.person });
}

async function approve(
  tx: Tx,
  row: RequestRow,
  said: Prepared,
  deciders: Deciders,
  at: number,
): Promise<Problem | null> {
  const { actor, judgement, edit, note, preview } = said;
  const { config } = judgement;
  const quorum = quorumOf(row);
  if (said.digest !== row.digest) return staleDigest();
  // A retry that waits for approvals has the digest that the first try had.
  if ((said.attempts ?? row.attempts) !== row.attempts) return triedAgain(tx.q, row);
  const refusal = edit ? editRefusal(row, quorum, actor.email) : approvalRefusal(quorum, actor.email);
  if (refusal) return refusal;
  if (edit) {
    const assessed = await assessEdit(tx, row, { config, edit, quorum, at });
    if (assessed.blocked) return new Problem("edit_blocked", assessed.blocked.message, { cause: assessed.blocked });
    if (preview && preview !== assessed.preview)
      return new Problem("stale_digest", "The edit would no longer do what its preview showed. Look at it again.");
    if (!(await recordEdit(tx, row, assessed, { config, actor, at, note, previewed: Boolean(preview) }))) return null;
  }
  recordDecision(tx, row, { decision: "approve", actor, deciders, at, note });
  return null;
}

async function decideOne(tx: Tx, row: RequestRow, said: Prepared, deciders: Deciders): Promise<Problem | null> {
  const { actor, decision, note, judgement } = said;
  const at = said.now();
  const late = expireIfOverdue(tx, row, at);
  if (late) return late;
  if (decision === "reject") {
    if (hasUnseenAttempt(row, said.attempts)) return triedAgain(tx.q, row);
    recordDecision(tx, row, { decision, actor, at, note });
    return null;
  }
  const stop = clear(tx, row, judgement, at);
  if (stop) return stop;
  setQuorum(row, amongDeciders(quorumOf(row), deciders));
  const refusal = await approve(tx, row, said, deciders, at);
  // The new verdict stands, with its share of the limits and its say in who decides.
  if (refusal && judgement.ruling) requeue(tx, row);
  return refusal;
}

const decideAll: Batch<Prepared, RequestRow> = async (tx, all) => {
  const rows = await tx.q.requestsBySeq(all.map(({ judgement }) => judgement.seen.seq));
  const approving = all.flatMap(({ decision, actor }) => (decision === "approve" ? actor.email : []));
  const deciders = await loadDeciders(tx.q, [...rows.values()], approving);
  const results: (RequestRow | Error)[] = [];
  for (const said of all) {
    const row = rows.get(said.judgement.seen.seq);
    results.push(fits(tx, row, said.judgement) ? ((await decideOne(tx, row, said, deciders)) ?? row) : new Stale());
  }
  return results;
};

/**
 * The one way to approve or reject, alone or in a group. Of several decisions at once, one wins and the others learn
 * whose it was. `known` is the request, if it has just been loaded.
 */
export function decide(gate: Gate, actor: UserActor, say: Say, known?: Loaded): Promise<RequestRow> {
  const { store } = gate;
  let rounds = 0;
  return gate.config.use(actor, async (config) => {
    const loaded = rounds++ === 0 ? known : undefined;
    const seen = loaded?.row ?? (await findRequest(store.read, actor, say.id));
    await requirePending(store.read, seen);
    // A no is never held up by the policy, or by a call that has changed since.
    const request = say.decision === "approve" ? (loaded ?? (await load(store.read, seen))) : null;
    const judgement = request
      ? await rejudge(gate, config, request, gate.now())
      : { config, seen, ruling: null, changed: null };
    const edit = request && say.payload ? await prepareEdit(gate, config, actor, request, say.payload) : null;
    const said = { ...say, actor, judgement, edit, now: () => gate.now() };
    // An edit reads its run and its equals, and would not see what others in one batch have done to them.
    return edit
      ? store.write(async (tx) => (await decideAll(tx, [said]))[0] as RequestRow | Error)
      : store.batch(decideAll, said);
  });
}
