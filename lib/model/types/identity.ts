export type Role = "admin" | "reviewer" | "auditor";

export interface UserActor {
  kind: "user";
  email: string;
  role: Role;
  /** The id of the API token in use; absent in a browser session. */
  token?: string;
}

export interface AgentActor {
  kind: "agent";
  name: string;
  keyHash: string;
  keyExpiresAt: number | null;
}

/** Who asks. It always comes from a session, a token or a key, never from a request's fields. */
export type Actor = UserActor | AgentActor | { kind: "cli" } | { kind: "system" };

export interface UserView {
  email: string;
  role: Role;
  /** `invited` until they have a way in, and again after a reset. `left` until their groups give a role again. */
  state: "active" | "invited" | "left" | "revoked";
  /** When their link that sets a password expires. Null if they have none that works. */
  linkExpiresAt: string | null;
  createdAt: string;
  /** `bound` to an identity at the provider, or also given their role by its `groups`. */
  sso: "bound" | "groups" | null;
}

export interface TokenView {
  id: string;
  email: string;
  /** The admin who made it; null for the command line. */
  createdBy: string | null;
  /** The token's first characters, to recognise it by. */
  prefix: string;
  createdAt: string;
}

export interface AgentView {
  name: string;
  /** `expired` once none of its keys works any more. */
  state: "active" | "paused" | "expired" | "revoked";
  /** The audit entry of its pause, or 0. */
  pauseEntry: number;
  /** The newest key's first characters, to recognise it by, and its end. */
  prefix: string;
  expiresAt: string | null;
  /** Action patterns; none means every action. */
  scope: string[];
  when: string | null;
  /** Every request of its is a dry run. */
  dryRun: boolean;
  pending: number;
  lastRequestAt: string | null;
  createdAt: string;
}

export interface AgentPage {
  items: AgentView[];
  next: string | null;
  /** How many agents there are, whatever was searched for. */
  total: number;
}

/** A one-time link: `setup` creates the first admin, `password` sets the password of `email`. */
export type LinkView = { purpose: "setup" } | { purpose: "password"; email: string };
