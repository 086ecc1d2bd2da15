import { randomUUID } from "node:crypto";
import { quote } from "./json";
import { redactOwnCredentials } from "./own-credentials";
import { sha256 } from "./secrets";

/** The `prev` of the first entry. */
export const CHAIN_START = "0".repeat(64);

const FORMAT = "holdpoint-audit-1";

export interface Hashed {
  seq: number;
  at: string;
  type: string;
  actor: string;
  request: string | null;
  /** Compact JSON. */
  data: string;
  prev: string;
}

/** docs/audit.md specifies these bytes; a change to them is a new FORMAT. */
export function hashEntry({ seq, at, type, actor, request, data, prev }: Hashed): string {
  const subject = request === null ? null : quote(request);
  return sha256(`["${FORMAT}",${seq},${quote(at)},${quote(type)},${quote(actor)},${subject},${data},${quote(prev)}]`);
}

/** A content with its salted digest. Only the digest enters the chain, so the text can be erased. */
export interface Sealed {
  salt: string;
  /** JSON, which holds no NUL and no lone surrogate, so that both engines store it unchanged. */
  text: string;
  digest: string;
}

/**
 * Every new content passes through here, and loses Holdpoint's own credentials. A stored content comes with its
 * `salt`, and is taken as it is.
 */
export function seal(json: string, salt?: string): Sealed {
  if (salt === undefined) return seal(redactOwnCredentials(json), randomUUID());
  return { salt, text: json, digest: sha256(salt + json) };
}

/** Seals prose such as a note; nothing, if there is none. */
export function sealText(text: string | null | undefined): Sealed | undefined {
  return text ? seal(JSON.stringify(text)) : undefined;
}

export type Contents = Partial<
  Record<
    | "payload"
    | "context"
    | "reason"
    | "call"
    | "detail"
    | "fields"
    | "free"
    | "note"
    | "result"
    | "policy"
    | "input"
    | "content"
    | "output"
    | "problems"
    | "excerpt",
    Sealed
  >
>;

/** What an approval is bound to. */
export function requestDigest(action: string, { payload, context, call }: Contents): string {
  const part = (content?: Sealed): string => (content ? `"${content.digest}"` : "null");
  return sha256(`[${quote(action)},${part(payload)},${part(context)},${part(call)}]`);
}
