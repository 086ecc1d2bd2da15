import { isNotNull, isNull } from "drizzle-orm";
import type { GrantEnding } from "@/lib/model/types/grant";
import type { Dialect } from "./dialect";

/** What reviewers have allowed beyond the one request that they approved. */
export function defineGrantTables({ table, index, uniqueIndex, text, int }: Dialect) {
  return {
    grants: table(
      "grants",
      {
        /** The `seq` of its `grant.created` entry. */
        seq: int("seq").primaryKey(),
        id: text("id").notNull(),
        agent: text("agent").notNull(),
        action: text("action").notNull(),
        /** The approved request's `seq` and id. */
        request: int("request").notNull(),
        requestId: text("request_id").notNull(),
        person: text("person").notNull(),
        /** The hold rules that it answers for, as a JSON array of `Hold`. */
        holds: text("holds").notNull(),
        /** A hash of the connector and the call's template. */
        target: text("target").notNull(),

        // These two come from the request's contents, and are emptied when those are erased. What quotes them is in
        // `contents`, under `seq`: SQLite moves these rows as they grow, and could leave a copy behind.
        /** The same for similar requests. */
        key: text("key"),
        /** The same for requests that equal what was approved. */
        fingerprint: text("fingerprint"),

        createdAt: int("created_at").notNull(),
        expiresAt: int("expires_at").notNull(),
        /** `expiresAt`, until it is ended or used up. */
        openUntil: int("open_until"),
        maxUses: int("max_uses"),
        used: int("used").notNull(),
        ending: text("ending").$type<GrantEnding>(),
        endedAt: int("ended_at"),
        endedBy: text("ended_by"),
      },
      (t) => [
        uniqueIndex("grants_id").on(t.id),
        index("grants_key").on(t.key, t.openUntil).where(isNotNull(t.openUntil)),
        index("grants_open").on(t.openUntil).where(isNotNull(t.openUntil)),
        index("grants_unended").on(t.expiresAt).where(isNull(t.ending)),
        index("grants_request").on(t.request),
      ],
    ),
  };
}
