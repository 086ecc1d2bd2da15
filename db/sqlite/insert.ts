import type Database from "better-sqlite3";
import { layoutOf } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { TableName } from "@/db/rows";
import { tables } from "./schema";

/** Stores the rows from `at` on, as many as it was made for. */
type Inserter = (rows: object[], at: number) => void;

/** Within one statement SQLite keeps its place in each index, so rows go in by the most that fit of these. */
const ROWS_PER_STATEMENT = [32, 8, 2, 1];

function inserter(client: Database.Database, table: TableName, count: number, onConflict: string): Inserter {
  const { target, keys } = layoutOf(tables, table);
  const values = Array(count).fill(`(${keys.map(() => "?")})`);
  const statement = client.prepare(`insert into ${target} values ${values} ${onConflict}`);
  // Written out from the table's own column names: reading rows by a list of keys costs as much as storing them.
  // It covers one row, for V8 takes seconds to optimise a function with a thousand reads.
  const copy = new Function("row", "to", "at", keys.map((key, column) => `to[at + ${column}] = row.${key};`).join(""));
  return (rows, at) => {
    const bound = new Array(count * keys.length);
    for (let row = 0; row < count; row++) copy(rows[at + row], bound, row * keys.length);
    statement.run(...bound);
  };
}

export function bulkInsert(client: Database.Database): Connection["insert"] {
  const inserters = new Map<TableName, Map<string, Inserter[]>>();
  return async (table, rows, onConflict = "") => {
    const ofTable = inserters.get(table) ?? new Map<string, Inserter[]>();
    const bySize = ofTable.get(onConflict) ?? [];
    inserters.set(table, ofTable.set(onConflict, bySize));
    let at = 0;
    for (const count of ROWS_PER_STATEMENT) {
      for (; at + count <= rows.length; at += count) {
        bySize[count] ??= inserter(client, table, count, onConflict);
        bySize[count](rows, at);
      }
    }
  };
}
