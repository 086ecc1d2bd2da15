import {
  type AnyColumn,
  and,
  asc,
  count,
  desc,
  eq,
  gt,
  gte,
  inArray,
  isNotNull,
  lt,
  lte,
  or,
  type SQL,
  sql,
} from "drizzle-orm";
import { LATER_ENTRY } from "@/db/audit-indexes";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { Row } from "@/db/rows";
import type { Figure, Span } from "@/db/usage-tables";
import { slot, statement, when } from "./statement";

export type SumRow = Row<"usageSums">;
export type UsageRunRow = Row<"usageRuns">;

/** An amount with what it counts, whatever its time. */
export type Sum = Omit<SumRow, "span" | "start">;

/** Audit entries by `seq`, both inclusive. */
export type Piece = { first: number; last: number };

/** The rows of one span whose `start` is from `from` up to, and without, `to`. */
export type Window = { span: Span; from: number; to: number };

/** Agents choose costs, and a sum that overflowed would stop the roll-ups for good. It stays at this instead. */
export const MAX_AMOUNT = Number.MAX_SAFE_INTEGER;

const ADD_AMOUNT = `on conflict (span, start, figure, agent, name, part, rule) do update set amount =
  case when usage_sums.amount + excluded.amount > ${MAX_AMOUNT} then ${MAX_AMOUNT}
  else usage_sums.amount + excluded.amount end`;

/** Exact up to `MAX_AMOUNT`, and unlike a sum of integers it cannot overflow. */
const total = (value: AnyColumn | SQL): SQL<number> =>
  sql`coalesce(sum(cast(${value} as double precision)), 0)`.mapWith(Number);

const inPiece = (seq: AnyColumn): SQL | undefined => and(gte(seq, slot("first")), lte(seq, slot("last")));

/** What one piece of the log holds. Whatever can come in floods is added up here, and not row by row in JavaScript. */
function pieceQueries({ db, tables }: Connection) {
  const { audit, requests, steps, jobRuns, findings } = tables;
  const { type, agent, actionKey, outcome } = audit;
  const entries = inPiece(audit.seq);
  const ofRequest = eq(requests.seq, audit.request);
  const cause = { action: requests.actionKey, code: requests.code, rule: requests.rule, guard: requests.guardRule };
  const paidFor = { agent: requests.agent, run: requests.run, action: requests.actionKey };
  const tokens = sql`${steps.inputTokens} + ${steps.outputTokens}`;
  const spender = {
    agent: steps.agent,
    run: steps.run,
    model: steps.model,
    job: jobRuns.job,
    jobStartedAt: jobRuns.startedAt,
  };
  const halt = { agent: steps.agent, code: steps.code, rule: steps.rule };
  // As an expression, `seq` keeps the engine from walking back through the whole log.
  const heldAt = sql`coalesce(
    (select held.at from audit held where held.request = audit.request and ${LATER_ENTRY} and held.seq + 0 < audit.seq
      and held.outcome = 'pending_approval' order by held.seq + 0 desc limit 1),
    (select held.at from audit held where held.seq = audit.request and held.outcome = 'pending_approval'))`;

  return {
    statusChanges: statement(() =>
      db
        .select({ type, agent, action: actionKey, status: outcome, count: count() })
        .from(audit)
        .where(entries)
        .groupBy(type, agent, actionKey, outcome),
    ),
    // The status is final, so the request's row still says what it said then.
    blocks: statement(() =>
      db
        .select({ agent: requests.agent, ...cause, count: count() })
        .from(audit)
        .leftJoin(requests, ofRequest)
        .where(and(entries, eq(outcome, "blocked")))
        .groupBy(requests.agent, ...Object.values(cause)),
    ),
    // From the entry, since the row forgets its grant when it goes back to a person. Within a string, a quote is escaped.
    granted: statement(() =>
      db
        .select({ agent, action: actionKey, count: count() })
        .from(audit)
        .where(
          and(
            entries,
            eq(type, "request.submitted"),
            eq(outcome, "approved"),
            sql`${audit.data} like '%"code":"grant"%'`,
          ),
        )
        .groupBy(agent, actionKey),
    ),
    payments: statement(() =>
      db
        .select({ ...paidFor, count: count(requests.cost), cost: total(requests.cost) })
        .from(audit)
        .leftJoin(requests, ofRequest)
        .where(and(entries, eq(outcome, "completed")))
        .groupBy(...Object.values(paidFor))
        .having(sql`count(${requests.cost}) > 0`),
    ),
    decisionWaits: statement(() =>
      db
        .select({ agent, ms: sql`${audit.at} - ${heldAt}`.mapWith(Number) })
        .from(audit)
        .where(and(entries, inArray(type, ["request.approved", "request.rejected"]))),
    ),
    async entriesOfTypes({ first, last }: Piece, types: string[]) {
      const wanted = and(gte(audit.seq, first), lte(audit.seq, last), inArray(type, types));
      return db.select({ type, agent, action: actionKey, data: audit.data }).from(audit).where(wanted);
    },
    modelUse: statement(() =>
      db
        .select({
          ...spender,
          calls: count(),
          priced: count(steps.cost),
          input: total(steps.inputTokens),
          cached: total(steps.cachedInputTokens),
          output: total(steps.outputTokens),
          cost: total(steps.cost),
          unpriced: total(sql`case when ${steps.cost} is null then ${tokens} end`),
        })
        .from(steps)
        // A step from before its run became a job's is not the job's, whenever it is folded in.
        .leftJoin(
          jobRuns,
          and(eq(jobRuns.run, steps.run), eq(jobRuns.agent, steps.agent), lt(jobRuns.seq, steps.entry)),
        )
        .where(and(inPiece(steps.entry), or(eq(steps.kind, "model"), isNotNull(steps.model))))
        .groupBy(...Object.values(spender)),
    ),
    refusedSteps: statement(() =>
      db
        .select({ ...halt, count: count() })
        .from(steps)
        .where(and(inPiece(steps.entry), isNotNull(steps.code)))
        .groupBy(...Object.values(halt)),
    ),
    jobStarts: statement(() =>
      db
        .select({ agent: jobRuns.agent, job: jobRuns.job, startedAt: jobRuns.startedAt })
        .from(jobRuns)
        .where(inPiece(jobRuns.seq)),
    ),
    findingsIn: statement(() =>
      db.select({ runKey: findings.runKey, rule: findings.rule }).from(findings).where(inPiece(findings.entry)),
    ),
  };
}

