import type { AnyColumn, SQL } from "drizzle-orm";
import type { NodePgDatabase } from "drizzle-orm/node-postgres";
import type { ContentKey, Row, TableName, Tables } from "./rows";
import type { SearchIndex } from "./search-index";
import type { WaitingIndex } from "./waiting-index";

/** A connection, with the few things that the two dialects spell differently. */
export interface Connection {
  db: NodePgDatabase;
  tables: Tables;
  /** The items of the JSON array in a placeholder, as a table with the column `value`. */
  each(placeholder: string): SQL;
  /** Whether a column is among the items of the JSON array in a placeholder. */
  anyOf(column: AnyColumn, placeholder: string): SQL;
  /** Stores many rows at once. `onConflict` is a clause that both dialects understand. */
  insert<Name extends TableName>(table: Name, rows: Row<Name>[], onConflict?: string): Promise<void>;
  exec(statements: string): Promise<void>;
  /** Like `exec`, for what takes longer the more is stored: no time limit applies. */
  execUntimed(statements: string): Promise<void>;
  hasTable(name: string): Promise<boolean>;
  search: SearchIndex;
  /** The same for all connections of an engine, with the one from which the index is read. */
  waiting: { index: WaitingIndex; reader(): Connection };
  /** Takes contents away, as thoroughly as the engine can. */
  shred(keys: ContentKey[]): Promise<void>;
}

/** A query that reads one table. */
export interface Selection {
  table: string;
  select: string;
}

export interface Transactions {
  /** Opens a transaction that holds the one write lock of the whole installation. */
  begin(): Promise<Connection>;
  /** Returns once the transaction is on disk. With `announce`, other nodes get a hint. */
  commit(announce: boolean): Promise<void>;
  /** Never fails. If it cannot roll back, the transaction is still never committed. */
  rollback(): Promise<void>;
}

/** A commit was never tried, because a statement before it failed. */
export class Undone extends Error {}

export interface Engine extends Transactions {
  name: "sqlite" | "postgres";
  /** For reads outside a write; it sees only what is committed. */
  reader: Connection;
  /** For work that can be done again. A statement's fault may show only later, at the latest as `Undone`. */
  hurried: Transactions;
  /** The event loop is free while the database works. */
  overlaps: boolean;
  /** Hints that another process has committed. They can be lost, and SQLite gives none. */
  listen(hint: () => void): void;
  /** Every row that the selections give as of one moment, in pieces of bounded size. */
  snapshot<Selected extends Selection>(selections: Selected[]): AsyncIterable<{ selection: Selected; rows: object[] }>;
  /** Takes what was shredded out of the files, where the engine can. False if a reader or writer was in the way. */
  scrub(): Promise<boolean>;
  /** Makes the main file whole without the files beside it, if there is one and nobody is in the way. */
  flush(): Promise<void>;
  /** Fails with `unavailable` if the database's files were deleted or replaced since they were opened. */
  requireFiles(): void;
  /** What the engine finds wrong with its own storage or durability. */
  check(): Promise<string[]>;
  close(): Promise<void>;
}

/** The `request` of a row of `contents` that has been emptied where it lay. */
export const SHREDDED = -1;

/** How long a write waits for the lock before it gives up with `unavailable`. */
export const LOCK_TIMEOUT_MS = 10_000;
