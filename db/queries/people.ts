import { and, asc, eq, gt, inArray, isNull, lt, ne, or } from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { CredentialRow, Row, UserRow } from "@/db/rows";
import { slot, statement, when } from "./statement";

export function peopleQueries({ db, tables, insert }: Connection) {
  const { users, credentials, signIns } = tables;
  const credential = statement(() =>
    db
      .select({ credential: credentials, user: users })
      .from(credentials)
      .leftJoin(users, eq(users.email, credentials.email))
      .where(eq(credentials.hash, slot("hash"))),
  );
  return {
    users: async (): Promise<UserRow[]> => db.select().from(users).orderBy(asc(users.email)),
    user: async (email: string): Promise<UserRow | undefined> =>
      (await db.select().from(users).where(eq(users.email, email)))[0],
    userBySubject: async (subject: string): Promise<UserRow | undefined> =>
      (await db.select().from(users).where(eq(users.subject, subject)))[0],
    saveUser: (row: UserRow): Promise<void> =>
      insert("users", [row], replacing(tables, "users", "email", ["created_at"])),

    credential: async (hash: string): Promise<{ credential: CredentialRow; user: UserRow | null } | undefined> =>
      (await credential({ hash }))[0],
    /** Those of a kind that have not expired, oldest first. */
    workingCredentials: async (kind: CredentialRow["kind"], now: number): Promise<CredentialRow[]> =>
      db
        .select()
        .from(credentials)
        .where(and(eq(credentials.kind, kind), or(isNull(credentials.expiresAt), gt(credentials.expiresAt, now))))
        .orderBy(asc(credentials.createdAt)),
    insertCredential: (row: CredentialRow): Promise<void> => insert("credentials", [row]),
    deleteCredential: async (hash: string): Promise<void> =>
      void (await db.delete(credentials).where(eq(credentials.hash, hash))),
    /** One person's, or everybody's. */
    async deleteCredentials(kinds: CredentialRow["kind"][], email?: string): Promise<void> {
      const owner = when(email, (value) => eq(credentials.email, value));
      await db.delete(credentials).where(and(inArray(credentials.kind, kinds), owner));
    },
    /** Deletes the tokens and links that a person made for others, and returns them. */
    deleteCredentialsMadeBy: async (email: string): Promise<CredentialRow[]> =>
      db
        .delete(credentials)
        .where(and(eq(credentials.createdBy, email), ne(credentials.email, email)))
        .returning(),
    deleteOtherSessions: async (email: string, keptHash: string): Promise<void> =>
      void (await db
        .delete(credentials)
        .where(and(eq(credentials.kind, "session"), eq(credentials.email, email), ne(credentials.hash, keptHash)))),
    deleteExpiredCredentials: async (now: number): Promise<void> =>
      void (await db.delete(credentials).where(lt(credentials.expiresAt, now))),

    signIns: async (emailHash: string): Promise<Row<"signIns"> | undefined> =>
      (await db.select().from(signIns).where(eq(signIns.emailHash, emailHash)))[0],
    saveSignIns: (row: Row<"signIns">): Promise<void> =>
      insert("signIns", [row], replacing(tables, "signIns", "email_hash")),
    deleteSignIns: async (emailHash: string): Promise<void> =>
      void (await db.delete(signIns).where(eq(signIns.emailHash, emailHash))),
    deleteSignInsBefore: async (time: number): Promise<void> =>
      void (await db.delete(signIns).where(lt(signIns.lastAt, time))),
  };
}
