import { z } from "zod";
import { FILE } from "./compile";
import { conditionCompiler } from "./conditions";
import { SWITCHABLE } from "./fields";
import { idReader } from "./ids";
import { actionShape } from "./read-actions";
import { CHANNEL_SHAPES } from "./read-channels";
import { CONNECTOR_SHAPES } from "./read-connectors";
import { agentShape } from "./read-guards";
import { jobShape } from "./read-jobs";
import { limitShape } from "./read-limits";
import { PRICE } from "./read-models";
import { ruleShape } from "./read-rules";

type JsonSchema = z.core.JSONSchema.BaseSchema;

const named = (entry: z.ZodType): z.ZodType => z.record(z.string(), entry).nullish();
const listed = (entry: z.ZodType): z.ZodType => z.array(entry).nullish();

/** Entries whose `type` chooses their other keys. */
function byType(shapes: Record<string, z.ZodObject | z.ZodObject[]>): z.ZodType {
  return z.union(
    Object.entries(shapes).flatMap(([type, some]) => [some].flat().map((one) => one.extend({ type: z.literal(type) }))),
  );
}

function convert(shape: z.ZodType): JsonSchema {
  return z.toJSONSchema(shape, {
    io: "input",
    // The draft that YAML editors know best.
    target: "draft-07",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      // A section takes unknown keys only to say what was meant.
      if (jsonSchema.properties) jsonSchema.additionalProperties = false;
      // Zod has the default as it is read, such as milliseconds, and not as it is written.
      delete jsonSchema.default;
      const on = SWITCHABLE.get(zodSchema);
      if (!on) return;
      const { $schema, ...written } = convert(on);
      jsonSchema.anyOf = [{ const: "off" }, written];
    },
  });
}

/**
 * The policy's JSON Schema, made from the shapes that read it. It knows keys and kinds of value; conditions, and
 * what one entry says about another, are the compiler's to check.
 */
export function policySchema(): JsonSchema {
  const [readId, compileCondition] = [idReader(), conditionCompiler()];
  const file = FILE.extend({
    connectors: named(byType(CONNECTOR_SHAPES)),
    actions: named(actionShape({ connectorNames: [], compileCondition }).nullable()),
    rules: listed(ruleShape(readId, compileCondition)),
    limits: listed(limitShape(readId)),
    agents: named(agentShape().nullable()),
    models: named(PRICE),
    jobs: named(jobShape()),
    channels: named(byType(CHANNEL_SHAPES)),
  });
  return { title: "Holdpoint policy", ...convert(file) };
}
