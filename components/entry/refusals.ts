import type { Denial } from "@/lib/model/types/sign-in";

/** Why a single sign-on ended before Holdpoint knew who it was, or could store that. */
export type Failure = "provider_down" | "provider_refused" | "provider_fault" | "stale" | "unavailable";

/** About the person, so another account at the provider may fare better. */
export const DENIALS: Record<Denial, string> = {
  no_address: "Your provider sent no e-mail address that Holdpoint can use. Ask an admin to have it send one.",
  unverified: "Your provider has not verified your e-mail address. Verify it there, or ask an admin.",
  not_invited: "You have no account here, and none of your groups gives you one. Ask an admin to invite you.",
  revoked: "Your account was revoked. Only an admin can add it again.",
  other_identity:
    "The account with your address belongs to another identity at the provider. If it is yours, ask an admin to reset it.",
  left_groups: "You are no longer in a group that has access. Ask to be added to one again.",
  too_many_groups:
    "You are in so many groups that your provider did not list them. Ask an admin to have it send only those assigned to Holdpoint.",
};

export const FAILURES: Record<Failure, string> = {
  provider_down: "Holdpoint cannot reach your provider. Try again in a moment.",
  provider_refused: "The sign-in was cancelled, or your provider did not allow it.",
  provider_fault:
    "Your provider’s answer was not one that Holdpoint can accept. An admin finds the cause in the server’s log.",
  stale: "That sign-in took too long, or began in another tab or browser. Try again.",
  unavailable: "Holdpoint cannot store anything right now. Try again in a moment.",
};
