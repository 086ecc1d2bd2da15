import { and, eq, type SQL, sql } from "drizzle-orm";
import { AGENT_OF_ENTRY, CELL_INDEXES, type CellIndex, OUTCOME_OF_ENTRY } from "@/db/audit-indexes";
import type { Connection } from "@/db/engine";
import { STATUSES } from "@/lib/model/status";
import { type First, mergeCells, type Span, seqsOfCell } from "./cells";
import { slot, statement } from "./statement";

export interface CellFilter extends Span {
  agent?: string;
  actionKey?: string;
  person?: string;
  outcome?: string;
}

type Finder = (filter: CellFilter, first: First, limit: number) => Promise<number[]>;

const OUTCOMES = ["", ...STATUSES];

function finderIn({ db, tables, each }: Connection, { leading, order }: CellIndex): Finder {
  const narrowed = leading.map((name) => eq(tables.audit[name], slot(name)));
  const firstAgent = (beyond?: SQL): SQL => sql`(select ${AGENT_OF_ENTRY} from audit
    where ${and(...narrowed, beyond) ?? sql`true`} order by ${AGENT_OF_ENTRY}, ${OUTCOME_OF_ENTRY}, ${order} limit 1)`;
  // From the index, one step for each: an entry may name an agent that was never added, or none.
  const agents = statement(() =>
    db.select({ name: sql<string>`name` }).from(sql`(with recursive named(name) as (
      select ${firstAgent()} union all
      select ${firstAgent(sql`${AGENT_OF_ENTRY} > named.name`)} from named where name is not null
    ) select name from named where name is not null) as found`),
  );
  const cell = and(...narrowed, sql`${AGENT_OF_ENTRY} = a.value and ${OUTCOME_OF_ENTRY} = o.value`);
  const reader = (first: First) =>
    statement(() =>
      db
        .select({ seqs: seqsOfCell(sql`audit`, cell, order, first) })
        .from(sql`${each("agents")} as a, ${each("outcomes")} as o`),
    );
  const readers = { oldest: reader("oldest"), newest: reader("newest") };

  return async ({ agent, outcome, person, actionKey, ...span }, first, limit) => {
    const names = agent === undefined ? (await agents({ person, actionKey })).map(({ name }) => name) : [agent];
    const outcomes = outcome === undefined ? OUTCOMES : [outcome];
    const chosen = { person, actionKey, agents: JSON.stringify(names), outcomes: JSON.stringify(outcomes) };
    const count = names.length * outcomes.length;
    return mergeCells({ count, read: (values) => readers[first]({ ...chosen, ...values }) }, span, first, limit);
  };
}

/** Finds the first entries that pass every filter, however rarely the filters meet, by merging the cells they name. */
export function entryFinder(connection: Connection): Finder {
  const finders = new Map(CELL_INDEXES.map((index) => [index.leading.join(), finderIn(connection, index)]));
  return (filter, first, limit) => {
    const leading = (["person", "actionKey"] as const).filter((name) => filter[name] !== undefined);
    return (finders.get(leading.join()) as Finder)(filter, first, limit);
  };
}