export function usageQueries(connection: Connection) {
  const { db, tables, insert, anyOf } = connection;
  const { audit, usageCursor, usageSums, usageRuns } = tables;
  const { span, start, figure, agent, name, part, rule, amount } = usageSums;
  const within = (window: Window, figures?: Figure[]): SQL | undefined =>
    and(
      eq(span, window.span),
      gte(start, window.from),
      lt(start, window.to),
      when(figures, (some) => inArray(figure, some)),
    );
  const cursor = statement(() => db.select().from(usageCursor));
  const nextEntry = statement(() =>
    db
      .select({ seq: audit.seq, at: audit.at })
      .from(audit)
      .where(gt(audit.seq, slot("seq")))
      .orderBy(asc(audit.seq))
      .limit(1),
  );
  const names = statement(() =>
    db
      .selectDistinct({ name })
      .from(usageSums)
      .where(
        and(eq(span, slot("span")), eq(start, slot("start")), eq(figure, slot("figure")), eq(agent, slot("agent"))),
      ),
  );
  const runsByKey = statement(() => db.select().from(usageRuns).where(anyOf(usageRuns.key, "keys")));
  const topRuns = (...order: AnyColumn[]) =>
    statement(() =>
      db
        .select()
        .from(usageRuns)
        .where(eq(usageRuns.day, slot("day")))
        .orderBy(...order.map(desc))
        .limit(slot("limit")),
    );
  const top = { models: topRuns(usageRuns.modelCost, usageRuns.tokens), actions: topRuns(usageRuns.actionCost) };

  return {
    ...pieceQueries(connection),

    usageCursor: async (): Promise<number> => (await cursor())[0]?.seq ?? 0,
    entryAfter: async (seq: number): Promise<{ seq: number; at: number } | undefined> => (await nextEntry({ seq }))[0],
    async saveUsage(seq: number, sums: SumRow[], runs: UsageRunRow[]): Promise<void> {
      await insert("usageCursor", [{ id: 1, seq }], replacing(tables, "usageCursor", "id"));
      if (sums.length > 0) await insert("usageSums", sums, ADD_AMOUNT);
      if (runs.length > 0) await insert("usageRuns", runs, replacing(tables, "usageRuns", "key"));
    },

    usageNames: async (place: Pick<SumRow, "span" | "start" | "figure" | "agent">): Promise<string[]> =>
      (await names(place)).map((row) => row.name),
    usageSums: async (window: Window): Promise<Sum[]> =>
      db
        .select({ figure, agent, name, part, rule, amount: total(amount) })
        .from(usageSums)
        .where(within(window))
        .groupBy(figure, agent, name, part, rule),
    /** For each start, over all agents: tokens by job, and requests of all actions together. */
    async usageSeries(window: Window): Promise<Pick<SumRow, "start" | "figure" | "name" | "part" | "amount">[]> {
      const job = sql<string>`case when ${figure} = 'jobs' then ${name} else '' end`;
      return db
        .select({ start, figure, name: job, part, amount: total(amount) })
        .from(usageSums)
        .where(within(window, ["jobs", "requests"]))
        .groupBy(start, figure, job, part);
    },

    /** By job, the amounts that say how many tokens it reported. */
    jobTokens: async (window: Window): Promise<Pick<SumRow, "figure" | "name" | "part" | "amount">[]> =>
      db
        .select({ figure, name, part, amount: total(amount) })
        .from(usageSums)
        .where(and(within(window, ["jobs"]), inArray(part, ["reported", "input", "output"])))
        .groupBy(figure, name, part),

    usageRuns: async (keys: string[]): Promise<UsageRunRow[]> =>
      keys.length === 0 ? [] : runsByKey({ keys: JSON.stringify(keys) }),
    costliestRuns: (by: keyof typeof top, day: number, limit: number): Promise<UsageRunRow[]> =>
      top[by]({ day, limit }),
  };
}
