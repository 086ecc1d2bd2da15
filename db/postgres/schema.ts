import { bigint, index, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { defineTables } from "@/db/tables";

export const tables = defineTables({
  table: pgTable,
  index,
  uniqueIndex,
  primaryKey,
  text: (name) => text(name),
  int: (name) => bigint(name, { mode: "number" }),
});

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
} = tables;
