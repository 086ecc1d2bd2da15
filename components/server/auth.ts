import { createHash } from "node:crypto";
import NextAuth, { CredentialsSignin, type NextAuthConfig } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import type { Refusal } from "@/components/shared/answers";
import { holdpoint } from "@/lib/server/handle";

class RefusedSignIn extends CredentialsSignin {
  constructor(readonly problem: Refusal) {
    super();
  }
}

/** A wrong password, and a cookie that is too old to read, are everyday events and not faults of the server. */
const EVERYDAY_ERRORS = new Set(["CredentialsSignin", "JWTSessionError"]);

/** What both ways of signing in share: the cookie, which holds the token of a session of Holdpoint's own. */
export function cookieConfig(): Omit<NextAuthConfig, "providers"> {
  const { cookieSecret, publicUrl } = holdpoint();
  const secure = publicUrl.startsWith("https:");
  // Cookies ignore the port, so each installation on a host needs names of its own.
  const installation = createHash("sha256").update(`cookie name ${cookieSecret}`).digest("hex").slice(0, 8);
  const prefix = `${secure ? "__Host-" : ""}holdpoint-${installation}`;

  return {
    secret: cookieSecret,
    // The server in front of the pages sets the host headers.
    trustHost: true,
    useSecureCookies: secure,
    cookies: {
      sessionToken: { name: `${prefix}.session` },
      callbackUrl: { name: `${prefix}.callback` },
      state: { name: `${prefix}.state` },
      nonce: { name: `${prefix}.nonce` },
      pkceCodeVerifier: { name: `${prefix}.pkce` },
    },
    session: { strategy: "jwt" },
  };
}

function configure(): NextAuthConfig {
  const { operations } = holdpoint();
  return {
    ...cookieConfig(),
    providers: [
      Credentials({
        async authorize({ email, password }, { headers }) {
          // The server in front of the pages sets it.
          const source = headers.get("x-forwarded-for") ?? undefined;
          const answer = await operations.signIn({ email: String(email), password: String(password), source });
          if (!answer.ok) throw new RefusedSignIn(answer.problem);
          return { id: answer.value.session };
        },
      }),
    ],
    callbacks: {
      jwt: ({ token }) => ({ sub: token.sub }),
      // Of next-auth's routes only the provider's callback is mounted, so this object never reaches a browser.
      session: ({ session, token }) => ({ expires: session.expires, user: { id: token.sub } }),
    },
    logger: {
      error(error) {
        if (!("type" in error && EVERYDAY_ERRORS.has(String(error.type)))) console.error(error);
      },
    },
  };
}

const nextAuth = NextAuth(configure);

/** The token of the server-side session, which is all that the cookie holds. */
export async function sessionToken(): Promise<string | null> {
  return (await nextAuth.auth())?.user?.id ?? null;
}

/** Sets the cookie and returns null, or returns why not. */
export async function startSession(email: string, password: string): Promise<Refusal | null> {
  try {
    await nextAuth.signIn("credentials", { email, password, redirect: false, redirectTo: "/" });
    return null;
  } catch (error) {
    if (error instanceof RefusedSignIn) return error.problem;
    throw error;
  }
}

/** Ends the session on the server, so that a copy of the cookie is worthless. The cookie goes in any case. */
export async function endSession(): Promise<void> {
  const session = await sessionToken();
  if (session) await holdpoint().operations.signOut({ session });
  await nextAuth.signOut({ redirect: false, redirectTo: "/" });
}
