import { grouped } from "@/lib/model/grouped";
import { iso } from "@/lib/model/time";
import type { Evidence, Said, SuggestedRule, Suggestion, Suggestions } from "@/lib/model/types/policy";
import { boundField } from "./bounds";
import { freeId, ruleItem } from "./insert-rule";
import type { Policy } from "./policy";
import type { Past } from "./replay";
import { celText } from "./samples";
import type { Field, Traits } from "./traits";

const NEEDED = { allow: 10, block: 5 };
const MAX_LISTED = 50;
const EXAMPLES = 3;

/** What people said about one request, and what the draft makes of it. */
export interface Decided extends Omit<Past, "contents"> {
  /** Missing if its payload was not read. */
  seen?: Said & { traits: Traits };
}

type Read = Required<Decided>;

interface Proposal extends Omit<Suggestion, "yaml" | "evidence"> {
  from: Decided[];
}

function groupsOf<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  return [...grouped(items, keyOf).values()];
}

/**
 * `own` is the policy's condition for a read. A `*` in a pattern matches anything, so a name that has one is compared
 * as well.
 */
function ruleFor(
  { agent, action }: Decided,
  effect: SuggestedRule["effect"],
  conditions: string[] = [],
  own: string | null = null,
): SuggestedRule {
  const all = action.includes("*") ? [`action == ${celText(action.toLowerCase())}`, ...conditions] : conditions;
  // The policy's own condition may bind more loosely than `&&`, or end in a comment.
  const enclosed = (one: string): string =>
    one.includes("//") ? `(${one}\n)` : /\|\||\?/.test(one) ? `(${one})` : one;
  const when = all.length === 0 ? own : [...all, ...(own ? [enclosed(own)] : [])].join(" && ");
  const slug = action.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const id = `${effect}-${slug.slice(0, 60)}`.replace(/-+$/, "").replace(/-+/g, "-");
  return { id, agent: [agent], action, ...(when && { when }), effect };
}

const fieldName = ({ root, key }: Field): string => `${root}.${key}`;

function listFields(traits: Traits | undefined): Field[] {
  return traits && traits.kind !== "open" ? traits.fields : [];
}

/** Requests with one shape can share a rule. Those that no rule may cover have none. */
function shapeOf(traits: Traits): string | undefined {
  if (traits.kind === "open" || (traits.kind === "known" && !traits.isRead)) return undefined;
  const steering = traits.fields.filter(({ steers }) => steers).map((one) => [fieldName(one), one.sample.literal]);
  return JSON.stringify([traits.kind === "known" && traits.when, steering.sort()]);
}

/** Whether the rule for `shape` surely leaves out this request. */
function isApart(shape: Traits, { seen }: Decided): boolean {
  const traits = seen?.traits;
  if (shape.kind === "known" && traits?.kind === "known" && traits.when === shape.when && !traits.isRead) return true;
  const literals = new Map(listFields(traits).map((field) => [fieldName(field), field.sample.literal]));
  return listFields(shape).some((field) => {
    const literal = literals.get(fieldName(field));
    return field.steers && typeof literal === "string" && literal !== field.sample.literal;
  });
}

/** A rule that takes no field that was never seen, and holds each field to what was approved; or why there is none. */
function proposeAllow(from: [Read, ...Read[]]): Proposal | string {
  const { traits } = from[0].seen;
  const fields = from.flatMap(({ seen }) => listFields(seen.traits));
  const found = { conditions: [] as string[], openFields: [] as string[], personalFields: [] as string[] };
  for (const root of ["payload", "context"]) {
    const byKey = grouped(
      fields.filter((field) => field.root === root),
      ({ key }) => key,
    );
    const keys = [...byKey.keys()].sort();
    for (const key of keys) {
      const samples = (byKey.get(key) ?? []).map(({ sample }) => sample);
      const bound = boundField(root, key, samples, samples.length < from.length);
      if (!bound) return `Its field ${key} had too many different values, which no condition sums up safely.`;
      found.conditions.push(bound.condition);
      if (bound.isOpen) found.openFields.push(`${root}.${key}`);
      if (bound.isPersonal) found.personalFields.push(`${root}.${key}`);
    }
    if (traits.kind !== "flat") continue;
    const known = `${root}.all(key, key in [${keys.map(celText).join(", ")}])`;
    found.conditions.push(keys.length === 0 ? `size(${root}) == 0` : known);
  }
  const { conditions, ...notes } = found;
  const rule = ruleFor(from[0], "allow", conditions, traits.kind === "known" ? traits.when : null);
  return { rule, from, onlyReads: traits.kind === "known", ...notes };
}

