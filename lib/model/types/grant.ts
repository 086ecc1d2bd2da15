import type { JsonText } from "./request";

/** One value of an approved payload or context. A list is one value; an object is never one, unless it is empty. */
export interface GrantField {
  /** A JSON Pointer that starts with `/payload` or `/context`. */
  pointer: string;
  /** Its first 300 characters. */
  value: JsonText;
  /** What it may be once it is freed. Null for `null`, `[]` and `{}`, which say nothing of what else would be similar. */
  kind: "text" | "number" | "boolean" | "list" | null;
  /** It is part of the call's URL, or names a recipient, a command or a file. */
  steers: boolean;
  free: boolean;
}

/** What a grant covers. */
export interface GrantTerms {
  agent: string;
  action: string;
  /** The id of the approved request. */
  request: string;
  /** The first 200; none once the request is erased. */
  fields: GrantField[];
  /** How many more there are. They are always fixed. */
  moreFields: number;
  /** The hold rules that matched the approved request, which are the only ones that the grant answers for. */
  rules: string[];
}

/** A grant that could be made, with every field still fixed. */
export interface GrantOffer extends GrantTerms {
  digest: string;
}

/** Why a grant was ended before its time. */
export type GrantEnding = "revoked" | "agent_revoked" | "maker_left" | "erased" | "restored";

/** `retargeted`: the policy now sends the action elsewhere, so nothing matches. */
export type GrantState = "active" | "used_up" | "expired" | "retargeted" | GrantEnding;

export interface GrantView extends GrantTerms {
  id: string;
  state: GrantState;
  /** The e-mail address of the person who made it. */
  by: string;
  createdAt: string;
  expiresAt: string;
  used: number;
  /** Null when only its time bounds it. */
  usesLeft: number | null;
  /** Requests that it let through and that have not started. */
  waiting: number;
  endedAt: string | null;
  /** An actor, as the audit log names it. */
  endedBy: string | null;
  url: string;
}

export interface GrantDraft {
  request: string;
  /** That of the request as it was shown. */
  digest: string;
  /** The pointers of the fields that may vary. */
  free?: string[];
  /** A duration such as `1h`. */
  for?: string;
  uses?: number;
}
