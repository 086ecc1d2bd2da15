import type { RequestRow } from "@/db/rows";
import type { Batch } from "@/db/writer";
import { explain } from "@/lib/model/cause";
import { Problem } from "@/lib/model/problem";
import { isOpen } from "@/lib/model/status";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import { isPaused } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { hasWorkingToken } from "@/lib/records/identity/credentials";
import { type Loaded, rowOf } from "./load";
import { loadTogether } from "./load-together";
import { requestView } from "./views";

/** The caller of an operation that answers with one request. */
export interface Caller {
  /** How long the caller will wait for it to end, or to become the agent's to claim. */
  waitMs: number;
  /** The answer will reach nobody. */
  isGone(): boolean;
  /** Calls back if the caller goes away. Returns the way to stop. */
  onGone(gone: () => void): () => void;
  /** Told that the wait begins. False if the server has no room for it, and the answer must go now. */
  beginWait?(forPerson: boolean): boolean;
  /** Resolves once the server has room for an answer with contents of this size. */
  makeRoom?(size: number): Promise<void> | undefined;
}

/** How long until the agent itself is due to act, or nobody is. A claim that was put off has its time. */
function timeToTurn({ status, connector, dueAt }: RequestRow, now: number): number {
  if (!isOpen(status)) return 0;
  return connector === null && status === "approved" ? Math.max(0, (dueAt ?? now) - now) : Infinity;
}

async function waitFor(gate: Gate, first: RequestRow, caller: Caller, unsent: boolean): Promise<RequestRow> {
  if (caller.beginWait?.(first.status === "pending_approval") === false) return first;
  let newest = first;
  let finish = (): void => {};
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const hear = (row?: RequestRow): void => {
    if (row && row.entry > newest.entry) newest = row;
    if (!row || timeToTurn(newest, gate.now()) === 0) finish();
  };
  const unwatch = gate.changes.watch(first.seq, hear);
  const forgetCaller = caller.onGone(finish);
  const timer = setTimeout(finish, Math.min(caller.waitMs, timeToTurn(first, gate.now())));
  try {
    // It may have changed between being read and being watched, unless this node has yet to send it.
    if (!unsent) hear(await gate.store.read.request(first.id));
    await finished;
    return newest;
  } finally {
    clearTimeout(timer);
    forgetCaller();
    unwatch();
  }
}

/** A key or a token that was stopped during a wait gets no answer, unless it is that its agent was revoked. */
async function requireStillAuthenticated(gate: Gate, actor: Actor, { id, code }: RequestRow): Promise<void> {
  const now = gate.now();
  if (actor.kind === "agent") {
    const { cached } = gate.config;
    const config = cached && cached.version >= gate.changes.configVersion ? cached : await gate.config.current();
    const key = config.keys.get(actor.keyHash);
    if (code === "revoked" || (key && (key.keyExpiresAt ?? Infinity) > now)) return;
  } else if (actor.kind !== "user" || !actor.token || (await hasWorkingToken(gate.store.read, actor, now))) return;
  throw new Problem(
    "unauthenticated",
    `The key or token stopped working while this call waited. That did not cancel the request ${id}: read it with a new one.`,
  );
}

const markTold: Batch<RequestRow, null> = async (tx, answered) => {
  await tx.q.markTold(answered);
  return answered.map(() => null);
};

function atHand(known: Loaded | RequestRow, row: RequestRow): Loaded | undefined {
  return "row" in known ? [known, known.sequel].find((loaded) => loaded?.row === row) : undefined;
}

/** The last step of every operation that answers with one request: wait if asked to, and note what the agent knows. */
export async function answer(
  gate: Gate,
  actor: Actor,
  known: Loaded | RequestRow,
  caller?: Caller,
): Promise<RequestView> {
  let row = rowOf(known);
  if (caller && caller.waitMs > 0 && timeToTurn(row, gate.now()) > 0 && !gate.changes.released && !caller.isGone()) {
    row = await waitFor(gate, row, caller, "row" in known && row.status === "executing" && row.owner === gate.node);
    await requireStillAuthenticated(gate, actor, row);
  }
  const room = caller?.makeRoom?.(row.size);
  if (room) await room;
  const request = atHand(known, row) ?? (await loadTogether(gate.store.read, row));
  if (actor.kind === "agent" && !isOpen(row.status) && !row.told && !caller?.isGone()) {
    // If this write is lost, a later `join` gives the ending once more, which is the safe side.
    gate.store.later(markTold, row);
  }
  const view = requestView(request, gate.publicUrl);
  const { cached } = gate.config;
  // While everything is paused no worker looks at a request, so its row cannot say why it waits.
  if (
    row.status === "approved" &&
    cached &&
    isPaused(cached, row.agent) &&
    isPaused(await gate.config.current(), row.agent)
  ) {
    const connected = row.connector !== null;
    const edit = view.edited ? view.payload : undefined;
    view.cause = explain({
      ...row,
      code: "paused",
      guardRule: null,
      grant: row.grantId,
      connected,
      detail: null,
      note: null,
      edit,
    });
  }
  return view;
}
