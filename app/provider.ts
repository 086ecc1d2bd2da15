import { cookies } from "next/headers";
import { notFound, redirect } from "next/navigation";
import type { NextRequest } from "next/server";
import NextAuth, { customFetch, type NextAuthResult } from "next-auth";
import type { Failure } from "@/components/entry/refusals";
import { cookieConfig } from "@/components/server/auth";
import { localPath, withQuery } from "@/components/shared/inputs";
import type { Denial, Provider } from "@/lib/model/types/sign-in";
import { holdpoint } from "@/lib/server/handle";

const ID = "oidc";
const TIMEOUT_MS = 10_000;
/** These do not take the standard `prompt=login` as a wish to choose an account. */
const HAS_CHOOSER = /^https:\/\/(accounts\.google\.com|login\.microsoftonline\.com)(\/|$)/;

/** How one request's part of the flow ended. next-auth tells only its logger, so the callbacks note it here. */
interface Outcome {
  session?: string;
  refusal?: { code: Denial | Failure; email?: string | null; detail?: string };
}

/** An error's words with those of its causes, and the OAuth error among them. Never a token. */
function wordsOf(error: unknown): string[] {
  if (!(error instanceof Object)) return [];
  if (Array.isArray(error)) return error.flatMap((challenge) => wordsOf(challenge?.parameters));
  const { message, error: code, error_description: description, err, cause } = error as Record<string, unknown>;
  const own = [message, code, description].filter((words) => typeof words === "string");
  return [...own, ...wordsOf(err ?? cause)];
}

/** `answer` is the query with which the provider sent the browser back. next-auth's error drops what it says. */
function failureOf(error: Error, answer?: URLSearchParams): Outcome["refusal"] {
  const type = "type" in error ? error.type : null;
  const said = wordsOf(type === "OAuthCallbackError" && answer ? Object.fromEntries(answer) : error);
  const words = new Set(said.flatMap((text) => text.replace(/(\. )?Read more at \S+$/, "") || []));
  const detail = [...words].join(": ").slice(0, 500);
  const isStale = type === "InvalidCheck" || /"state"|invalid_grant/.test(detail);
  return { code: isStale ? "stale" : words.has("access_denied") ? "provider_refused" : "provider_fault", detail };
}

function flow(provider: Provider, outcome: Outcome, answer?: URLSearchParams): NextAuthResult {
  const { issuer, clientId, clientSecret, name, scopes } = provider;

  const ask: typeof fetch = async (url, options) => {
    // The ID token is trusted for having come over TLS, which next-auth does not insist on.
    if (/^https:/i.test(issuer) && !String(url).startsWith("https:")) throw new Error(`${url} is not https.`);
    try {
      const reply = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (reply.status >= 500) throw new Error(`it answers ${reply.status}`);
      return reply;
    } catch (error) {
      outcome.refusal = { code: "provider_down", detail: [url, ...wordsOf(error)].join(": ") };
      throw error;
    }
  };

  return NextAuth({
    ...cookieConfig(),
    providers: [
      {
        id: ID,
        type: "oidc",
        ...{ name, issuer, clientId, clientSecret },
        checks: ["pkce", "state", "nonce"],
        authorization: { params: { scope: scopes } },
        // The profile is then UserInfo, which is where Okta and others put what the ID token lacks.
        idToken: false,
        profile: () => ({}),
        [customFetch]: ask,
      },
    ],
    callbacks: {
      async signIn({ account, profile }) {
        const idToken = JSON.parse(Buffer.from(account?.id_token?.split(".")[1] ?? "", "base64url").toString());
        const result = await holdpoint().operations.signInByProvider({ idToken, userInfo: { ...profile } });
        if (!result.ok) outcome.refusal = { code: "unavailable", detail: result.problem.detail };
        else if ("denial" in result.value) outcome.refusal = { code: result.value.denial, email: result.value.email };
        else outcome.session = result.value.session;
        return outcome.session !== undefined;
      },
      jwt: () => ({ sub: outcome.session }),
    },
    logger: {
      error(error) {
        outcome.refusal ??= failureOf(error, answer);
      },
    },
  });
}

function refuse({ refusal = { code: "provider_fault" } }: Outcome, next: string): never {
  holdpoint().warn(refusal, "single sign-on refused");
  redirect(withQuery("/sign-in", { refused: refusal.code, next: next === "/" ? undefined : next }));
}

/** Sends the browser to the provider. */
export async function leaveForProvider({ nextUrl: { searchParams } }: NextRequest): Promise<never> {
  const provider = holdpoint().provider ?? notFound();
  const next = localPath(searchParams.get("next") ?? undefined);
  const prompt = HAS_CHOOSER.test(provider.issuer) ? "select_account" : "login";
  const outcome: Outcome = {};
  const url = await flow(provider, outcome)
    .signIn(ID, { redirect: false, redirectTo: next }, searchParams.has("account") ? { prompt } : {})
    .catch(() => null);
  return url && !outcome.refusal ? redirect(url) : refuse(outcome, next);
}

/** Takes the provider's answer, and sets the session's cookie or says why not. */
export async function returnFromProvider({ headers, nextUrl }: NextRequest): Promise<Response> {
  const provider = holdpoint().provider ?? notFound();
  // The redirect URI must be the one that the flow began with, and Next's own URL names the address it listens on.
  const origin = `${headers.get("x-forwarded-proto")}://${headers.get("x-forwarded-host")}`;
  const request = new Request(origin + nextUrl.pathname + nextUrl.search, { headers });
  const outcome: Outcome = {};
  const response = await flow(provider, outcome, nextUrl.searchParams).handlers.GET(request as NextRequest);
  if (outcome.session && !outcome.refusal) return response;
  const wanted = (await cookies()).get(cookieConfig().cookies?.callbackUrl?.name ?? "")?.value;
  return refuse(outcome, localPath(wanted?.replace(origin, "")));
}
