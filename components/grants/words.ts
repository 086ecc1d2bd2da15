import type { Tone } from "@/components/ui/badge";
import type { GrantField, GrantState } from "@/lib/model/types/grant";

export const ANY: Record<NonNullable<GrantField["kind"]>, string> = {
  text: "any text",
  number: "any number, however large",
  boolean: "true or false",
  list: "any list of the same kind",
};

export const STATES: Record<GrantState, { label: string; tone: Tone; why?: string }> = {
  active: { label: "Active", tone: "ok" },
  used_up: { label: "Used up", tone: "neutral" },
  expired: { label: "Expired", tone: "neutral" },
  retargeted: {
    label: "Target changed",
    tone: "warn",
    why: "The policy has changed this action's connector or call, so nothing matches.",
  },
  revoked: { label: "Revoked", tone: "neutral" },
  agent_revoked: { label: "Ended", tone: "neutral", why: "Its agent was revoked." },
  maker_left: { label: "Ended", tone: "neutral", why: "The person who made it is no longer a reviewer." },
  erased: { label: "Ended", tone: "neutral", why: "The approved request was erased, and the fields with it." },
  restored: { label: "Ended", tone: "neutral", why: "A backup was restored." },
};

/** `subject`, `customer › id`, `context › cwd`. */
export function fieldName(pointer: string): string {
  const steps = pointer.split("/").slice(pointer.startsWith("/payload/") ? 2 : 1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~") || '""').join(" › ");
}
