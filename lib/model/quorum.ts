import { isoOrNull } from "./time";
import type { Approval } from "./types/request";
import type { Need } from "./types/verdict";

/** What a request needs of people, and what it has. It is stored with the request, as JSON. */
export interface Quorum {
  needs: Need[];
  /** Who has approved the current digest. */
  approved: string[];
  /** In which term each of them did, unless that was their first. */
  terms?: Record<string, number>;
  /** The rules whose escalation has come. */
  escalated: string[];
  /** When it last began to wait for a person, and the audit entry that says why it waits. */
  since: number;
  entry: number;
}

/** Reviewers and admins, each with their present term. A new one begins whenever someone gets the right back. */
export type Deciders = Map<string, number>;

/** The term of someone who lost the right while their approval was on its way. */
const NO_TERM = -1;

export function termOfApproval({ terms }: Quorum, person: string): number {
  return terms?.[person] ?? 0;
}

/** It asks for several people, or for named ones. */
export function isStrict({ approvals, approvers }: Need): boolean {
  return approvals > 1 || approvers !== null;
}

function namedIn({ escalated }: Quorum, { rule, approvers, escalate }: Need): string[] | null {
  return approvers && escalate && escalated.includes(rule) ? [...new Set([...approvers, ...escalate.to])] : approvers;
}

function admits(quorum: Quorum, need: Need, person: string): boolean {
  return namedIn(quorum, need)?.includes(person) ?? true;
}

function missingFor(quorum: Quorum, need: Need): number {
  return Math.max(0, need.approvals - quorum.approved.filter((person) => admits(quorum, need, person)).length);
}

function unmet(quorum: Quorum): Need[] {
  return quorum.needs.filter((need) => missingFor(quorum, need) > 0);
}

export function isMet(quorum: Quorum): boolean {
  return quorum.approved.length > 0 && unmet(quorum).length === 0;
}

/** Without the approvals of those who have lost the right to decide since, even if they have it again. */
export function amongDeciders(quorum: Quorum, deciders: Deciders): Quorum {
  const stands = (person: string): boolean => deciders.get(person) === termOfApproval(quorum, person);
  return { ...quorum, approved: quorum.approved.filter(stands) };
}

export function withApproval(quorum: Quorum, person: string): Quorum {
  return { ...quorum, approved: [...new Set([...quorum.approved, person])] };
}

/** For an approval that is stored: it is bound to the person's present term. */
export function withBoundApproval(quorum: Quorum, person: string, deciders: Deciders): Quorum {
  const term = deciders.get(person) ?? NO_TERM;
  const terms = term === termOfApproval(quorum, person) ? quorum.terms : { ...quorum.terms, [person]: term };
  return { ...withApproval(quorum, person), terms };
}

/** No approval counts for an edit. The approvers of a rule that it brings in get their full time before it escalates. */
export function afterEdit(quorum: Quorum, needs: Need[], at: number): Quorum {
  const isNew = (rule: string): boolean => !quorum.needs.some((need) => need.rule === rule);
  return {
    ...quorum,
    needs,
    approved: [],
    escalated: quorum.escalated.filter((rule) => !isNew(rule)),
    since: needs.some(({ rule, escalate }) => escalate && isNew(rule)) ? at : quorum.since,
  };
}

/** Whether the rules give this person a say at all. A rule that anyone meets gives none beside a stricter one. */
export function hasSay(quorum: Quorum, person: string): boolean {
  const strict = quorum.needs.filter(isStrict);
  return strict.length === 0 || strict.some((need) => admits(quorum, need, person));
}

/** Whether this person's approval would bring the request nearer to running. */
export function awaits(quorum: Quorum, person: string): boolean {
  const open = unmet(quorum).filter(isStrict);
  // A policy that now asks for less leaves nothing open, and one more yes lets the request go.
  if (open.length === 0) return hasSay(quorum, person);
  return !quorum.approved.includes(person) && open.some((need) => admits(quorum, need, person));
}

/** The rules that will escalate if it goes on waiting. */
export function escalations(quorum: Quorum): { rule: string; to: string[]; at: number }[] {
  return unmet(quorum).flatMap(({ rule, escalate }) =>
    escalate && !quorum.escalated.includes(rule) ? { rule, to: escalate.to, at: quorum.since + escalate.afterMs } : [],
  );
}

export function escalatedTo({ needs, escalated }: Quorum): string[] {
  return [...new Set(needs.flatMap(({ rule, escalate }) => (escalate && escalated.includes(rule) ? escalate.to : [])))];
}

export function approvalOf(quorum: Quorum, waits: boolean): Approval | null {
  if (quorum.needs.length === 0) return null;
  const coming = waits ? escalations(quorum) : [];
  return {
    by: quorum.approved,
    rules: quorum.needs.map((need) => ({
      rule: need.rule,
      approvals: need.approvals,
      missing: missingFor(quorum, need),
      from: namedIn(quorum, need)?.filter((person) => !quorum.approved.includes(person)) ?? null,
      escalation: need.escalate && {
        to: need.escalate.to,
        at: isoOrNull(coming.find(({ rule }) => rule === need.rule)?.at ?? null),
        done: quorum.escalated.includes(need.rule),
      },
    })),
  };
}

/** Such as `rule "large" needs 1 more approval, from a@example.com or b@example.com`; empty if nothing is missing. */
export function missingWords(quorum: Quorum): string {
  const words = unmet(quorum)
    .filter(isStrict)
    .map((need) => {
      const missing = missingFor(quorum, need);
      const more = missing < need.approvals ? " more" : "";
      const from = namedIn(quorum, need)?.filter((person) => !quorum.approved.includes(person));
      const who = from ? `, from ${missing > 1 ? `among ${from.join(", ")}` : from.join(" or ")}` : "";
      return `rule "${need.rule}" needs ${missing}${more} approval${missing > 1 ? "s" : ""}${who}`;
    });
  return words.join("; ");
}
