import { Ajv2020, type AnySchema, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import { Invalid, pathText } from "@/lib/calls/invalid";
import { type Exact, shorten } from "@/lib/model/json";
import type { SchemaCheck } from "./policy";
import { ANNOTATIONS, isKnownDialect, type Subschema, upgradeSchema } from "./schema-dialects";
import { compilePattern, type Pattern } from "./schema-patterns";
import { EXACT_KEYWORDS, toPlain } from "./schema-values";
import { didYouMean } from "./suggest";

/** A larger value gets only its first fault named: it could have a million. */
const MAX_VALUES_FOR_ALL_FAULTS = 1000;
export const MAX_FAULTS = 20;
const NO_FAULTS: readonly string[] = [];

/** How the schemas of one compiler are read. */
export interface SchemaOptions {
  compilePattern(source: string): Pattern;
  /** May change a valid schema in place, before it is compiled. */
  adjust?(schema: Subschema): void;
}

/** Compiles a JSON Schema as the YAML parser gives it. Throws `Invalid`. */
export type SchemaCompiler = (schema: unknown) => SchemaCheck;

/** One compiler serves one policy, since ajv keeps all that it has compiled. */
export function schemaCompiler(options?: SchemaOptions): SchemaCompiler {
  const compileFaults = faultCompiler(MAX_VALUES_FOR_ALL_FAULTS, options);
  return (source) => {
    const faultsOf = compileFaults(source);
    return (value, root) => {
      const faults = faultsOf(value, root);
      return faults === NO_FAULTS ? null : shorten(faults.join("; "));
    };
  };
}

/** Like `schemaCompiler`, with a sentence for each fault. Beyond `maxValues`, a value gets only its first. */
export function faultCompiler(
  maxValues: number,
  options: SchemaOptions = { compilePattern },
): (schema: unknown) => (value: Exact, root: string) => readonly string[] {
  let quick: Ajv2020 | undefined;
  let thorough: Ajv2020 | undefined;
  return (source) => {
    const schema = checkSchema(toPlain(source));
    options.adjust?.(schema);
    quick ??= createAjv(false, options);
    const validate = compile(quick, schema);
    let explain: ValidateFunction | undefined;
    return (value, root) => {
      const data = toPlain(value);
      if (validate(data)) return NO_FAULTS;
      let errors = validate.errors;
      if (isSmall(data, maxValues)) {
        thorough ??= createAjv(true, options);
        explain ??= compile(thorough, schema);
        explain(data);
        errors = explain.errors;
      }
      const faults = new Set<string>();
      for (const error of errors ?? []) if (faults.add(shorten(describe(error, root))).size === MAX_FAULTS) break;
      return [...faults];
    };
  };
}

function createAjv(allErrors: boolean, options: SchemaOptions): Ajv2020 {
  const regExp = Object.assign((pattern: string) => options.compilePattern(pattern), { code: "re2" });
  const ajv = new Ajv2020({
    allErrors,
    strict: false,
    strictSchema: true,
    allowMatchingProperties: true,
    validateFormats: false,
    validateSchema: false,
    meta: false,
    logger: false,
    code: { regExp, optimize: false, process: collectErrorsInPlace },
  });
  for (const definition of EXACT_KEYWORDS) ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  // `$async` would make the answer a promise, which is always truthy.
  return ajv.removeKeyword("$async").addVocabulary(["$anchor", ...ANNOTATIONS]);
}

/** ajv's code copies its list of errors for each new one, which takes quadratic time when `contains` tries a long list. */
function collectErrorsInPlace(code: string): string {
  return code.replace(/vErrors\.concat\(([\w.]+)\)/g, "($1.forEach((error) => vErrors.push(error)), vErrors)");
}

let metaValidator: Ajv2020 | undefined;

/** Brings a schema up to 2020-12, and checks it against the meta-schema. */
function checkSchema(schema: unknown): Subschema {
  if (typeof schema !== "object" || schema === null || Array.isArray(schema)) {
    throw new Invalid("must be a JSON Schema, such as {type: object, required: [id]}");
  }
  if ("$schema" in schema && !isKnownDialect(schema.$schema)) {
    throw new Invalid("must name JSON Schema 2020-12 or a draft from 04 on, or be left out", ["$schema"]);
  }
  upgradeSchema(schema as Subschema);
  metaValidator ??= new Ajv2020({ validateFormats: false, code: { optimize: false } });
  if (metaValidator.validate("https://json-schema.org/draft/2020-12/schema", schema)) return schema as Subschema;
  const { instancePath, message, params } = (metaValidator.errors as [ErrorObject])[0];
  const cause = params.allowedValues ? `must be one of ${params.allowedValues.join(", ")}` : message;
  throw new Invalid(`is not valid in a JSON Schema: it ${cause}`, stepsOf(instancePath));
}

function compile(ajv: Ajv2020, schema: AnySchema): ValidateFunction {
  try {
    // Forgets the earlier schemas, so that two may share an `$id` and none can refer to another.
    return ajv.removeSchema().compile(schema) as ValidateFunction;
  } catch (error) {
    if (error instanceof Invalid) throw error;
    const { message } = error as Error;
    const unknown = /unknown keyword: "(.*)"/s.exec(message)?.[1];
    if (unknown === undefined)
      throw new Invalid(`does not compile: ${shorten(message.replace("strict mode: ", ""), 200)}`);
    // Schemas copied from OpenAPI carry extensions, and no slip turns a keyword into one.
    if (/^x-[\w-]+$/.test(unknown)) return compile(ajv.addKeyword(unknown), schema);
    const hint = didYouMean(unknown, Object.keys(ajv.RULES.keywords));
    throw new Invalid(`is not a JSON Schema keyword${hint}`, findKey(schema, unknown) ?? [unknown]);
  }
}

/** Where a keyword stands, since ajv does not say. */
function findKey(value: unknown, keyword: string, holdsNames = false): string[] | null {
  if (typeof value !== "object" || value === null) return null;
  if (!holdsNames && Object.hasOwn(value, keyword)) return [keyword];
  for (const [key, member] of Object.entries(value)) {
    const below = findKey(member, keyword, !holdsNames && key === "properties");
    if (below) return [key, ...below];
  }
  return null;
}

function isSmall(data: unknown, maxValues: number): boolean {
  const values = [data];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    const members = Array.isArray(value) ? value : Object.values(value);
    if (values.length + members.length > maxValues) return false;
    values.push(...members);
  }
  return true;
}

function stepsOf(pointer: string): PropertyKey[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) =>
    /^\d{1,7}$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~"),
  );
}

function describe({ instancePath, message, params }: ErrorObject, root: string): string {
  const path = [root, ...stepsOf(instancePath)];
  const unwanted = params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
  if (unwanted !== undefined) return `${pathText([...path, unwanted])} is not an allowed field`;
  if (params.missingProperty !== undefined) return `${pathText([...path, params.missingProperty])} is required`;
  return `${pathText(path)} ${message}`;
}
