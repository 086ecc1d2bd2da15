import type { Logger } from "pino";
import type { Queries } from "@/db/queries/queries";
import type { StateRow } from "@/db/rows";
import type { Batch, WriteCheck } from "@/db/writer";
import { isOpen, STATUSES } from "@/lib/model/status";
import type { Gate } from "@/lib/records/gate";
import { isRolledBack, type LogEnd, readLogEnd, servedOnlyOthers, writeLogEnd } from "@/lib/records/log-end";
import { recoverFromCopy } from "@/lib/records/restore";

/** A transaction without work of its own, which begins with the check like every other. */
const checkOnly: Batch<null, null> = async (_tx, inputs) => inputs;

const ADVICE =
  "Holdpoint is paused, and the requests that were open need attention. If you put it there, revoke again whoever was revoked since, then run `holdpoint audit checkpoint --accept-log` and `holdpoint resume`. Otherwise someone has changed the database.";

/**
 * A SQLite file lives in the folder, so one of another installation is a copy of a database that may have gone on.
 * On PostgreSQL the same finding is only a node that has been pointed at another database.
 */
async function isForeignCopy({ store }: Gate, folder: string, state: StateRow): Promise<boolean> {
  if (store.engine.name !== "sqlite" || !(await servedOnlyOthers(folder, state))) return false;
  return (await store.read.requests({ statuses: STATUSES.filter(isOpen) }, "oldest", 1)).length > 0;
}

/**
 * Makes every transaction of this server begin by checking that the log still has the newest entry that the server
 * knows. If it has not, as when an older copy was put back or a lagging replica took over, the transaction first
 * recovers as from a backup. A call starts only in a transaction, so none that this server knows of starts again.
 *
 * Returns the task that keeps that entry in the data folder for the next start.
 */
export async function guardAgainstRollback(gate: Gate, folder: string, logger: Logger): Promise<() => Promise<void>> {
  const { store } = gate;
  const opened = await store.read.state();
  let known: LogEnd = (await readLogEnd(folder, opened)) ?? opened;
  let committed = opened;
  let finding: string | undefined;
  /** A database is replaced between connections, so on one that was checked, a longer log is the same log. */
  const checked = new WeakSet<Queries>();

  const check: WriteCheck = async (q, state) => {
    finding = undefined;
    if (state.hash === known.hash || (state.seq > known.seq && checked.has(q))) return void checked.add(q);
    if (!(await isRolledBack(q, state, known))) return void checked.add(q);
    const lost = known;
    finding = `The database is an older copy: its log lacks entry ${lost.seq}, which this node has seen.`;
    return (tx) => recoverFromCopy(tx, gate.now(), lost);
  };
  store.checkBeforeWrites(check);
  store.onCommit(({ state }) => {
    known = committed = state;
    if (finding) logger.warn(`${finding} ${ADVICE}`);
  });

  if (await isForeignCopy(gate, folder, opened)) {
    await store.write((tx) => recoverFromCopy(tx, gate.now()));
    logger.warn(`The database is a copy of another installation than the one that this folder served. ${ADVICE}`);
  } else await store.batch(checkOnly, null);

  /** Learns what other nodes and commands have committed. It takes the lock only if the log has gone back. */
  const followOthers = async (): Promise<void> => {
    const last = known;
    const state = await store.read.state();
    if (await isRolledBack(store.read, state, last)) await store.batch(checkOnly, null);
    else if (known === last) known = committed = state;
  };

  let savedHash: string | undefined;
  let hasWarned = false;
  const save = async (): Promise<void> => {
    if (committed.hash === savedHash) await followOthers();
    const state = committed;
    if (state.hash === savedHash) return;
    try {
      if (state.seq > 0) await writeLogEnd(folder, state);
      savedHash = state.hash;
    } catch (error) {
      const message = "cannot record the end of the audit log, so a restart would not notice an older database";
      if (!hasWarned) logger.warn({ error: (error as Error).message }, message);
      hasWarned = true;
    }
  };
  await save();
  return save;
}