/** Rules for what one agent was always allowed to do with one action, or why there are none. */
function toAllow(history: Decided[], approved: Read[]): Proposal[] | string {
  const unruled = approved.filter(({ seen }) => seen.rule === "default");
  if (unruled.length < NEEDED.allow) {
    const beating = approved.find(({ seen }) => seen.rule !== "default")?.seen;
    return beating?.effect === "hold"
      ? `The rule ${beating.rule} holds them, and hold beats allow. Narrow that rule instead.`
      : `The draft blocks them (${beating?.rule}), and block beats allow.`;
  }
  for (const { seen } of unruled) {
    if (seen.traits.kind === "open")
      return `${seen.traits.why}. Write a rule with a condition yourself, or say under readOnly which calls are reads.`;
  }
  const objections = history.filter(({ outcome }) => outcome !== "approved");
  const shaped = unruled.filter(({ seen }) => shapeOf(seen.traits) !== undefined);
  const enough = groupsOf(shaped, ({ seen }) => shapeOf(seen.traits) ?? "").filter((one) => one.length >= NEEDED.allow);
  if (enough.length === 0)
    return "What it does depends on its payload, and no safe kind of call was approved that often.";
  const unopposed = enough.filter(([{ seen }]) => objections.every((objection) => isApart(seen.traits, objection)));
  if (unopposed.length === 0) return "A request like them was rejected or edited, or needed several or named people.";
  const found = unopposed.map(proposeAllow);
  const proposals = found.filter((one) => typeof one !== "string");
  return proposals.length > 0 ? proposals : String(found[0]);
}

function toBlock(policy: Policy, history: [Decided, ...Decided[]]): Proposal[] | string {
  const [first] = history;
  // A block would beat that rule, and stop requests that no person was ever asked about.
  const allowing = policy.rulesFor(first.agent, first.action).find(({ effect }) => effect === "allow");
  if (allowing) return `A block would also stop what the rule ${allowing.id} allows.`;
  return [{ rule: ruleFor(first, "block"), from: history, onlyReads: false, openFields: [], personalFields: [] }];
}

function evidenceOf(from: Decided[]): Evidence {
  const newest = from.toSorted((one, other) => other.at - one.at);
  return {
    decisions: from.length,
    people: new Set(from.flatMap(({ people }) => people)).size,
    runs: new Set(from.map(({ agent, run }) => `${agent}/${run}`)).size,
    firstAt: iso(newest.at(-1)?.at ?? 0),
    lastAt: iso(newest[0]?.at ?? 0),
    examples: newest.slice(0, EXAMPLES).map(({ id }) => id),
  };
}

/** Rules that the history supports. One names several agents only if each has earned it alone. */
export function propose(policy: Policy, decided: Decided[]): Omit<Suggestions, "coverage"> {
  const proposals: Proposal[] = [];
  const withheld: Suggestions["withheld"] = [];
  for (const history of groupsOf(decided, ({ agent, action }) => `${agent}/${action}`.toLowerCase())) {
    const open = (outcome: Decided["outcome"], effect: Said["effect"]): Read[] =>
      history.filter((one): one is Read => one.outcome === outcome && (one.seen?.effect ?? effect) !== effect);
    const [approved, rejected] = [open("approved", "allow"), open("rejected", "block")];
    let found: Proposal[] | string = [];
    if (approved.length >= NEEDED.allow) found = toAllow(history, approved);
    else if (rejected.length >= NEEDED.block && history.every(({ outcome }) => outcome === "rejected"))
      found = toBlock(policy, history);
    const [{ agent, action }] = history;
    if (typeof found === "string") withheld.push({ agent, action, decisions: history.length, why: found });
    else proposals.push(...found);
  }
  const ids = new Set([...policy.rules, ...policy.limits].map(({ id }) => id.toLowerCase()));
  const suggestions = groupsOf(proposals, ({ rule }) => `${rule.effect} ${rule.action.toLowerCase()}\n${rule.when}`)
    .map((same) => ({ ...same[0], same, from: same.flatMap(({ from }) => from) }))
    .sort((one, other) => other.from.length - one.from.length)
    .slice(0, MAX_LISTED)
    .map(({ rule: { id, ...rest }, same, from, ...notes }): Suggestion => {
      const rule = { id: freeId(id, ids), ...rest, agent: same.flatMap((one) => one.rule.agent).sort() };
      return { rule, yaml: ruleItem(rule), evidence: evidenceOf(from), ...notes };
    });
  withheld.sort((one, other) => other.decisions - one.decisions);
  return { suggestions, withheld: withheld.slice(0, MAX_LISTED), needed: NEEDED };
}
