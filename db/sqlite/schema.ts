import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Dialect } from "@/db/dialect";
import { defineTables } from "@/db/tables";

const dialect = { table: sqliteTable, index, uniqueIndex, primaryKey, text, int: integer };

export const tables = defineTables(dialect as unknown as Dialect);

// drizzle-kit finds tables among a module's exports.
export const {
  state,
  requests,
  contents,
  decisions,
  attempts,
  queues,
  lanes,
  audit,
  policies,
  agents,
  agentKeys,
  users,
  credentials,
  signIns,
  signing,
  idempotencyKeys,
  runs,
  steps,
  findings,
  tallies,
  guardCounts,
  grants,
  jobs,
  jobRuns,
  jobWatch,
  usageCursor,
  usageSums,
  usageRuns,
  notifyCursor,
  channels,
  outbox,
  paces,
  alerts,
  searchCursor,
  searchGaps,
  erasureMarks,
} = tables;
