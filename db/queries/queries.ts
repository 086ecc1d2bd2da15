import type { Connection } from "@/db/engine";
import { guarded } from "@/db/errors";
import { auditQueries } from "./audit";
import { checkpointQueries } from "./checkpoints";
import { configQueries } from "./config";
import { deskQueries } from "./desk";
import { erasureQueries } from "./erasure";
import { grantQueries } from "./grants";
import { jobQueries } from "./jobs";
import { laneQueries } from "./lanes";
import { listingQueries } from "./listing";
import { notifyQueries } from "./notify";
import { peopleQueries } from "./people";
import { policyQueries } from "./policies";
import { repeatQueries } from "./repeats";
import { requestQueries } from "./requests";
import { runQueries } from "./runs";
import { searchQueries } from "./search";
import { tallyQueries } from "./tallies";
import { usageQueries } from "./usage";
import { waitingQueries } from "./waiting";

const GROUPS = [
  auditQueries,
  checkpointQueries,
  configQueries,
  deskQueries,
  grantQueries,
  erasureQueries,
  jobQueries,
  laneQueries,
  listingQueries,
  notifyQueries,
  peopleQueries,
  policyQueries,
  repeatQueries,
  requestQueries,
  runQueries,
  searchQueries,
  tallyQueries,
  usageQueries,
  waitingQueries,
] as const;

type All<Groups> = Groups extends readonly [(connection: Connection) => infer First, ...infer Rest]
  ? First & All<Rest>
  : unknown;

export type Queries = All<typeof GROUPS>;

const cache = new WeakMap<Connection, Queries>();

/** Every query, bound to one connection. Each fails with the problem `unavailable`. */
export function queriesFor(connection: Connection): Queries {
  let queries = cache.get(connection);
  if (!queries) {
    const entries = GROUPS.flatMap((group) =>
      Object.entries<(...values: never[]) => Promise<unknown>>(group(connection)),
    );
    queries = Object.fromEntries(
      entries.map(([name, query]) => [name, (...values: never[]) => guarded(() => query(...values))]),
    ) as Queries;
    if (Object.keys(queries).length < entries.length) throw new Error("Two groups have a query of the same name.");
    cache.set(connection, queries);
  }
  return queries;
}
