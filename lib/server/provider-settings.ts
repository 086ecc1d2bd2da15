import * as z from "zod";
import { label, parseInput, role } from "@/lib/model/input";
import { Problem } from "@/lib/model/problem";
import { DAY, HOUR, MINUTE, SPANS } from "@/lib/model/time";
import type { Provider } from "@/lib/model/types/sign-in";

const PREFIX = "HOLDPOINT_OIDC_";
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const issuer = z
  .url({ protocol: /^https?$/, error: "must be an address such as https://id.example.com", abort: true })
  // The ID token is trusted because it comes over TLS.
  .refine((text) => /^https:/i.test(text) || LOOPBACK.test(new URL(text).hostname), "must begin with https://")
  .refine((text) => !/[?#@]|\/\.well-known\//.test(text), "must be the issuer alone, without /.well-known/… or a query")
  .refine(
    (text) => !/microsoftonline\.\w+\/(common|organizations|consumers)\b/i.test(text),
    "must name one tenant by its id, as in https://login.microsoftonline.com/TENANT_ID/v2.0",
  );

const groups = z
  .string()
  .transform((text) => text.split(",").flatMap((name) => name.trim() || []))
  .refine((names) => names.length > 0, "must name a group, or several with commas between them")
  .optional();

const variables = z.strictObject({
  HOLDPOINT_OIDC_ISSUER: issuer,
  HOLDPOINT_OIDC_CLIENT_ID: z.string(),
  HOLDPOINT_OIDC_CLIENT_SECRET: z.string(),
  HOLDPOINT_OIDC_NAME: label.default("single sign-on"),
  HOLDPOINT_OIDC_SCOPES: z.string().default(""),
  HOLDPOINT_OIDC_GROUPS_CLAIM: z.string().default("groups"),
  HOLDPOINT_OIDC_ADMIN_GROUPS: groups,
  HOLDPOINT_OIDC_REVIEWER_GROUPS: groups,
  HOLDPOINT_OIDC_AUDITOR_GROUPS: groups,
  HOLDPOINT_OIDC_SESSION: z
    .string()
    .regex(/^\d+[mhd]$/, "must be a duration such as 12h")
    .transform((text) => Number.parseInt(text, 10) * (SPANS[text.slice(-1)] as number))
    .refine((ms) => ms >= 5 * MINUTE && ms <= 14 * DAY, "must be from 5m to 14d")
    .default(12 * HOUR),
});

/** Only the server and `doctor` read these, so that a mistake in them cannot keep anyone from `holdpoint pause`. */
export function readProvider(env: NodeJS.ProcessEnv): Provider | undefined {
  const given = Object.entries(env).flatMap(([name, value]) =>
    name.startsWith(PREFIX) && value?.trim() ? [[name, value.trim()] as const] : [],
  );
  if (given.length === 0) return undefined;
  const known = Object.keys(variables.shape);
  const [unknown] = given.find(([name]) => !known.includes(name)) ?? [];
  if (unknown) throw new Problem("invalid_input", `${unknown} is not a known variable. There are ${known.join(", ")}.`);
  const set = parseInput(variables, Object.fromEntries(given));
  const scopes = ["openid", "email", "profile", ...(set.HOLDPOINT_OIDC_SCOPES.match(/[^\s,]+/g) ?? [])];
  const names = {
    admin: set.HOLDPOINT_OIDC_ADMIN_GROUPS,
    reviewer: set.HOLDPOINT_OIDC_REVIEWER_GROUPS,
    auditor: set.HOLDPOINT_OIDC_AUDITOR_GROUPS,
  };
  return {
    issuer: set.HOLDPOINT_OIDC_ISSUER,
    clientId: set.HOLDPOINT_OIDC_CLIENT_ID,
    clientSecret: set.HOLDPOINT_OIDC_CLIENT_SECRET,
    name: set.HOLDPOINT_OIDC_NAME,
    scopes: [...new Set(scopes)].join(" "),
    groupsClaim: set.HOLDPOINT_OIDC_GROUPS_CLAIM,
    groups: role.options.flatMap((role) => (names[role] ? { role, names: names[role] } : [])),
    sessionMs: set.HOLDPOINT_OIDC_SESSION,
  };
}
