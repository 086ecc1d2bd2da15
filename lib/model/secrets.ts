import { hash, randomBytes, randomUUID } from "node:crypto";

export function sha256(text: string): string {
  return hash("sha256", text);
}

/** 132 bits in 22 characters, for an index that is written all the time. */
export function shortHash(text: string): string {
  return hash("sha256", text, "base64url").slice(0, 22);
}

/** What is shown and stored in place of a credential. */
export const REDACTED = "[redacted]";

export const AGENT_KEY_PREFIX = "hp_agent_";

export interface Secret {
  value: string;
  /** All that is stored. 256 random bits need no slow hash. */
  hash: string;
  /** Enough to recognise it by in a list. */
  prefix: string;
}

export function newSecret(label: string): Secret {
  const value = label + randomBytes(32).toString("base64url");
  return { value, hash: sha256(value), prefix: value.slice(0, label.length + 4) };
}

/** The middle of every new ping token, which tells Holdpoint's ping URLs from those of other services. */
export const PING_TOKEN_MARK = "401d-4b07";

/** Clients of the Healthchecks protocol expect a UUID. This one has 94 random bits. */
export function newPingToken(): string {
  const random = randomUUID();
  return `${random.slice(0, 9)}${PING_TOKEN_MARK}${random.slice(18)}`;
}

/** A version 7 UUID: it begins with the time, so that new ones land at the end of their index. */
export function newId(now: number): string {
  const time = now.toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}
