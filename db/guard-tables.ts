import { gt, isNotNull, sql } from "drizzle-orm";
import type { FindingSource, GuardName } from "@/lib/model/types/guard";
import type { CauseCode } from "@/lib/model/types/request";
import type { RunEnding, StepKind } from "@/lib/model/types/run";
import type { Bit, Dialect } from "./dialect";

/** Runs, and what the guards remember. */
export function defineGuardTables({ table, index, uniqueIndex, primaryKey, text, int }: Dialect) {
  return {
    runs: table(
      "runs",
      {
        /** `agent/name`. */
        key: text("key").primaryKey(),
        agent: text("agent").notNull(),
        name: text("name").notNull(),
        /** The `seq` of its first audit entry. */
        seq: int("seq").notNull(),
        startedAt: int("started_at").notNull(),

        updatedAt: int("updated_at").notNull(),
        dryRun: int("dry_run").$type<Bit>().notNull(),
        job: text("job"),
        ending: text("ending").$type<RunEnding>(),
        /** The entries that hold its input, its output and its first risky step. */
        inputEntry: int("input_entry"),
        finishEntry: int("finish_entry"),
        riskyEntry: int("risky_entry"),

        requests: int("requests").notNull(),
        steps: int("steps").notNull(),
        modelCalls: int("model_calls").notNull(),
        inputTokens: int("input_tokens").notNull(),
        cachedInputTokens: int("cached_input_tokens").notNull(),
        outputTokens: int("output_tokens").notNull(),
        /** In billionths. */
        modelCost: int("model_cost").notNull(),
        /** The tokens of models without a price, which `modelCost` leaves out. */
        unpricedTokens: int("unpriced_tokens").notNull().default(0),

        /** The breaker's memory: its latest calls as `mark:seq`, separated by spaces, and when the last one came. */
        recent: text("recent").notNull(),
        lastCallAt: int("last_call_at").notNull(),
        maxRepeats: int("max_repeats").notNull(),
        maxVisits: int("max_visits").notNull(),
        /** Visits are counted anew after each. */
        resumes: int("resumes").notNull(),

        /** While it is stopped: by which guard and rule, and the entry that says why. */
        stopCode: text("stop_code").$type<"loop" | "injection">(),
        stopRule: text("stop_rule"),
        stopEntry: int("stop_entry"),
        /** The limit or pause that refused the last thing that it did. Unlike a stop, this needs no person to end it. */
        haltCode: text("halt_code").$type<"limit" | "paused">(),
        haltRule: text("halt_rule"),
        /** When it was stopped, for as long as it is listed under Needs attention. */
        attentionAt: int("attention_at"),
        /** The time and rule of its latest finding that nobody has dismissed. */
        taintedAt: int("tainted_at"),
        taintRule: text("taint_rule"),
      },
      (t) => [
        index("runs_seq").on(t.seq),
        index("runs_agent").on(t.agent, t.seq),
        index("runs_attention").on(t.attentionAt).where(isNotNull(t.attentionAt)),
      ],
    ),

    steps: table(
      "steps",
      {
        entry: int("entry").primaryKey(),
        agent: text("agent").notNull(),
        run: text("run").notNull(),
        /** The agent's own, so that a repeated report counts once. */
        id: text("id"),
        kind: text("kind").$type<StepKind>().notNull(),
        name: text("name").notNull(),
        at: int("at").notNull(),
        model: text("model"),
        inputTokens: int("input_tokens").notNull(),
        cachedInputTokens: int("cached_input_tokens").notNull(),
        outputTokens: int("output_tokens").notNull(),
        /** In billionths; null without a price. */
        cost: int("cost"),
        /** Why the run could not proceed, if it could not. */
        code: text("code").$type<CauseCode>(),
        rule: text("rule"),
        /** The injection rule that matched in its content. */
        findingRule: text("finding_rule"),
        size: int("size").notNull(),
      },
      (t) => [
        index("steps_run").on(t.run, t.agent, t.entry),
        uniqueIndex("steps_id").on(t.id, t.run, t.agent).where(isNotNull(t.id)),
      ],
    ),

    findings: table(
      "findings",
      {
        /** Its audit entry, which holds the excerpt. */
        entry: int("entry").primaryKey(),
        runKey: text("run_key").notNull(),
        rule: text("rule").notNull(),
        source: text("source").$type<FindingSource>().notNull(),
        requestId: text("request_id"),
        /** Of rule and excerpt: a dismissed line does not raise the alarm again for its agent. */
        hash: text("hash").notNull(),
        at: int("at").notNull(),
        dismissedBy: text("dismissed_by"),
      },
      (t) => [
        index("findings_run").on(t.runKey, t.hash),
        index("findings_dismissed").on(t.hash, t.runKey).where(isNotNull(t.dismissedBy)),
        index("findings_request").on(t.requestId).where(isNotNull(t.requestId)),
      ],
    ),

    /**
     * What limits have counted. The row with `leavesAt` 0 is a key's total. A sliding window also has a row for each
     * moment at which a part leaves it, so the count is the total less the few rows that are due and not yet folded in.
     */
    tallies: table(
      "tallies",
      {
        key: text("key").notNull(),
        leavesAt: int("leaves_at").notNull(),
        taken: int("taken").notNull(),
        ran: int("ran").notNull(),
      },
      (t) => [
        primaryKey({ name: "tallies_key", columns: [t.key, t.leavesAt] }),
        index("tallies_leaving").on(t.leavesAt).where(gt(t.leavesAt, sql`0`)),
      ],
    ),

    guardCounts: table(
      "guard_counts",
      {
        agent: text("agent").notNull(),
        guard: text("guard").$type<GuardName>().notNull(),
        fired: int("fired").notNull(),
        overruled: int("overruled").notNull(),
      },
      (t) => [primaryKey({ name: "guard_counts_key", columns: [t.agent, t.guard] })],
    ),
  };
}
