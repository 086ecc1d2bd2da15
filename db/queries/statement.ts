import { Column, is, type Placeholder, SQL, sql } from "drizzle-orm";

type Values = Record<string, unknown>;

interface Preparable<Result> {
  prepare(name: string): { execute(values?: Values): Promise<Result> };
}

/** What Drizzle's prepared queries have in every driver, though not in their public types. */
interface Mapped {
  fields?: { path: string[]; field: unknown }[];
  customResultMapper?(rows: unknown[][]): object[];
}

type Decoder = { mapFromDriverValue(value: unknown): unknown };

const makers = new Map<string, (decoders: Decoder[]) => (row: unknown[]) => object>();

/**
 * Drizzle builds each row key by key, which takes longer than the query and leaves an object that is slow to read.
 * This gives a flat selection one object literal instead, written out from its own keys.
 */
function withLiteralRows<Prepared extends object>(prepared: Prepared): Prepared {
  const { fields } = prepared as Mapped;
  if (!fields?.every(({ path, field }) => path.length === 1 && (is(field, Column) || is(field, SQL)))) return prepared;
  const members = fields
    .map(({ path }, at) => `${path[0]}: row[${at}] === null ? null : decoders[${at}].mapFromDriverValue(row[${at}])`)
    .join();
  if (!makers.has(members)) makers.set(members, new Function("decoders", `return (row) => ({${members}})`) as never);
  const decoders = fields.map(({ field }) => (is(field, Column) ? field : (field as { decoder: Decoder }).decoder));
  const rowOf = makers.get(members)?.(decoders) as (row: unknown[]) => object;
  return Object.assign(prepared, { customResultMapper: (rows) => rows.map(rowOf) } satisfies Mapped);
}

let statements = 0;

/** A query that is prepared on first use. It belongs to the connection whose builder made it. */
export function statement<Result>(build: () => Preparable<Result>): (values?: Values) => Promise<Result> {
  let prepared: ReturnType<Preparable<Result>["prepare"]> | undefined;
  return (values) => {
    prepared ??= withLiteralRows(build().prepare(`statement${statements++}`));
    return prepared.execute(values);
  };
}

/** Runs a query that is put together anew each time, and may give many rows. */
export function manyRows<Result>(query: Preparable<Result>): Promise<Result> {
  return withLiteralRows(query.prepare("")).execute();
}

export const slot = (name: string): Placeholder => sql.placeholder(name);

/** A condition only when its filter is set. */
export function when<Value>(value: Value | undefined, condition: (value: Value) => SQL): SQL | undefined {
  return value === undefined ? undefined : condition(value);
}
