import { getTableColumns, getTableName } from "drizzle-orm";
import type { TableName, Tables } from "./rows";

export interface Layout {
  /** `"table" ("a", "b")`, for an insert. */
  target: string;
  /** Selects whole rows under their keys. */
  select: string;
  keys: string[];
  types: string[];
}

/** A table's names for the bulk statements, which go around Drizzle: its work per value would double their cost. */
export function layoutOf(tables: Tables, name: TableName): Layout {
  const columns = Object.entries(getTableColumns(tables[name]));
  const table = `"${getTableName(tables[name])}"`;
  return {
    target: `${table} (${columns.map(([, column]) => `"${column.name}"`).join(", ")})`,
    select: `select ${columns.map(([key, column]) => `"${column.name}" as "${key}"`).join(", ")} from ${table}`,
    keys: columns.map(([key]) => key),
    types: columns.map(([, column]) => column.getSQLType()),
  };
}

/** Contents run to megabytes a row; all other rows are small. */
export function rowsPerPiece(table: string): number {
  return table === "contents" ? 32 : 2000;
}

const clauses = new Map<TableName, string>();

/**
 * Makes an insert replace the row with the same `key`. It leaves out the `fixed` columns, because SQLite rewrites
 * the indexes of every column that an update names.
 */
export function replacing(tables: Tables, name: TableName, key: string, fixed: string[] = []): string {
  let clause = clauses.get(name);
  if (clause === undefined) {
    const changing = Object.values(getTableColumns(tables[name])).filter(
      (column) => ![key, ...fixed].includes(column.name),
    );
    clause = `on conflict ("${key}") do update set ${changing.map(({ name }) => `"${name}" = excluded."${name}"`).join(", ")}`;
    clauses.set(name, clause);
  }
  return clause;
}
