import * as z from "zod";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Provider } from "@/lib/model/types/sign-in";
import type { Gate } from "@/lib/records/gate";

type Verdict = { result: "ok" | "warning" | "failed"; detail: string };

const metadata = z.object({
  issuer: z.url(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  userinfo_endpoint: z.url(),
  scopes_supported: z.array(z.string()).default([]),
  token_endpoint_auth_methods_supported: z.array(z.string()).default(["client_secret_basic"]),
});

const failed = (detail: string): Verdict => ({ result: "failed", detail });

async function examine({ issuer, scopes, groups, groupsClaim }: Provider, publicUrl: string): Promise<Verdict> {
  const url = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  let reply: Response;
  try {
    reply = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(5000) });
  } catch (error) {
    const { message, cause } = error as Error;
    return failed(`${url} does not answer (${(cause as NodeJS.ErrnoException | undefined)?.code ?? message}).`);
  }
  const found = metadata.safeParse(await reply.json().catch(() => null)).data;
  if (!found) return failed(`${url} answers ${reply.status}, and not as an OpenID provider with UserInfo does.`);
  if (new URL(found.issuer).href !== new URL(issuer).href)
    return failed(`The provider calls itself ${found.issuer}. Set HOLDPOINT_OIDC_ISSUER to exactly that.`);
  if (!found.token_endpoint_auth_methods_supported.includes("client_secret_basic"))
    return failed("The provider does not take client_secret_basic.");
  const answers = `${issuer} answers. The redirect URI is ${publicUrl}/api/auth/callback/oidc.`;
  const mayNeedScope = groups.length > 0 && found.scopes_supported.includes(groupsClaim);
  return mayNeedScope && !scopes.split(" ").includes(groupsClaim)
    ? { result: "warning", detail: `${answers} It may send groups only with HOLDPOINT_OIDC_SCOPES=${groupsClaim}.` }
    : { result: "ok", detail: answers };
}

/** For `doctor`: reads the provider's description of itself. Only a sign-in can try the client's id and secret. */
export async function inspectProvider(gate: Gate, actor: Actor): Promise<Verdict | null> {
  requireAdmin(actor);
  return gate.provider ? examine(gate.provider, gate.publicUrl) : null;
}
