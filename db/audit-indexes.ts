import { type SQL, sql } from "drizzle-orm";

/** A request's first entry has the request's own `seq`, and needs no index. A query must repeat this condition. */
export const LATER_ENTRY = sql`request <> seq`;

/** What people have decided about stopped runs. A query must repeat this condition. */
export const RUN_DECISION = sql`type in ('run.resumed', 'run.closed')`;

/** Nulls become empty text, which can be compared and which both engines put first. */
export const AGENT_OF_ENTRY = sql`(case when agent is null then '' else agent end)`;
export const OUTCOME_OF_ENTRY = sql`(case when outcome is null then '' else outcome end)`;

export interface CellIndex {
  name: string;
  /** The columns before agent and outcome. An entry that lacks one of them is left out. */
  leading: ("person" | "actionKey")[];
  /** `seq`, in a spelling that only this index has, so that PostgreSQL walks no other in the hope of an early match. */
  order: SQL;
}

/** One for each way to filter by person and action. A submission is no person's, so it writes the first two. */
export const CELL_INDEXES: CellIndex[] = [
  { name: "audit_agent", leading: [], order: sql`(seq + 0)` },
  { name: "audit_action", leading: ["actionKey"], order: sql`(seq - 0)` },
  { name: "audit_person", leading: ["person"], order: sql`(seq * 1)` },
  { name: "audit_person_action", leading: ["person", "actionKey"], order: sql`(seq / 1)` },
];
