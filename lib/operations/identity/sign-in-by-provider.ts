import type { UserRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { type Identity, identityOf } from "@/lib/model/claims";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import { DAY, HOUR } from "@/lib/model/time";
import type { Role } from "@/lib/model/types/identity";
import type { Admission, Claims, Denial } from "@/lib/model/types/sign-in";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { endGrantsOf } from "@/lib/records/grants/end";
import {
  endCredentialsMadeBy,
  isLastAdmin,
  issueCredential,
  PROVIDER_SESSION,
  termAs,
} from "@/lib/records/identity/credentials";

const via = "oidc";

/** A public provider identifies anybody, so each stranger adds one entry an hour at most. */
async function isNewStranger({ q }: Tx, subject: string, at: number): Promise<boolean> {
  const emailHash = sha256(subject);
  if (at - ((await q.signIns(emailHash))?.lastAt ?? 0) < HOUR) return false;
  await q.saveSignIns({ emailHash, count: 1, lastAt: at, sources: null });
  await q.deleteSignInsBefore(at - DAY);
  return true;
}

/** Gives the account the role that the groups give. A password would outlast the membership, so it ends. */
async function grant(tx: Tx, known: UserRow | undefined, email: string, role: Role, at: number): Promise<UserRow> {
  if (!known || known.revokedAt !== null)
    appendAudit(tx, { type: "user.added", actor: SYSTEM, at, data: { email, role, via } });
  else if (known.role !== role)
    appendAudit(tx, { type: "user.role_changed", actor: SYSTEM, at, data: { email, role, was: known.role, via } });
  if (known?.passwordHash) await tx.q.deleteCredentials(["session"], email);
  if (role === "admin") await tx.q.deleteCredentials(["setup"]);
  else await endCredentialsMadeBy(tx, email, { actor: SYSTEM, at });
  if (role === "auditor") await endGrantsOf(tx, { person: email }, { actor: SYSTEM, at });
  const createdAt = known?.createdAt ?? at;
  const term = termAs(role, known);
  return { email, role, term, passwordHash: null, createdAt, revokedAt: null, subject: null, membership: "member" };
}

/** The account that this person may use, as it is from now on. */
async function admit(
  gate: Gate,
  tx: Tx,
  { subject, email, isVerified, role }: Identity,
  known: UserRow | undefined,
  at: number,
): Promise<UserRow | Denial> {
  const isBound = known?.subject === subject;
  if (!isBound && !isVerified) return email === null ? "no_address" : "unverified";
  if (known && known.revokedAt !== null && known.membership !== "left") return "revoked";
  if (known?.subject && !isBound) return "other_identity";
  // Nobody invited a member, so taking the groups out of the settings must not leave them in.
  const isInvited = known?.revokedAt === null && known.membership === null;
  if (role === "unknown") return isInvited ? known : "too_many_groups";
  if (role === "none" && isInvited) return known;
  // An admin whom groups made is not spared: taking them out of the group is how they are dismissed.
  if (isInvited && role !== "admin" && (await isLastAdmin(gate, tx.q, known))) {
    appendAudit(tx, { type: "user.last_admin_kept", actor: SYSTEM, at, data: { email: known.email } });
    return known;
  }
  if (role !== "none") return grant(tx, known, known?.email ?? (email as string), role, at);
  if (!known) return "not_invited";
  if (known.revokedAt === null) {
    await tx.q.saveUser({ ...known, passwordHash: null, revokedAt: at, membership: "left" });
    await tx.q.deleteCredentials(["session", "token", "password"], known.email);
    appendAudit(tx, { type: "user.left_groups", actor: SYSTEM, at, data: { email: known.email, was: known.role } });
    await endCredentialsMadeBy(tx, known.email, { actor: SYSTEM, at });
    await endGrantsOf(tx, { person: known.email }, { actor: SYSTEM, at });
  }
  return "left_groups";
}

/** Starts a session for someone whom the provider has identified, and binds their account to that identity. */
export async function signInByProvider(gate: Gate, claims: Claims): Promise<Admission> {
  const { provider } = gate;
  if (!provider) throw new Problem("forbidden", "Single sign-on is not set up.");
  const identity = identityOf(claims, provider);
  const { subject } = identity;
  return gate.store.write<Admission>(async (tx) => {
    const at = gate.now();
    const known = (await tx.q.userBySubject(subject)) ?? (identity.email ? await tx.q.user(identity.email) : undefined);
    const user = await admit(gate, tx, identity, known, at);
    if (typeof user === "string") {
      const email = known?.email ?? identity.email;
      if (known?.subject === subject || (await isNewStranger(tx, `${subject} ${user}`, at)))
        appendAudit(tx, { type: "user.sign_in_failed", actor: SYSTEM, at, data: { email, via, code: user } });
      return { denial: user, email };
    }
    const { email, role } = user;
    await tx.q.saveUser({ ...user, subject });
    // An invitation that has been taken up this way must not still let someone set a password.
    if (known?.subject !== subject || user.membership === "member") await tx.q.deleteCredentials(["password"], email);
    const data = { email, via, subject: known?.subject === subject ? undefined : subject };
    appendAudit(tx, { type: "user.signed_in", actor: { kind: "user", email, role }, at, data });
    const terms = { label: PROVIDER_SESSION, lifeMs: provider.sessionMs };
    return { session: await issueCredential(tx, "session", email, at, terms) };
  });
}
