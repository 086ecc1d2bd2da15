import { grouped } from "@/lib/model/grouped";
import { iso } from "@/lib/model/time";
import type { Evidence, Said, SuggestedRule, Suggestion, Suggestions } from "@/lib/model/types/policy";
import { freeId, ruleItem } from "./insert-rule";
import type { Policy } from "./policy";
import type { Past } from "./replay";
import { celText, type Traits } from "./traits";

const NEEDED = { allow: 10, block: 5 };
const MAX_LISTED = 50;
const EXAMPLES = 3;

/** What people said about one request, and what the draft makes of it. */
export interface Decided extends Omit<Past, "contents"> {
  /** Missing if its payload was not read. */
  seen?: Said & { traits: Traits };
}

type Read = Required<Decided>;

interface Proposal {
  rule: SuggestedRule;
  from: Decided[];
  onlyReads: boolean;
}

function groupsOf<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  return [...grouped(items, keyOf).values()];
}

/** A `*` in a pattern matches anything, so a name that has one is compared as well. */
function ruleFor({ agent, action }: Decided, effect: SuggestedRule["effect"], conditions: string[]): SuggestedRule {
  const all = action.includes("*") ? [`action == ${celText(action.toLowerCase())}`, ...conditions] : conditions;
  // The policy's own condition may bind more loosely than `&&`, or end in a comment.
  const enclosed = (one: string): string =>
    one.includes("//") ? `(${one}\n)` : /\|\||\?/.test(one) ? `(${one})` : one;
  const when = (action.includes("*") ? all.map(enclosed) : all).join(" && ");
  const slug = action.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const id = `${effect}-${slug.slice(0, 60)}`.replace(/-+$/, "").replace(/-+/g, "-");
  return { id, agent: [agent], action, ...(when && { when }), effect };
}

/** Requests with one shape can share a rule. Those that no rule may cover have none. */
function shapeOf(traits: Traits): string | undefined {
  if (traits.kind === "known") return traits.isRead ? `known ${traits.when}` : undefined;
  return traits.kind === "flat" ? JSON.stringify(traits.steering.map((key) => [key, traits.values[key]])) : undefined;
}

/** Whether the rule for `shape` surely leaves out this request. */
function isApart(shape: Traits, { seen }: Decided): boolean {
  const traits = seen?.traits;
  if (shape.kind === "known") return traits?.kind === "known" && traits.when === shape.when && !traits.isRead;
  if (shape.kind !== "flat" || traits?.kind !== "flat") return false;
  return shape.steering.some(
    (key) => typeof traits.values[key] === "string" && traits.values[key] !== shape.values[key],
  );
}

/** No field that was never seen, and no other value for a field that only ever had one. */
function conditionsFor(group: Read[]): string[] {
  const all = group.map(({ seen }) => seen.traits);
  const [first] = all;
  if (first?.kind !== "flat") return first?.kind === "known" && first.when ? [first.when] : [];
  const payloads = all.flatMap((traits) => (traits.kind === "flat" ? [traits.values] : []));
  const keys = [...new Set(payloads.flatMap(Object.keys))].sort();
  const fixed = Object.entries(first.values).filter(
    ([key, value]) => value !== null && payloads.every((other) => other[key] === value),
  );
  return [
    ...fixed.sort().map(([key, value]) => `${fieldOf(key)} == ${value}`),
    keys.length === 0 ? "size(payload) == 0" : `payload.all(key, key in [${keys.map(celText).join(", ")}])`,
  ];
}

function fieldOf(key: string): string {
  return /^(?!(in|true|false|null)$)[A-Za-z_]\w*$/.test(key) ? `payload.${key}` : `payload[${celText(key)}]`;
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
  return unopposed.map((from) => ({
    rule: ruleFor(from[0], "allow", conditionsFor(from)),
    from,
    onlyReads: from[0].seen.traits.kind === "known",
  }));
}

function toBlock(policy: Policy, history: [Decided, ...Decided[]]): Proposal[] | string {
  const [first] = history;
  // A block would beat that rule, and stop requests that no person was ever asked about.
  const allowing = policy.rulesFor(first.agent, first.action).find(({ effect }) => effect === "allow");
  if (allowing) return `A block would also stop what the rule ${allowing.id} allows.`;
  return [{ rule: ruleFor(first, "block", []), from: history, onlyReads: false }];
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
    .map(({ rule: { id, ...rest }, same, from, onlyReads }): Suggestion => {
      const rule = { id: freeId(id, ids), ...rest, agent: same.flatMap((one) => one.rule.agent).sort() };
      return { rule, yaml: ruleItem(rule), evidence: evidenceOf(from), onlyReads };
    });
  withheld.sort((one, other) => other.decisions - one.decisions);
  return { suggestions, withheld: withheld.slice(0, MAX_LISTED), needed: NEEDED };
}
