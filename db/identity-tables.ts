import type { Role } from "@/lib/model/types/identity";
import type { Bit, Dialect } from "./dialect";

/** Who may ask: agents, people and their secrets. */
export function defineIdentityTables({ table, index, text, int }: Dialect) {
  return {
    agents: table("agents", {
      name: text("name").primaryKey(),
      /** What confines its keys: action patterns as a JSON array, and a condition. */
      scope: text("scope").notNull(),
      scopeWhen: text("scope_when"),
      dryRun: int("dry_run").$type<Bit>().notNull(),
      /** 0, or the audit entry of the pause, which tells one pause from the next. */
      paused: int("paused").notNull(),
      createdAt: int("created_at").notNull(),
      revokedAt: int("revoked_at"),
    }),

    agentKeys: table("agent_keys", {
      hash: text("hash").primaryKey(),
      agent: text("agent").notNull(),
      prefix: text("prefix").notNull(),
      expiresAt: int("expires_at"),
      createdAt: int("created_at").notNull(),
    }),

    users: table("users", {
      email: text("email").primaryKey(),
      role: text("role").$type<Role>().notNull(),
      passwordHash: text("password_hash"),
      /** The issuer and subject of their single sign-on, from the first time that they use it. */
      subject: text("subject"),
      /** Set once groups have given them their role. `left` goes with a `revokedAt` that their groups can undo. */
      membership: text("membership").$type<"member" | "left">(),
      /** How often they have come back to deciding. An approval counts only in the term that it was given in. */
      term: int("term").notNull().default(0),
      createdAt: int("created_at").notNull(),
      revokedAt: int("revoked_at"),
    }),

    /** People's sessions, API tokens and one-time links, by the hash of their secret. */
    credentials: table(
      "credentials",
      {
        hash: text("hash").primaryKey(),
        kind: text("kind").$type<"session" | "token" | "password" | "setup">().notNull(),
        /** Null for a setup link. */
        email: text("email"),
        /** The admin who made a token or a link. Null for the command line, and for a session. */
        createdBy: text("created_by"),
        prefix: text("prefix").notNull(),
        createdAt: int("created_at").notNull(),
        expiresAt: int("expires_at"),
      },
      (t) => [index("credentials_email").on(t.email)],
    ),

    /** Sign-ins since the last good one, also for addresses without an account, so that both look alike. */
    signIns: table(
      "sign_ins",
      {
        emailHash: text("email_hash").primaryKey(),
        count: int("count").notNull(),
        lastAt: int("last_at").notNull(),
        /** The same two figures for each source of the tries, as JSON. */
        sources: text("sources"),
      },
      (t) => [index("sign_ins_last").on(t.lastAt)],
    ),
  };
}
