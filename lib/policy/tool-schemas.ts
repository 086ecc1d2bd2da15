import { Invalid } from "@/lib/calls/invalid";
import { type Exact, MAX_DEPTH, parseExact } from "@/lib/model/json";
import type { SchemaCheck } from "./policy";
import { type Subschema, visitSubschemas } from "./schema-dialects";
import { compilePattern, type Pattern } from "./schema-patterns";
import { type SchemaCompiler, type SchemaOptions, schemaCompiler } from "./schemas";

const MAX_KEPT = 1000;
const MAX_DROPPED_KEYWORDS = 50;
const ANYTHING_FITS: SchemaCheck = () => null;

/** In Python, Rust and .NET these classes take in all of Unicode; in JavaScript and RE2, only ASCII. */
const CLASS_BY_DIALECT = /\\[bdsw]/i;

/** The upstream's engine is not known, so a text fits wherever engines would disagree about it. */
function compileTolerantPattern(source: string): Pattern {
  let pattern: Pattern;
  try {
    pattern = compilePattern(source);
  } catch {
    return { test: () => true, toString: () => source };
  }
  const hasClass = CLASS_BY_DIALECT.test(source);
  // In Python, `$` also matches before a last line break.
  const isDisputed = (text: string): boolean => (hasClass && /\P{ASCII}/u.test(text)) || text.endsWith("\n");
  return { test: (text) => isDisputed(text) || pattern.test(text), toString: () => source };
}

/** Under these keywords, tolerance in one place would make the whole schema stricter. */
const INVERTING = ["not", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems", "oneOf"];

function dropInvertingKeywords(schema: Subschema): void {
  if ("oneOf" in schema) schema.anyOf ??= schema.oneOf;
  for (const keyword of INVERTING) delete schema[keyword];
  if (!("patternProperties" in schema)) return;
  delete schema.patternProperties;
  delete schema.additionalProperties;
}

const TOLERANT: SchemaOptions = {
  compilePattern: compileTolerantPattern,
  adjust: (schema) => visitSubschemas(schema, dropInvertingKeywords),
};

function drop(value: Exact | undefined, [step, ...rest]: readonly PropertyKey[]): boolean {
  if (Array.isArray(value)) return rest.length > 0 && drop(value[Number(step)], rest);
  if (!(value instanceof Map) || step === undefined) return false;
  return rest.length > 0 ? drop(value.get(String(step)), rest) : value.delete(String(step));
}

/** An admin cannot correct an upstream's schema, so what the policy's compiler refuses is left to the upstream to check. */
function compileLeniently(compile: SchemaCompiler, text: string): SchemaCheck {
  const schema = parseExact(text, MAX_DEPTH);
  for (let dropped = 0; dropped < MAX_DROPPED_KEYWORDS; dropped++) {
    try {
      return compile(schema);
    } catch (error) {
      if (!(error instanceof Invalid && drop(schema, error.path))) break;
    }
  }
  return ANYTHING_FITS;
}

/** Gives the check for the input schema of an upstream's tool, compiling each text once. */
export function toolSchemaCompiler(): (text: string) => SchemaCheck {
  const checks = new Map<string, SchemaCheck>();
  let compile = schemaCompiler(TOLERANT);
  return (text) => {
    if (checks.size >= MAX_KEPT) {
      checks.clear();
      compile = schemaCompiler(TOLERANT);
    }
    const check = checks.get(text) ?? compileLeniently(compile, text);
    checks.set(text, check);
    return check;
  };
}
