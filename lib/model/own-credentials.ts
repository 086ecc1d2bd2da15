import { PING_TOKEN_MARK, REDACTED } from "./secrets";

const KINDS: Record<string, string> = {
  hp_agent_: "agent key",
  hp_user_: "API token",
  hp_session_: "session",
  hp_sso_: "session",
  hp_link_: "sign-in link",
  "/ping/": "ping URL",
};

/** A secret has 43 characters. The rest of one that was cut off after 32 or more could be guessed. */
const OWN = new RegExp(
  String.raw`(hp_(?:agent|user|session|sso|link)_)[\w-]{32,43}|(/ping/)[\da-f]{8}-${PING_TOKEN_MARK}-[\da-f]{4}-[\da-f]{12}`,
  "g",
);

/** Much faster than the pattern, and nearly always false. */
function mayHoldOwn(text: string): boolean {
  return text.includes("hp_") || text.includes(PING_TOKEN_MARK);
}

/** The kind of the first of Holdpoint's own credentials in the text, such as "agent key". */
export function findOwnCredential(text: string): string | undefined {
  if (!mayHoldOwn(text)) return undefined;
  const [match] = text.matchAll(OWN);
  return match && KINDS[(match[1] ?? match[2]) as string];
}

/** Takes out Holdpoint's own keys, tokens, links and ping URLs for good. JSON text stays JSON. */
export function redactOwnCredentials(text: string): string {
  return mayHoldOwn(text) ? text.replace(OWN, `$1$2${REDACTED}`) : text;
}
