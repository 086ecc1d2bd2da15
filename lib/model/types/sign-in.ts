import type { Role } from "./identity";

/** The OpenID provider that the `HOLDPOINT_OIDC_*` variables describe. */
export interface Provider {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** For the button. */
  name: string;
  scopes: string;
  groupsClaim: string;
  /** The highest role first. Empty when only invited people sign in. */
  groups: { role: Role; names: string[] }[];
  sessionMs: number;
}

/** What the provider said in a code flow that has passed its checks. */
export interface Claims {
  idToken: Record<string, unknown>;
  userInfo: Record<string, unknown>;
}

/** Why someone whom the provider has identified is not let in. */
export type Denial =
  "no_address" | "unverified" | "not_invited" | "revoked" | "other_identity" | "left_groups" | "too_many_groups";

export type Admission = { session: string } | { denial: Denial; email: string | null };
