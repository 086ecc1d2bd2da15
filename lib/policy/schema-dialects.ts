import { moveMember } from "./schema-values";

export type Subschema = Record<string, unknown>;

// biome-ignore format: a table
const HOLDS_SCHEMAS = [
  "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
  "unevaluatedItems", "additionalProperties", "unevaluatedProperties", "propertyNames",
];
const HOLDS_NAMED_SCHEMAS = [
  "properties",
  "patternProperties",
  "dependentSchemas",
  "dependencies",
  "$defs",
  "definitions",
];

const isObject = (value: unknown): value is Subschema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Visits a schema and then those inside it, but no data such as a `default` or a `const`. */
export function visitSubschemas(schema: unknown, visit: (subschema: Subschema) => void): void {
  if (!isObject(schema)) return;
  visit(schema);
  const components = isObject(schema.components) ? schema.components.schemas : undefined;
  const named = [...HOLDS_NAMED_SCHEMAS.map((key) => schema[key]), components].filter(isObject).flatMap(Object.values);
  for (const inner of [...HOLDS_SCHEMAS.flatMap((key) => schema[key]), ...named]) visitSubschemas(inner, visit);
}

/** Keywords of OpenAPI and of generators that say nothing about what fits. */
export const ANNOTATIONS = ["example", "discriminator", "xml", "externalDocs", "components", "markdownDescription"];

const OLDER_DRAFTS = /^https?:\/\/json-schema\.org\/(draft\/2019-09|draft-0[467])\/schema#?$/;
const CURRENT_DIALECTS =
  /^https?:\/\/(json-schema\.org\/draft\/2020-12\/schema#?|spec\.openapis\.org\/oas\/3\.1\/dialect\/base)$/;

export function isKnownDialect(uri: unknown): boolean {
  return OLDER_DRAFTS.test(String(uri)) || CURRENT_DIALECTS.test(String(uri));
}

const EXCLUSIVE_BOUNDS = { minimum: "exclusiveMinimum", maximum: "exclusiveMaximum" };
/** Pydantic writes its own names for the bounds of a field that has a validator. */
const PYDANTIC_BOUNDS = { ge: "minimum", le: "maximum", gt: "exclusiveMinimum", lt: "exclusiveMaximum" };

function upgradeBounds(schema: Subschema): void {
  for (const [bound, exclusive] of Object.entries(EXCLUSIVE_BOUNDS)) {
    if (schema[exclusive] === false) delete schema[exclusive];
    if (schema[exclusive] === true && bound in schema) moveMember(schema, bound, exclusive);
  }
  for (const [own, standard] of Object.entries(PYDANTIC_BOUNDS))
    if (typeof schema[own] === "number" && !(standard in schema)) moveMember(schema, own, standard);
}

/** A list under `items` with no other sign of a tuple is more likely a slip for one schema, and stays an error. */
function upgradeTuple(schema: Subschema, isOlderDraft: boolean): void {
  if (!Array.isArray(schema.items) || "prefixItems" in schema) return;
  if (!isOlderDraft && !("additionalItems" in schema) && schema.maxItems !== schema.items.length) return;
  moveMember(schema, "items", "prefixItems");
  if ("additionalItems" in schema) moveMember(schema, "additionalItems", "items");
}

/** ajv adds null to `type` alone, while generators also put `nullable` beside an enum, a union or a reference. */
function upgradeNullable(schema: Subschema): void {
  if (typeof schema.nullable !== "boolean") return;
  if (schema.nullable) {
    if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null);
    const combining = ["$ref", "allOf", "anyOf", "oneOf"].filter((key) => key in schema);
    const others = Object.fromEntries(combining.map((key) => [key, schema[key]]));
    for (const key of combining) delete schema[key];
    if (combining.length > 0) schema.anyOf = [others, { type: "null" }];
  }
  if (!("type" in schema)) delete schema.nullable;
}

/** Rewrites, in place, what older drafts, OpenAPI 3.0 and Pydantic say in their own way as JSON Schema 2020-12. */
export function upgradeSchema(root: Subschema): void {
  const isOlderDraft = OLDER_DRAFTS.test(String(root.$schema));
  visitSubschemas(root, (schema) => {
    // Draft 4's name for `$id`, under which Zod also writes a schema's name.
    if (typeof schema.id === "string") delete schema.id;
    upgradeBounds(schema);
    upgradeTuple(schema, isOlderDraft);
    upgradeNullable(schema);
  });
}
