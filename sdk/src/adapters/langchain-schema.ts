// LangChain's tools apply their schema when they are invoked. This file does that step ahead of the gate instead.
import { isRunnableToolLike, ToolInputParsingException } from "@langchain/core/tools";
import { Validator } from "@langchain/core/utils/json_schema";
import { interopParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { messageOf } from "../execute";
import { fieldsOf } from "../fields";
import { cannotGate } from "./agent-run";
import { ToolArguments } from "./tool-arguments";

/** What is used of a tool. `_call` is the method that every subclass of `StructuredTool` implements. */
export interface GraphTool {
  name: string;
  schema?: unknown;
  invoke(input: unknown, config?: unknown): Promise<unknown>;
  _call?(value: unknown, ...rest: unknown[]): unknown;
}

export function derive<Base extends object>(base: Base, overrides: object): Base {
  return Object.create(base, Object.getOwnPropertyDescriptors(overrides));
}

async function applySchema(schema: unknown, written: object): Promise<unknown> {
  if (isInteropZodSchema(schema)) return interopParseAsync(schema, written);
  const { valid, errors } = new Validator(fieldsOf(schema)).validate(written);
  if (valid) return written;
  throw new Error(errors.map(({ error }) => error).join(" "));
}

/** Gives the arguments or, if they do not fit, a copy of the tool that only throws LangChain's usual error. */
export async function parseArguments(tool: GraphTool, written: object): Promise<ToolArguments | GraphTool> {
  if (!tool._call && !isRunnableToolLike(tool) && isInteropZodSchema(tool.schema))
    throw cannotGate(tool.name, "it applies its schema in a way that this adapter does not know");
  const parser = (input: object): Promise<unknown> => applySchema(tool.schema, input);
  try {
    return new ToolArguments(written, await parser(written), parser);
  } catch (error) {
    const message = `Received tool input did not match expected schema\n\n${messageOf(error)}`;
    return derive(tool, {
      invoke: () => Promise.reject(new ToolInputParsingException(message, JSON.stringify(written))),
    });
  }
}

/** A copy of the tool whose function gets this value, without a second pass through the schema. */
export function withParsedValue(tool: GraphTool, value: unknown): GraphTool {
  // The JSON Schema `true` accepts anything.
  if (tool._call)
    return derive(tool, { schema: true, _call: (_: unknown, ...rest: unknown[]) => tool._call?.(value, ...rest) });
  if (!isRunnableToolLike(tool)) return tool;
  // A runnable's `asTool()` passes its input on unparsed, unless that looks like a tool call.
  if (fieldsOf(value).type === "tool_call") throw new Error('Not run: an argument "type" must not be "tool_call".');
  return derive(tool, { invoke: (_: unknown, config: object) => tool.invoke(value, config) });
}
