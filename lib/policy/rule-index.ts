import { type Clue, stringAt } from "./clues";
import { compileGlob } from "./names";
import type { Policy, Rule } from "./policy";

const STRENGTH = { block: 0, hold: 1, allow: 2 };
/** Agents choose the action names, so the cache needs a bound. */
const MAX_CACHED = 4096;

interface Entry {
  rule: Rule;
  /** Its place in the order in which rules are tried. */
  position: number;
  /** Both in lower case. */
  names(agent: string, action: string): boolean;
  /** Those of its condition's clues. */
  fields: Field[];
}

/** The rules that compare one field with fixed texts, by those texts. */
class Field {
  readonly #entries = new Map<string, Entry[]>();
  readonly #lengths = { startsWith: new Set<number>(), endsWith: new Set<number>() };

  constructor(readonly path: string[]) {}

  add({ kind, text }: Clue, entry: Entry): void {
    const key = `${kind} ${text}`;
    const entries = this.#entries.get(key);
    if (entries) entries.push(entry);
    else this.#entries.set(key, [entry]);
    if (kind !== "equals") this.#lengths[kind].add(text.length);
  }

  matching(value: string): Entry[] {
    const keys = [`equals ${value}`];
    for (const length of this.#lengths.startsWith) keys.push(`startsWith ${value.slice(0, length)}`);
    for (const length of this.#lengths.endsWith) keys.push(`endsWith ${value.slice(value.length - length)}`);
    return keys.flatMap((key) => this.#entries.get(key) ?? []);
  }
}

/** The rules of one agent and action. */
interface Named {
  all: Rule[];
  withoutClues: Entry[];
  byField: Map<Field, Entry[]>;
}

function entriesOf(rules: Rule[]): Entry[] {
  const fields = new Map<string, Field>();
  return rules
    .toSorted((one, other) => STRENGTH[one.effect] - STRENGTH[other.effect])
    .map((rule, position) => {
      const [agents, actions] = [rule.agents.map(compileGlob), rule.actions.map(compileGlob)];
      const entry: Entry = {
        rule,
        position,
        names: (agent, action) => actions.some((fits) => fits(action)) && agents.some((fits) => fits(agent)),
        fields: [],
      };
      for (const clue of rule.condition?.clues ?? []) {
        const name = JSON.stringify(clue.path);
        const field = fields.get(name) ?? new Field(clue.path);
        fields.set(name, field);
        field.add(clue, entry);
        if (!entry.fields.includes(field)) entry.fields.push(field);
      }
      return entry;
    });
}

function gather(entries: Entry[]): Named {
  const byField: Named["byField"] = new Map();
  for (const entry of entries) {
    for (const field of entry.fields) byField.get(field)?.push(entry) ?? byField.set(field, [entry]);
  }
  const withoutClues = entries.filter(({ fields }) => fields.length === 0);
  return { all: entries.map(({ rule }) => rule), withoutClues, byField };
}

/**
 * Finds the rules for an agent and action once, so that the others cost nothing afterwards. Those that compare a
 * field with a fixed text are looked up by the request's value, and not tried one by one.
 */
export function indexRules(rules: Rule[]): Policy["rulesFor"] {
  const entries = entriesOf(rules);
  const cache = new Map<string, Named>();

  return (agent, action, variables) => {
    const [who, what] = [agent.toLowerCase(), action.toLowerCase()];
    const key = `${who}\n${what}`;
    let named = cache.get(key);
    if (named === undefined) {
      named = gather(entries.filter(({ names }) => names(who, what)));
      if (cache.size >= MAX_CACHED) cache.clear();
      cache.set(key, named);
    }
    if (!variables || named.byField.size === 0) return named.all;

    const chosen = new Set(named.withoutClues);
    for (const [field, comparing] of named.byField) {
      const value = stringAt(variables, field.path);
      // A field that is missing or of another type can make a condition fail, which only the condition can tell.
      const possible = value === undefined ? comparing : field.matching(value).filter(({ names }) => names(who, what));
      for (const entry of possible) chosen.add(entry);
    }
    return [...chosen].sort((one, other) => one.position - other.position).map(({ rule }) => rule);
  };
}
