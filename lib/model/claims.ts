import { email } from "./input";
import type { Role } from "./types/identity";
import type { Claims, Provider } from "./types/sign-in";

const GOOGLE = "https://accounts.google.com";

export interface Identity {
  /** The issuer and its name for the person, which unlike an address is never given to someone else. */
  subject: string;
  email: string | null;
  isVerified: boolean;
  /** The highest role that their groups give. `unknown` if the provider has left the groups out for their number. */
  role: Role | "none" | "unknown";
}

/** Begins every subject of this provider. */
export function subjectPrefix({ issuer }: Provider): string {
  return `${new URL(issuer).href} `;
}

/** Some providers send the word in place of the value, and Entra ID at times the digit. */
const isTrue = (value: unknown): boolean => value === true || value === "true" || value === "1";

function vouchesFor(address: string, claims: Record<string, unknown>, { issuer }: Provider): boolean {
  // Google also marks an outside address that it verified once, and that may have changed hands since.
  if (new URL(issuer).origin === GOOGLE && !claims.hd && !address.endsWith("@gmail.com")) return false;
  // Entra ID has no `email_verified`. Its `xms_edov` says that the owner of the address's domain is verified.
  return isTrue(claims.email_verified ?? claims.xms_edov);
}

function roleOf({ idToken, userInfo }: Claims, { groups, groupsClaim }: Provider): Identity["role"] {
  const claimed = idToken[groupsClaim] ?? userInfo[groupsClaim];
  const isLeftOut = groupsClaim in Object(idToken._claim_names) || (groupsClaim === "groups" && idToken.hasgroups);
  if (groups.length > 0 && claimed === undefined && isLeftOut) return "unknown";
  const theirs = [claimed].flat();
  return groups.find(({ names }) => names.some((name) => theirs.includes(name)))?.role ?? "none";
}

/** Providers divide their claims between the ID token and UserInfo. An address is verified only by the one that names it. */
export function identityOf(claims: Claims, provider: Provider): Identity {
  const addresses = [claims.idToken, claims.userInfo].flatMap((source) => {
    // Lower case turns a few other letters into ASCII ones, which would make it someone else's address.
    const address = /^[ -~]+$/.test(String(source.email)) ? email.safeParse(source.email).data : undefined;
    return address ? { email: address, isVerified: vouchesFor(address, source, provider) } : [];
  });
  return {
    subject: subjectPrefix(provider) + JSON.stringify(claims.idToken.sub),
    ...(addresses.find(({ isVerified }) => isVerified) ?? addresses[0] ?? { email: null, isVerified: false }),
    role: roleOf(claims, provider),
  };
}
