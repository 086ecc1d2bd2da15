import { and, isNotNull } from "drizzle-orm";
import { AGENT_OF_ENTRY, CELL_INDEXES, LATER_ENTRY, OUTCOME_OF_ENTRY, RUN_DECISION } from "./audit-indexes";
import { defineCheckpointTables } from "./checkpoint-tables";
import type { Dialect } from "./dialect";
import { defineErasureTables } from "./erasure-tables";
import { defineGrantTables } from "./grant-tables";
import { defineGuardTables } from "./guard-tables";
import { defineIdentityTables } from "./identity-tables";
import { defineJobTables } from "./job-tables";
import { defineNotifyTables } from "./notify-tables";
import { defineRequestTables } from "./request-tables";
import { defineUsageTables } from "./usage-tables";

/**
 * Every table, once, for both engines. Columns are text or integers: times are Unix milliseconds, and JSON stays
 * text because `jsonb` reorders keys. The return type is left to inference, which is how Drizzle types rows.
 */
export function defineTables(dialect: Dialect) {
  const { table, index, text, int } = dialect;
  return {
    ...defineCheckpointTables(dialect),
    ...defineGrantTables(dialect),
    ...defineErasureTables(dialect),
    ...defineGuardTables(dialect),
    ...defineJobTables(dialect),
    ...defineNotifyTables(dialect),
    ...defineUsageTables(dialect),
    ...defineRequestTables(dialect),
    ...defineIdentityTables(dialect),

    /** One row, read under the lock by every write. */
    state: table("state", {
      id: int("id").primaryKey(),
      /** The end of the audit chain. Kept apart, so that deleting the newest entries shows. */
      seq: int("seq").notNull(),
      hash: text("hash").notNull(),
      at: int("at").notNull(),
      /** Rises with each change to policy, keys or switches: the sign that a cached copy is stale. */
      configVersion: int("config_version").notNull(),
      /** 0, or the audit entry of the pause, which tells one pause from the next. */
      paused: int("paused").notNull(),
      /** What the policy's limits count, as JSON. */
      meters: text("meters").notNull(),
      cookieSecret: text("cookie_secret").notNull(),
      /** The address last served, for the links that commands print. */
      publicUrl: text("public_url"),
      /** Set only in a backup, so that opening one is known to be a restore. */
      backupAt: int("backup_at"),
      /** Set once the data has moved to another database; nothing may run from this one then. */
      movedAt: int("moved_at"),
    }),

    audit: table(
      "audit",
      {
        seq: int("seq").primaryKey(),
        at: int("at").notNull(),
        type: text("type").notNull(),
        actor: text("actor").notNull(),
        requestId: text("request_id"),
        data: text("data").notNull(),
        prev: text("prev").notNull(),
        hash: text("hash").notNull(),
        // The rest is not hashed: it repeats parts of the above for look-up.
        request: int("request"),
        agent: text("agent"),
        actionKey: text("action_key"),
        person: text("person"),
        outcome: text("outcome"),
        size: int("size").notNull(),
      },
      (t) => [
        index("audit_request").on(t.request, t.seq).where(LATER_ENTRY),
        index("audit_run_decisions").on(t.agent, t.seq).where(RUN_DECISION),
        ...CELL_INDEXES.map(({ name, leading, order }) => {
          const columns = leading.map((column) => t[column]);
          const [head, ...rest] = [...columns, AGENT_OF_ENTRY, OUTCOME_OF_ENTRY, order];
          const built = index(name).on(head, ...rest);
          const present = and(...columns.map(isNotNull));
          return present ? built.where(present) : built;
        }),
      ],
    ),

    policies: table("policies", {
      version: int("version").primaryKey(),
      text: text("text").notNull(),
      appliedBy: text("applied_by").notNull(),
      appliedAt: int("applied_at").notNull(),
    }),
  };
}
