import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { listen } from "./targets";

const CLIENT = { client_id: "holdpoint", client_secret: "a secret with + and /" };
const FORM = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form><label>Account <input name="account"></label><button>Log in</button><button name="cancel">Cancel</button></form>`;

/**
 * A real OpenID provider on a loopback port, which insists on PKCE. `accounts` holds the claims by subject, and a test
 * may change them. It answers 503 until `register` has named Holdpoint's address, and while `state.isDown`.
 */
export async function startProvider(accounts) {
  const state = { isDown: false, authorizations: [] as URLSearchParams[] };
  let provider: Provider;
  let handle: ReturnType<Provider["callback"]>;

  async function interact(request, response, query) {
    if (query.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const accountId = query.get("account");
    if (!accountId) return response.writeHead(200, { "content-type": "text/html" }).end(FORM);
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile groups");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const { port, close } = await listen(
    createServer((request, response) => {
      if (state.isDown || !handle) return void response.writeHead(503).end();
      const { pathname, searchParams } = new URL(request.url, issuer);
      if (pathname === "/auth") state.authorizations.push(searchParams);
      return pathname.startsWith("/interaction/")
        ? interact(request, response, searchParams)
        : handle(request, response);
    }),
  );
  const issuer = `http://127.0.0.1:${port}`;

  function register(publicUrl, changes = {}) {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    provider = new Provider(issuer, {
      clients: [{ ...CLIENT, ...changes, redirect_uris: [`${publicUrl}/api/auth/callback/oidc`] }],
      jwks: { keys: [privateKey.export({ format: "jwk" })] },
      cookies: { keys: ["only for tests"] },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      pkce: { required: () => true },
      // Its own pages load fonts from the internet.
      features: { devInteractions: { enabled: false } },
      renderError(context, out) {
        context.body = out;
      },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    });
    handle = provider.callback();
  }

  const env = {
    HOLDPOINT_OIDC_ISSUER: issuer,
    HOLDPOINT_OIDC_CLIENT_ID: CLIENT.client_id,
    HOLDPOINT_OIDC_CLIENT_SECRET: CLIENT.client_secret,
  };
  return { issuer, env, state, register, close };
}
