import { RE2JS } from "re2js";
import { Invalid } from "@/lib/calls/invalid";
import { shorten } from "@/lib/model/json";

export interface Pattern {
  test(text: string): boolean;
  /** ajv keeps compiled patterns by this text. */
  toString(): string;
}

const ESCAPE = String.raw`\\(?:u[dD][89abAB]\w\w\\u\w{4}|u\w{4}|[upPx]\{[^}]*\}|x\w\w|c\w|.)`;
const CLASS = String.raw`\[(?:\\.|[^\]\\])*\]`;
const GROUP_START = String.raw`\((?:\?(?:[:=!]|<[=!]|P?<\w+>))?`;
const QUANTIFIER = String.raw`(?:[*+?]|\{\d+(?:,\d*)?\})\??`;
/** One element of a pattern, and its quantifier. */
const TOKEN = new RegExp(`(${ESCAPE}|${CLASS}|${GROUP_START}|.)(${QUANTIFIER})?`, "gsu");

const LOOKAHEADS: Record<string, string> = { "(?=": "(?<=", "(?!": "(?<!" };
const ANCHORS: Record<string, string> = { "^": "$", $: "^", "\\A": "\\z", "\\z": "\\A" };

/** A Unicode property that RE2JS lacks. Zod's pattern for an emoji has it inside a class. */
const REGIONAL_INDICATOR = [/(?<=\[[^\]]{0,100})\\p\{Regional_Indicator\}/g, "\u{1F1E6}-\u{1F1FF}"] as const;

/** The pattern that matches a reversed text wherever this one matches the text. Its lookaheads become lookbehinds. */
function reversePattern(tokens: RegExpExecArray[]): string {
  const enclosing: { start: string; reversed: string }[] = [];
  let reversed = "";
  for (const [, element = "", quantifier = ""] of tokens) {
    if (element === "(?<=" || element === "(?<!") throw new Error("it has both a lookahead and a lookbehind");
    if (element === "\\Q" || (element === "(" && quantifier))
      throw new Error("it has a lookahead beside a flag or \\Q");
    if (element.startsWith("(")) {
      enclosing.push({ start: LOOKAHEADS[element] ?? "(?:", reversed });
      reversed = "";
    } else if (element === ")") {
      const outer = enclosing.pop();
      if (!outer) throw new Error("unexpected )");
      reversed = `${outer.start}${reversed})${quantifier}${outer.reversed}`;
    } else reversed = (ANCHORS[element] ?? element) + quantifier + reversed;
  }
  if (enclosing.length > 0) throw new Error("missing closing )");
  return reversed;
}

function compileLinear(source: string): Pattern["test"] {
  const compile = (pattern: string): RE2JS => RE2JS.compile(RE2JS.translateRegExp(pattern), RE2JS.LOOKBEHINDS);
  const tokens = [...source.matchAll(TOKEN)];
  if (!tokens.some(([, element = ""]) => Object.hasOwn(LOOKAHEADS, element))) {
    const forward = compile(source);
    return (text) => forward.test(text);
  }
  // Pydantic and Zod write lookaheads. RE2JS has only lookbehinds, which do the same on the reversed text.
  const backward = compile(reversePattern(tokens));
  return (text) => backward.test([...text].reverse().join(""));
}

/** Compiles a JSON Schema's `pattern`, to run in linear time. Throws `Invalid`. */
export function compilePattern(source: string): Pattern {
  try {
    return { test: compileLinear(source.replace(...REGIONAL_INDICATOR)), toString: () => source };
  } catch (error) {
    const cause = shorten((error as Error).message, 200);
    throw new Invalid(`has a pattern that RE2 cannot run, which has no backreferences: ${cause}`);
  }
}
