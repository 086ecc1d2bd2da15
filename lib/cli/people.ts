import { text } from "node:stream/consumers";
import { addToken } from "@/lib/operations/identity/add-token";
import { addUser } from "@/lib/operations/identity/add-user";
import { changeRole } from "@/lib/operations/identity/change-role";
import { listTokens } from "@/lib/operations/identity/list-tokens";
import { listUsers } from "@/lib/operations/identity/list-users";
import { resetPassword } from "@/lib/operations/identity/reset-password";
import { revokeToken } from "@/lib/operations/identity/revoke-token";
import { revokeUser } from "@/lib/operations/identity/revoke-user";
import { type Output, table } from "./output";
import { withGate } from "./with-gate";

const linkText = (email: string, link: string): string =>
  `${email} sets a password here, once, within 7 days:\n${link}`;

export async function userAdd(email: string, options: { role?: unknown; passwordStdin?: unknown }): Promise<Output> {
  // A password field takes no line break, so those at the end come from echo or an editor.
  const password = options.passwordStdin ? (await text(process.stdin)).replace(/[\r\n]+$/, "") : undefined;
  const json = await withGate(addUser, { email, role: options.role, password }, { create: true });
  return { json, text: json.link ? linkText(json.email, json.link) : `Added ${json.email}.` };
}

export async function userList(): Promise<Output> {
  return table(await withGate(listUsers), "There are no people yet.");
}

export async function userRole(email: string, { role }: { role?: unknown }): Promise<Output> {
  const json = await withGate(changeRole, { email, role });
  return { json, text: `${json.email} now has the role ${role}.` };
}

export async function userReset(email: string): Promise<Output> {
  const json = await withGate(resetPassword, { email });
  const text = json.link ? linkText(json.email, json.link) : `${json.email} is bound anew at their next sign-in.`;
  return { json, text };
}

export async function userRevoke(email: string): Promise<Output> {
  const json = await withGate(revokeUser, { email });
  return { json, text: `Revoked ${json.email}.` };
}

export async function tokenAdd(email: string): Promise<Output> {
  const json = await withGate(addToken, { email });
  return { json, text: `Token ${json.id}, shown only now:\n${json.token}` };
}

export async function tokenList(): Promise<Output> {
  return table(await withGate(listTokens), "There are no tokens.");
}

export async function tokenRevoke(id: string): Promise<Output> {
  const json = await withGate(revokeToken, { id });
  return { json, text: `Revoked ${json.id}.` };
}
