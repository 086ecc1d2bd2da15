import { hiddenIn } from "@/components/call/characters";
import { MAIN_PREVIEW_CHARACTERS, PREVIEW_CHARACTERS } from "@/components/call/parts";

/** What at least this share of a group has in common is the usual. */
export const MOST = 0.75;
const TIMES_LARGER = 10;
const TIMES_LONGER = 3;
const MIN_LONGER_CHARACTERS = 40;

const HOSTS = /(?:@|:\/\/)([^\s"\\/?#<>,;@]+)/g;

const isNumber = (value: string): boolean => /^[-\d]/.test(value);

/** JSON tells its kinds apart by the first character. */
function kindOf(value: string): string {
  return value.charAt(0).replace(/[-\d]/, "0").replace("f", "t");
}

function hostsOf(value: string): string {
  const hosts = Array.from(value.matchAll(HOSTS), ([, host = ""]) => host.toLowerCase().replace(/\.$/, ""));
  return [...new Set(hosts)].sort().join(" ");
}

/** A command's first word, and the signs that would chain another to it. */
function programOf(value: string, path: string): string {
  if (!/\/(command|cmd|argv)$/.test(path)) return "";
  return `${/[\w./-]+/.exec(value)} ${[...new Set(value.match(/[;&|<>`]|\$\(|\\n/g))].sort()}`;
}

/** Ways to sort a field's values, from coarse to fine, and what to say of one that falls outside the usual. */
const TRAITS: [(value: string, path: string) => string, string][] = [
  [kindOf, "is another kind of value than in most"],
  [hostsOf, "names another domain than in most"],
  [programOf, "runs something else than in most"],
  [(value) => String(value.startsWith("-")), "has another sign than in most"],
  [(value) => value, "is not the same as in most"],
];

export function usualOf<Value>(values: Value[]): Value | undefined {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].find(([, count]) => count >= values.length * MOST)?.[0];
}

function median(numbers: number[]): number {
  return numbers.toSorted((one, other) => one - other)[(numbers.length - 1) >> 1] ?? 0;
}

function hasHidden(value: string): boolean {
  const strings = value.match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  // Windows line ends are marked where they are shown, but are nothing unusual.
  return strings.some((text) => !hiddenIn(JSON.parse(text).replaceAll("\r\n", "\n")).next().done);
}

/** For each of the JSON values that one field has in a group, what is odd about it, if anything. */
export function judgeValues(values: string[], path: string): (string | undefined)[] {
  const traits = TRAITS.map(([read, says]) => {
    const each = values.map((value) => read(value.slice(0, MAIN_PREVIEW_CHARACTERS), path));
    return { each, usual: usualOf(each), says };
  });
  const size = median(values.filter(isNumber).map((value) => Math.abs(Number(value))));
  const length = median(values.map((value) => value.length));
  return values.map((value, place) => {
    const limit = value.startsWith('"') ? MAIN_PREVIEW_CHARACTERS : PREVIEW_CHARACTERS;
    if (value.length > limit) return "is too long to take in at a glance";
    if (hasHidden(value)) return "has invisible characters";
    if (size > 0 && Math.abs(Number(value)) >= size * TIMES_LARGER) return "is far larger than in most";
    const trait = traits.find(({ each, usual }) => usual !== undefined && each[place] !== usual);
    if (trait) return trait.says;
    return value.length > length * TIMES_LONGER + MIN_LONGER_CHARACTERS ? "is far longer than in most" : undefined;
  });
}
