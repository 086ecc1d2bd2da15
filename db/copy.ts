import { Problem } from "@/lib/model/problem";
import { layoutOf } from "./columns";
import { type Engine, SHREDDED } from "./engine";
import { unavailable } from "./errors";
import { type Queries, queriesFor } from "./queries/queries";
import type { ContentRow, Row, StateRow, TableName } from "./rows";

export async function requireEmpty(q: Queries): Promise<StateRow> {
  const state = await q.state();
  if (state.seq === 0) return state;
  throw new Problem("already_exists", "The target database holds an installation already. Name an empty one.");
}

/** A wrong data folder opens as a new installation, and a copy of that would pass for the real thing. */
export async function requireUsed(q: Queries): Promise<void> {
  if ((await q.state()).seq > 0) return;
  throw new Problem("not_found", "This database is empty. Check HOLDPOINT_DATA and HOLDPOINT_DATABASE_URL.");
}

/** Takes back a move that failed. It goes around the writer, which refuses a database that has moved. */
export async function reopen(engine: Engine): Promise<void> {
  const q = queriesFor(await engine.begin());
  await q.saveState({ ...(await q.state()), movedAt: null });
  await engine.commit(false);
}

const stored = (contents: ContentRow[]): ContentRow[] => contents.filter(({ request }) => request !== SHREDDED);

/**
 * Copies one consistent moment of a database into an empty one of either engine, in one transaction.
 * `adjust` gives the copy's state row, just before the commit. Returns the length of the copied chain.
 */
export async function copyDatabase(
  source: Engine,
  target: Engine,
  adjust: (state: StateRow) => StateRow = (state) => state,
): Promise<number> {
  try {
    const connection = await target.begin();
    const q = queriesFor(connection);
    let state = await requireEmpty(q);
    // A server that was started on the target, but never set up, has left its setup link there.
    await connection.exec("delete from credentials; delete from sign_ins");
    // The search index is the engine's own. Without its cursor, the copy builds it anew.
    const names = (Object.keys(connection.tables) as TableName[]).filter((name) => name !== "searchCursor");
    const selections = names.map((table) => ({ table, select: layoutOf(connection.tables, table).select }));
    for await (const piece of source.snapshot(selections)) {
      const { table } = piece.selection;
      const rows = piece.rows as Row<TableName>[];
      if (table === "state") state = (rows[0] as StateRow | undefined) ?? state;
      else await connection.insert<TableName>(table, table === "contents" ? stored(rows as ContentRow[]) : rows);
    }
    await q.saveState(adjust(state));
    await target.commit(false);
    return state.seq;
  } catch (error) {
    await target.rollback();
    throw unavailable(error);
  }
}
