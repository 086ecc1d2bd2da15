import type { Queries } from "@/db/queries/queries";
import type { CredentialRow, UserRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { subjectPrefix } from "@/lib/model/claims";
import { Problem } from "@/lib/model/problem";
import { newSecret, sha256 } from "@/lib/model/secrets";
import { DAY } from "@/lib/model/time";
import type { Actor, UserActor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";

type Kind = CredentialRow["kind"];

const KINDS: Record<Kind, { label: string; lifeMs: number | null }> = {
  session: { label: "hp_session_", lifeMs: 14 * DAY },
  token: { label: "hp_user_", lifeMs: null },
  password: { label: "hp_link_", lifeMs: 7 * DAY },
  setup: { label: "hp_link_", lifeMs: DAY },
};

/** Begins a session that single sign-on has started. */
export const PROVIDER_SESSION = "hp_sso_";

/** Names a token in lists and in the audit log without giving it away. */
export function tokenId(hash: string): string {
  return hash.slice(0, 12);
}

interface CredentialTerms {
  label?: string;
  lifeMs?: number | null;
  /** Who makes a token or a link. */
  maker?: Actor;
}

/** Returns the secret, which is not stored and cannot be shown again. */
export async function issueCredential(
  tx: Tx,
  kind: Kind,
  email: string | null,
  at: number,
  { label = KINDS[kind].label, lifeMs = KINDS[kind].lifeMs, maker }: CredentialTerms = {},
): Promise<string> {
  const { value, hash, prefix } = newSecret(label);
  await tx.q.deleteExpiredCredentials(at);
  await tx.q.insertCredential({
    hash,
    kind,
    email,
    createdBy: maker?.kind === "user" ? maker.email : null,
    prefix,
    createdAt: at,
    expiresAt: lifeMs === null ? null : at + lifeMs,
  });
  return value;
}

/**
 * Ends the tokens and links that a person made for others. Their maker has seen them, and could otherwise go on acting
 * as those people after ceasing to be an admin.
 */
export async function endCredentialsMadeBy(
  tx: Tx,
  maker: string,
  { actor, at }: { actor: Actor; at: number },
): Promise<void> {
  for (const { kind, email, hash } of await tx.q.deleteCredentialsMadeBy(maker)) {
    if (kind === "token") appendAudit(tx, { type: "token.revoked", actor, at, data: { email, token: tokenId(hash) } });
  }
}

/** Whether the API token that a person's call began with still works. */
export async function hasWorkingToken(q: Queries, { token }: UserActor, now: number): Promise<boolean> {
  return (await q.workingCredentials("token", now)).some(({ hash }) => tokenId(hash) === token);
}

export function linkTo(publicUrl: string, token: string): string {
  return `${publicUrl}/welcome?token=${token}`;
}

async function findCredential(
  q: Queries,
  secret: string,
  kinds: Kind[],
  now: number,
): ReturnType<Queries["credential"]> {
  const found = await q.credential(sha256(secret));
  if (!found || !kinds.includes(found.credential.kind) || found.user?.revokedAt) return undefined;
  return (found.credential.expiresAt ?? Number.POSITIVE_INFINITY) > now ? found : undefined;
}

/** Read anew for every request, so that a revocation or a new role counts at once. */
export async function personWith(
  q: Queries,
  kind: "session" | "token",
  secret: string,
  now: number,
): Promise<UserActor | null> {
  const found = await findCredential(q, secret, [kind], now);
  if (!found?.user) return null;
  const { email, role } = found.user;
  return kind === "token"
    ? { kind: "user", email, role, token: tokenId(found.credential.hash) }
    : { kind: "user", email, role };
}

export async function activeAdmins(q: Queries): Promise<UserRow[]> {
  return (await q.users()).filter((user) => user.role === "admin" && user.revokedAt === null);
}

/** The person whom a link is for; null for a setup link, which works only while there is no admin. */
export async function linkedUser(q: Queries, token: string, now: number): Promise<UserRow | null> {
  const found = await findCredential(q, token, ["password", "setup"], now);
  if (found?.user) return found.user;
  if (found?.credential.kind === "setup" && (await activeAdmins(q)).length === 0) return null;
  throw new Problem(
    "invalid_link",
    "This link was used already, has expired or was replaced. Ask an admin for a new one.",
  );
}

export async function activeUser(q: Queries, email: string): Promise<UserRow> {
  const user = await q.user(email);
  if (!user || user.revokedAt !== null)
    throw new Problem("not_found", `There is no active person with the address ${email}.`);
  return user;
}

export function requirePasswords({ passwords }: Gate): void {
  if (!passwords) throw new Problem("forbidden", "Passwords are switched off here. Use single sign-on.");
}

/** Whether they have a way in that works under the present settings, and that they have set up. */
export function canSignIn({ passwords, provider }: Gate, { passwordHash, subject }: UserRow): boolean {
  return (passwords && passwordHash !== null) || Boolean(provider && subject?.startsWith(subjectPrefix(provider)));
}

export function followsGroups({ provider }: Gate, { membership }: UserRow): boolean {
  return membership === "member" && Boolean(provider?.groups.length);
}

export async function isLastAdmin(gate: Gate, q: Queries, { email, role }: UserRow): Promise<boolean> {
  return role === "admin" && !(await activeAdmins(q)).some((admin) => admin.email !== email && canSignIn(gate, admin));
}

/** The pages must not lock everybody out. The command line may, since it can also add an admin again. */
export async function keepAnAdmin(gate: Gate, q: Queries, actor: Actor, leaving: UserRow): Promise<void> {
  if (actor.kind === "cli" || !(await isLastAdmin(gate, q, leaving))) return;
  throw new Problem("last_admin", `${leaving.email} is the only admin who can sign in. Add another one first.`);
}

/** The term in which the person will hold this role. With a new one, no approval that they gave before counts. */
export function termAs(role: UserRow["role"], known: UserRow | undefined): number {
  if (!known) return 0;
  const returns = role !== "auditor" && (known.revokedAt !== null || known.role === "auditor");
  return known.term + (returns ? 1 : 0);
}
