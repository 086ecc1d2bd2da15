import { within } from "./arguments";
import { literal, setOf, type Use, type Word } from "./types";

const RUNS = setOf("-exec -execdir -ok -okdir");
const WRITES = setOf("-fprint -fprint0 -fprintf -fls");
const MAX_PATTERNS = 64;

export interface Search {
  /** Patterns that stand for what it finds. */
  found: Word[];
  /** The commands that it runs on them, with `{}` still in place. */
  commands: { words: Word[]; elsewhere: boolean }[];
  uses: Use[];
  /** Its output is the names of what it finds. */
  lists: boolean;
}

export function readFind(args: Word[]): Search {
  const rest = args.filter(({ text }) => !/^-([HLPEXsx]|O\d)$/.test(text));
  const end = rest.findIndex(({ text }) => /^[-(!]/.test(text));
  const given = end < 0 ? rest : rest.slice(0, end);
  const roots = given.length > 0 ? given : [literal(".")];
  const names: Word[] = [];
  const commands: Search["commands"] = [];
  const uses: Use[] = [];
  const seen = new Set<string>();
  const hasAlternative = args.some(({ text }) => /^(-o|-or|,)$/.test(text));
  for (let index = 0; index < args.length; index++) {
    const { text } = args[index] as Word;
    const next = args[index + 1];
    seen.add(text);
    if (RUNS.has(text)) {
      const words: Word[] = [];
      while (++index < args.length && !endsCommand(args[index] as Word, words.at(-1))) words.push(args[index] as Word);
      commands.push({ words, elsewhere: text.endsWith("dir") });
    } else if (next && WRITES.has(text)) {
      uses.push([next, "write"]);
    } else if (next && /^-i?(name|path)$/.test(text)) {
      // Without an alternative, what `-prune` stops at is also what the search acts on.
      const skipped = hasAlternative && args[index + 2]?.text === "-prune";
      const excluded = skipped || /^(!|-not)$/.test(args[index - 1]?.text ?? "");
      if (!excluded) names.push(next);
    }
  }
  const leaves = names.length > 0 ? names : [literal(seen.has("-empty") ? "(empty)" : "*")];
  if (roots.length * leaves.length > MAX_PATTERNS) throw new Error(`a find has more than ${MAX_PATTERNS} patterns`);
  const found = roots.flatMap((root) => leaves.map((leaf) => within(root, leaf)));
  if (seen.has("-delete")) uses.push(...found.map((file): Use => [file, "delete"]));
  return { found, commands, uses, lists: commands.length === 0 && !seen.has("-printf") && !seen.has("-files0-from") };
}

function endsCommand({ text }: Word, previous: Word | undefined): boolean {
  return text === ";" || (text === "+" && previous?.text === "{}");
}
