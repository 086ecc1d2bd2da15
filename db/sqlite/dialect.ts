import { sql } from "drizzle-orm";
import { layoutOf } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { TableName } from "@/db/rows";
import { tables } from "./schema";

interface Insert {
  text: string;
  /** The values of the rows from `at` on, as many as it was made for. */
  values(rows: object[], at: number): unknown[];
}

/** Within one statement SQLite keeps its place in each index, so rows go in by the most that fit of these. */
const ROWS_PER_STATEMENT = [32, 16, 8, 4, 2, 1];

const inserts = new Map<string, Map<string, Insert[]>>();

function insertOf(table: TableName, count: number, onConflict: string): Insert {
  const { target, keys } = layoutOf(tables, table);
  const rows = Array(count).fill(`(${keys.map(() => "?")})`);
  // Written out from the table's own column names: reading rows by a list of keys costs as much as storing them.
  const fields = rows.flatMap((_, row) => keys.map((key) => `rows[at + ${row}].${key}`));
  return {
    text: `insert into ${target} values ${rows} ${onConflict}`,
    values: new Function("rows", "at", `return [${fields}]`) as Insert["values"],
  };
}

/** What every SQLite connection spells alike. `run` executes one of a bounded number of statements. */
export function dialectFor(
  run: (text: string, values: unknown[]) => void,
): Pick<Connection, "tables" | "each" | "anyOf" | "insert"> {
  return {
    tables,
    each: (placeholder) => sql`json_each(${sql.placeholder(placeholder)})`,
    anyOf: (column, placeholder) => sql`${column} in (select value from json_each(${sql.placeholder(placeholder)}))`,
    async insert(table, rows, onConflict = "") {
      const ofTable = inserts.get(table) ?? new Map<string, Insert[]>();
      const bySize = ofTable.get(onConflict) ?? [];
      inserts.set(table, ofTable.set(onConflict, bySize));
      let at = 0;
      for (const count of ROWS_PER_STATEMENT) {
        for (; at + count <= rows.length; at += count) {
          bySize[count] ??= insertOf(table, count, onConflict);
          run(bySize[count].text, bySize[count].values(rows, at));
        }
      }
    },
  };
}
