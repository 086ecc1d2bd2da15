import { isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import type { OutcomeKind } from "@/lib/model/types/call";
import type { CauseCode, DecisionView, Status } from "@/lib/model/types/request";
import type { Effect } from "@/lib/model/types/verdict";
import type { Bit, Dialect } from "./dialect";

/** A query uses a partial index only if it repeats the condition with its literals. */
export const COMPLETED_WRITE = sql`status = 'completed' and read_only = 0`;

/**
 * Each is `seq`, in a spelling that only one index has. Asked for the order of `seq` itself, PostgreSQL may walk the
 * whole table in the hope of an early match.
 */
export const ORDER_IN_AGENT = sql`(seq + 0)`;
export const ORDER_IN_ACTION = sql`(seq - 0)`;
export const ORDER_IN_LANE = sql`(seq * 1)`;

/**
 * The index of equal requests begins with this. Those that are about to run, or run, are few and share a few pages,
 * so a request changes a page of its own only once, when it ends.
 */
const underWay = (status: string): SQL =>
  sql.raw(`(case when ${status} = 'approved' or ${status} = 'executing' then 1 else 0 end)`);

/**
 * The same as `lane is null`, in words that no other index has. While the table is small PostgreSQL would rather read
 * the whole of such another one, and it keeps that plan as the table grows.
 */
const NOT_WAITING = sql`status <> 'pending_approval'`;

/** What a query must say to use the index of equals: for any status, and for the one that an expression gives. */
export const AMONG_EQUALS = sql`${NOT_WAITING} and ${underWay("status")} in (0, 1)`;
export const equalsWith = (status: string): SQL =>
  sql`${NOT_WAITING} and ${underWay("status")} = ${underWay(status)} and status = ${sql.raw(status)}`;

/** Requests, all that belongs to each, and the counts of those that wait. */
export function defineRequestTables({ table, index, uniqueIndex, primaryKey, text, int }: Dialect) {
  return {
    requests: table(
      "requests",
      {
        /** The `seq` of its `request.submitted` entry. */
        seq: int("seq").primaryKey(),
        id: text("id").notNull(),
        agent: text("agent").notNull(),
        run: text("run").notNull(),
        action: text("action").notNull(),
        /** The action in lower case. */
        actionKey: text("action_key").notNull(),
        /** The same for equal requests. After an edit it is the edit's, and `original` is what it was at first. */
        fingerprint: text("fingerprint").notNull(),
        original: text("original"),
        createdAt: int("created_at").notNull(),

        status: text("status").$type<Status>().notNull(),
        code: text("code").$type<CauseCode>().notNull(),
        /** The limit, threshold or injection rule behind `code`. */
        guardRule: text("guard_rule"),
        /** The `seq` of its latest audit entry, which also tells whether the row changed since it was read. */
        entry: int("entry").notNull(),
        updatedAt: int("updated_at").notNull(),
        expiresAt: int("expires_at"),
        digest: text("digest").notNull(),
        /** Separated by commas. */
        flags: text("flags").notNull(),
        related: text("related"),
        /** The length of all its contents, so that a list can bound its memory. */
        size: int("size").notNull(),

        policyVersion: int("policy_version").notNull(),
        effect: text("effect").$type<Effect>().notNull(),
        rule: text("rule").notNull(),
        connector: text("connector"),
        readOnly: int("read_only").$type<Bit>().notNull(),
        idempotent: int("idempotent").$type<Bit>().notNull(),
        /** People approved this digest. */
        approved: int("approved").$type<Bit>().notNull(),
        /** A `Quorum` as JSON; null while no rule says who decides and nobody has approved. */
        quorum: text("quorum"),
        /** Set exactly while it waits for a person. See `lanes.ts`. */
        lane: text("lane"),
        escalateAt: int("escalate_at"),
        /** The grant that let it through. Null again once it goes to a person. */
        grantId: text("grant_id"),

        dryRun: int("dry_run").$type<Bit>().notNull(),

        /** Its share of the limits: from when it counts, whether it counts as run, and its cost in millionths. */
        countedAt: int("counted_at"),
        ran: int("ran").$type<Bit>().notNull(),
        cost: int("cost"),

        attempts: int("attempts").notNull(),
        /** Attempts since the submission or a person's retry. */
        tries: int("tries").notNull(),
        /** Who holds the latest attempt's lease: a node's id, or the hash of the agent's claim. */
        owner: text("owner"),
        /** When a worker should take it up. */
        dueAt: int("due_at"),
        /** When it expires while it waits, or its lease lapses while it runs. */
        deadlineAt: int("deadline_at"),
        /** Set while a call that succeeded is being read back. */
        verifyUntil: int("verify_until"),
        /** The entry whose `result` is the current one. */
        resultEntry: int("result_entry"),
        /** Tells the breaker whether a repeated call got the same result. */
        resultHash: text("result_hash"),
        /** An attempt had no clear answer. */
        uncertain: int("uncertain").$type<Bit>().notNull(),
        /** The fault under which it is listed, while it needs a person's attention. */
        attention: text("attention"),
        /** The agent has been given its ending. */
        told: int("told").$type<Bit>().notNull(),
      },
      (t) => [
        uniqueIndex("requests_id").on(t.id),
        index("requests_agent").on(t.agent, t.status, ORDER_IN_AGENT),
        // A request is in one of these two, never in both.
        index("requests_action").on(t.actionKey, t.agent, t.status, ORDER_IN_ACTION).where(isNull(t.lane)),
        index("requests_lane").on(t.lane, ORDER_IN_LANE).where(isNotNull(t.lane)),
        index("requests_original").on(t.original, t.seq).where(isNotNull(t.original)),
        index("requests_escalation").on(t.escalateAt).where(isNotNull(t.escalateAt)),
        index("requests_grant").on(t.grantId, t.status, t.seq).where(isNotNull(t.grantId)),
        index("requests_run").on(t.run, t.seq),
        // Those that wait are in `waiting-index.ts`.
        index("requests_equal").on(underWay("status"), t.fingerprint, t.status, t.seq).where(NOT_WAITING),
        index("requests_written").on(t.run, t.agent, t.entry).where(COMPLETED_WRITE),
        index("requests_due").on(t.connector, t.dueAt).where(isNotNull(t.dueAt)),
        index("requests_deadline").on(t.deadlineAt).where(isNotNull(t.deadlineAt)),
        index("requests_attention").on(t.attention, t.connector, t.status, t.seq).where(isNotNull(t.attention)),
      ],
    ),

    /** Several keys can lead to one request, when later submissions joined it. */
    idempotencyKeys: table(
      "idempotency_keys",
      {
        /** `agent/key`. */
        key: text("key").primaryKey(),
        /** Empty once the request's payload is erased. */
        bodyHash: text("body_hash").notNull(),
        request: int("request").notNull(),
      },
      (t) => [index("idempotency_keys_request").on(t.request)],
    ),

    /** What agents, people and targets wrote, as JSON text. Apart, so that a status change does not rewrite it. */
    contents: table(
      "contents",
      {
        /** 0 for an entry that is about no request. */
        request: int("request").notNull(),
        entry: int("entry").notNull(),
        name: text("name").notNull(),
        salt: text("salt").notNull(),
        text: text("text").notNull(),
      },
      (t) => [primaryKey({ name: "contents_key", columns: [t.request, t.entry, t.name] })],
    ),

    decisions: table(
      "decisions",
      {
        request: int("request").notNull(),
        entry: int("entry").notNull(),
        decision: text("decision").$type<DecisionView["decision"] | "edit">().notNull(),
        person: text("person").notNull(),
        digest: text("digest").notNull(),
        at: int("at").notNull(),
      },
      (t) => [primaryKey({ name: "decisions_key", columns: [t.request, t.entry] })],
    ),

    attempts: table(
      "attempts",
      {
        request: int("request").notNull(),
        number: int("number").notNull(),
        owner: text("owner").notNull(),
        startedAt: int("started_at").notNull(),
        startedEntry: int("started_entry").notNull(),
        endedAt: int("ended_at"),
        endedEntry: int("ended_entry"),
        outcome: text("outcome").$type<OutcomeKind>(),
      },
      (t) => [primaryKey({ name: "attempts_key", columns: [t.request, t.number] })],
    ),

    /** How many requests wait for a person, so that nobody has to count them. */
    queues: table(
      "queues",
      {
        agent: text("agent").notNull(),
        actionKey: text("action_key").notNull(),
        pending: int("pending").notNull(),
      },
      (t) => [primaryKey({ name: "queues_key", columns: [t.agent, t.actionKey] })],
    ),

    /** The parts of those queues that wait for several or named people. */
    lanes: table(
      "lanes",
      { queue: text("queue").notNull(), lane: text("lane").notNull(), pending: int("pending").notNull() },
      (t) => [primaryKey({ name: "lanes_key", columns: [t.queue, t.lane] })],
    ),
  };
}
