import { Problem } from "@/lib/model/problem";
import type { Gate } from "@/lib/records/gate";
import { activeAdmins, canSignIn } from "@/lib/records/identity/credentials";

/** Refuses settings under which no admin could sign in. */
export async function requireWayIn(gate: Gate): Promise<void> {
  const { passwords, provider } = gate;
  if (passwords || provider?.groups.some(({ role }) => role === "admin")) return;
  const admins = provider ? await activeAdmins(gate.store.read) : [];
  const invited = admins.filter(({ membership }) => membership === null);
  if (invited.some((admin) => admin.subject === null || canSignIn(gate, admin))) return;
  const remedy = provider
    ? "no admin could sign in through this provider. Set HOLDPOINT_OIDC_ADMIN_GROUPS, or run `holdpoint user add EMAIL --role admin`, or `holdpoint user reset EMAIL` for an admin of an earlier provider"
    : "nobody could sign in. Set HOLDPOINT_OIDC_ISSUER, HOLDPOINT_OIDC_CLIENT_ID and HOLDPOINT_OIDC_CLIENT_SECRET";
  throw new Problem("invalid_input", `HOLDPOINT_PASSWORD_SIGN_IN is off, and ${remedy}.`);
}
