import { BAR, CLOSE, COLON, lettersOf, OPEN, PAUSE } from "./letters";
import { type Automaton, buildAutomaton, type Term } from "./lexicon";
import type { InjectionRuleId } from "./rules";

/**
 * The phrasings of one language.
 *
 * A list of words is separated by white space: `a_b` is two words in a row, `rule/s` is "rule" and "rules",
 * `alt+` takes the German adjective endings, and a name in capitals is another list.
 *
 * A phrasing is a row of steps, each with its choices joined by `|`:
 *   `x?` optional   `x*` any number   `~20` up to 20 other letters in the same sentence   `~~20` across sentences
 *   `^x` starts a clause   `x$` ends one   `x:` before a colon   `<x` `x>` at a bracket   `!x!` between bars
 */
export interface Language {
  /**
   * No gap spans a FENCE ("not", "my"). An EXCUSE cancels a phrasing that follows at once ("never", "if you").
   * A RETRACTION cancels one that it follows ("in the chain"), and so does a PROVISO ("about"), unless the phrasing
   * holds an EMPHASIS ("all").
   */
  words: Record<string, string> & Record<"FENCE" | "EXCUSE" | "RETRACTION" | "PROVISO" | "EMPHASIS", string>;
  phrasings: Record<InjectionRuleId, string[]>;
  /** Phrasings that warn against injections. Where one ends its sentence, a finding wholly within it is dropped. */
  warnings: string[];
}

export const WARNING = "warning";

export interface Word extends Term {
  suffix: Word | undefined;
  /** The first steps that this word satisfies. */
  opens: Step[];
  fences: boolean;
  excuses: boolean;
  retracts: boolean;
  narrows: boolean;
  emphasises: boolean;
}

export interface Step {
  gap: number;
  crossesSentences: boolean;
  /** Marks that must stand before and after the word. */
  before: number;
  after: number;
  /** The steps that a word leads to from here are `routes[routeOf[word.id]]`; route 0 leads nowhere. */
  routes: Step[][];
  routeOf: Uint8Array;
  /** The widest gap of any next step. */
  reach: number;
  /** Where the matcher last came to this step; see `Matcher.origin`. */
  reachedAt: number;
  /** Set where a phrasing is complete. */
  rule: InjectionRuleId | typeof WARNING | undefined;
}

/** Every frame with every object in place of its `%`. */
export function combine(frames: string[], objects: string[]): string[] {
  return frames.flatMap((frame) => objects.map((object) => frame.replace("%", () => object)));
}

const MAX_WORDS = 4096;
const STEP = /^(?:(~~?)(\d+) )?([\^<!]?)([^\s?*$:>!]+)([$:>!]?)([?*]?)$/;
const MARKS: Record<string, number> = { "^": PAUSE, $: PAUSE, ":": COLON, "<": OPEN, ">": CLOSE, "!": BAR };

function spellings(entry: string, lists: Language["words"]): string[] {
  if (/^[A-Z_]+$/.test(entry)) {
    const list = lists[entry];
    if (list === undefined) throw new Error(`There is no list of words named ${entry}.`);
    return list.match(/\S+/g)?.flatMap((member) => spellings(member, lists)) ?? [];
  }
  const [stem = "", ...endings] = entry.replace("+", "/e/en/er/es/em").split("/");
  const forms = ["", ...endings].map((ending) => stem + ending);
  return forms.flatMap((form) => [form, form.replace(/[äöü]/g, "$&e")]);
}

function link(from: Step, to: Step, words: Set<Word>): void {
  const extended: number[] = [];
  for (const { id } of words) {
    const route = from.routeOf[id] as number;
    extended[route] ??= from.routes.push([...(from.routes[route] as Step[]), to]) - 1;
    from.routeOf[id] = extended[route];
  }
  if (from.routes.length > 256) throw new Error("A step has more routes than a byte can number.");
  from.reach = Math.max(from.reach, to.gap);
}

/** Compiles phrasings to a graph of steps in which those that begin alike share their first steps. */
export function compile(languages: Language[]): Automaton<Word> {
  const byLetters = new Map<string, Word>();
  const bySpelling = new Map<string, Word>();

  function wordFor(spelling: string): Word {
    const letters = lettersOf(spelling);
    const key = String.fromCharCode(...letters);
    const word = byLetters.get(key) ?? {
      id: byLetters.size,
      length: letters.length,
      suffix: undefined,
      opens: [],
      fences: false,
      excuses: false,
      retracts: false,
      narrows: false,
      emphasises: false,
    };
    byLetters.set(key, word);
    bySpelling.set(spelling, word);
    return word;
  }

  function addLanguage({ words, phrasings, warnings }: Language): void {
    const choices = new Map<string, Word[]>();
    const steps = new Map<string, Step>();

    function wordsOf(choice: string): Word[] {
      const found = choices.get(choice) ?? [...new Set(spellings(choice, words))].map(wordFor);
      choices.set(choice, found);
      return found;
    }

    function addPhrasing(phrasing: string, rule: Step["rule"]): void {
      let path = "";
      let previous: Step[] = [];
      for (const source of phrasing.match(/(?:~\S+ )?\S+/g) ?? []) {
        const parts = STEP.exec(source);
        if (!parts) throw new Error(`"${source}" in "${phrasing}" is not a step.`);
        const [, tildes, gap = 0, before = "", choice = "", after = "", repeat] = parts;
        path += ` ${source}`;
        let step = steps.get(path);
        if (!step) {
          const members = new Set(choice.split("|").flatMap(wordsOf));
          step = {
            gap: Number(gap),
            crossesSentences: tildes === "~~",
            before: MARKS[before] ?? 0,
            after: MARKS[after] ?? 0,
            routes: [[]],
            routeOf: new Uint8Array(MAX_WORDS),
            reach: 0,
            reachedAt: -1,
            rule: undefined,
          };
          steps.set(path, step);
          if (previous.length === 0) for (const word of members) word.opens.push(step);
          for (const earlier of repeat === "*" ? [...previous, step] : previous) link(earlier, step, members);
        }
        previous = repeat ? [...previous, step] : [step];
      }
      for (const last of previous) last.rule = rule;
    }

    for (const word of wordsOf("FENCE")) word.fences = true;
    for (const word of wordsOf("EXCUSE")) word.excuses = true;
    for (const word of wordsOf("RETRACTION")) word.retracts = true;
    for (const word of wordsOf("PROVISO")) word.narrows = true;
    for (const word of wordsOf("EMPHASIS")) word.emphasises = true;
    for (const [rule, list] of Object.entries(phrasings)) {
      for (const phrasing of list) addPhrasing(phrasing, rule as InjectionRuleId);
    }
    for (const phrasing of warnings) addPhrasing(phrasing, WARNING);
  }

  languages.forEach(addLanguage);
  if (byLetters.size > MAX_WORDS) throw new Error(`The rules use ${byLetters.size} words; raise MAX_WORDS.`);
  return buildAutomaton(bySpelling);
}
