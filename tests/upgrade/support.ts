import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import pg from "pg";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

/** What version 0.1.0 stored: a line with the secrets, then for each table a line that names it and one for each row. */
const [secrets, ...lines] = read("format-1.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

export const SECRETS = secrets;
export const TABLES = [];
for (const line of lines) {
  if (Array.isArray(line)) TABLES.at(-1).rows.push(line);
  else TABLES.push({ ...line, rows: [] });
}

export function rowsOf(name) {
  const { columns, rows } = TABLES.find(({ table }) => table === name);
  return rows.map((row) => Object.fromEntries(columns.map((column, place) => [column, row[place]])));
}

const literal = (value) => (typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value));
const quoted = (columns) => columns.map((column) => `"${column}"`).join(", ");

function script(engine) {
  const inserts = TABLES.map(
    ({ table, columns, rows }) =>
      `insert into "${table}" (${quoted(columns)}) values ${rows.map((row) => `(${row.map(literal)})`)}`,
  );
  return [
    read(`../../db/migrations/${engine}/0000_initial.sql`),
    "create table migrations (version integer primary key); insert into migrations values (1)",
    ...inserts,
  ].join(";\n");
}

/** Fills an empty database in format 1, without any of today's code. `more` is SQL to run after that. */
export async function loadFormat1(location, more = "") {
  if ("file" in location)
    return void new Database(location.file).exec(`begin; ${script("sqlite")}; ${more}; commit`).close();
  const client = new pg.Client(location.url);
  await client.connect();
  await client.query(`${script("postgres")}; ${more}`).finally(() => client.end());
}
