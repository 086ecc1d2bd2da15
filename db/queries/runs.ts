import { and, asc, count, desc, eq, gt, isNotNull, isNull, lt, lte, notLike, sql } from "drizzle-orm";
import { RUN_DECISION } from "@/db/audit-indexes";
import type { Connection } from "@/db/engine";
import type { AuditRow, FindingRow, RunRow, StepRow } from "@/db/rows";
import { AUTOMATIC_RUN_PREFIX, runKey } from "@/lib/model/runs";
import { statement, when } from "./statement";

export interface RunFilter {
  agent?: string;
  /** Leaves out the runs that collect requests without one. */
  named?: boolean;
  before?: number;
}

export function runQueries({ db, tables, anyOf }: Connection) {
  const { audit, runs, steps, findings } = tables;
  const byKey = statement(() => db.select().from(runs).where(anyOf(runs.key, "keys")));
  const stepsById = statement(() =>
    db
      .select({ agent: steps.agent, run: steps.run, id: steps.id })
      .from(steps)
      .where(and(isNotNull(steps.id), anyOf(steps.id, "ids"), anyOf(steps.run, "runs"))),
  );
  const stopped = statement(() => db.select({ count: count() }).from(runs).where(isNotNull(runs.attentionAt)));

  return {
    runsByKey: async (keys: string[]): Promise<RunRow[]> =>
      keys.length === 0 ? [] : byKey({ keys: JSON.stringify(keys) }),
    /** Newest first. */
    async runs(filter: RunFilter, limit: number): Promise<RunRow[]> {
      const conditions = and(
        when(filter.agent, (agent) => eq(runs.agent, agent)),
        when(filter.before, (seq) => lt(runs.seq, seq)),
        filter.named ? notLike(runs.name, `${AUTOMATIC_RUN_PREFIX}____-__-__T__`) : undefined,
      );
      return db.select().from(runs).where(conditions).orderBy(desc(runs.seq)).limit(limit);
    },
    stoppedRunCount: async (): Promise<number> => (await stopped())[0]?.count ?? 0,
    stoppedRuns: async (limit: number): Promise<RunRow[]> =>
      db.select().from(runs).where(isNotNull(runs.attentionAt)).orderBy(desc(runs.attentionAt)).limit(limit),

    /** The entries that resumed or closed the run, oldest first. */
    async runDecisions({ agent, name, seq }: RunRow): Promise<AuditRow[]> {
      const ofAgent = and(RUN_DECISION, eq(audit.agent, agent), gt(audit.seq, seq));
      const rows = await db.select().from(audit).where(ofAgent).orderBy(asc(audit.seq));
      return rows.filter(({ data }) => JSON.parse(data).run === name);
    },

    /** Those with any of the ids in any of the runs. */
    stepsById: async (ids: string[], names: string[]): Promise<Pick<StepRow, "agent" | "run" | "id">[]> =>
      ids.length === 0 ? [] : stepsById({ ids: JSON.stringify(ids), runs: JSON.stringify(names) }),
    /** Oldest first; of one run, or of all. */
    async steps(filter: { agent?: string; run?: string; after: number }, limit: number): Promise<StepRow[]> {
      const conditions = and(
        when(filter.run, (run) => eq(steps.run, run)),
        when(filter.agent, (agent) => eq(steps.agent, agent)),
        gt(steps.entry, filter.after),
      );
      return db.select().from(steps).where(conditions).orderBy(asc(steps.entry)).limit(limit);
    },

    /** The open ones before the dismissed, and the oldest first. */
    async findings(runKey: string, which: "all" | "open", limit: number): Promise<FindingRow[]> {
      const conditions = and(eq(findings.runKey, runKey), which === "open" ? isNull(findings.dismissedBy) : undefined);
      return db
        .select()
        .from(findings)
        .where(conditions)
        .orderBy(isNotNull(findings.dismissedBy), asc(findings.entry))
        .limit(limit);
    },
    finding: async (runKey: string, hash: string): Promise<FindingRow | undefined> =>
      (
        await db
          .select()
          .from(findings)
          .where(and(eq(findings.runKey, runKey), eq(findings.hash, hash)))
      )[0],
    /** Whether a person has dismissed this text in any run of the agent. */
    async isDismissed(agent: string, hash: string): Promise<boolean> {
      const prefix = runKey(agent, "");
      const ofAgent = sql`substr(${findings.runKey}, 1, ${prefix.length}) = ${prefix}`;
      const dismissed = and(eq(findings.hash, hash), isNotNull(findings.dismissedBy), ofAgent);
      return (await db.select({ entry: findings.entry }).from(findings).where(dismissed).limit(1)).length > 0;
    },
    /** Returns how many were open. */
    async dismissFindings(runKey: string, upTo: number, person: string): Promise<number> {
      const open = and(eq(findings.runKey, runKey), lte(findings.entry, upTo), isNull(findings.dismissedBy));
      return (await db.update(findings).set({ dismissedBy: person }).where(open).returning({ entry: findings.entry }))
        .length;
    },
  };
}
