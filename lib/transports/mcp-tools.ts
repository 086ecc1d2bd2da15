import { specTypeSchemas } from "@modelcontextprotocol/client";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { type Exact, type ExactObject, MAX_DEPTH, parseExact, shorten, stringifyExact } from "@/lib/model/json";
import type { LeftOutTool, UpstreamTool } from "@/lib/model/types/call";
import type { Redactor } from "./redactor";

/** A tool lies this deep in the list that a client is given. */
const LIST_DEPTH = 3;

/** Clients refuse a whole list over one schema that lacks its type, or has a boolean for a property or a null. */
function repairSchema(schema: ExactObject): void {
  for (const key of ["properties", "required"]) if (schema.get(key) === null) schema.delete(key);
  const properties = schema.get("properties");
  if (!(properties instanceof Map)) return;
  for (const [name, field] of properties)
    if (typeof field === "boolean") properties.set(name, new Map(field ? [] : [["not", new Map()]]));
}

function resolves(reference: string, root: Exact): boolean {
  const [start, ...steps] = reference.split("/");
  let target: Exact | undefined = root;
  for (const step of steps) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    target = target instanceof Map ? target.get(key) : Array.isArray(target) ? target[Number(key)] : undefined;
  }
  return start === "#" && target !== undefined;
}

function hasBrokenReference(value: Exact, root: Exact): boolean {
  const reference = value instanceof Map && value.get("$ref");
  if (typeof reference === "string" && !resolves(reference, root)) return true;
  const members = value instanceof Map || Array.isArray(value) ? [...value.values()] : [];
  return members.some((member) => hasBrokenReference(member, root));
}

/** Makes a definition valid where that changes nothing about a call. Returns what is still wrong, if anything. */
function repair(tool: ExactObject): string | undefined {
  const input = tool.get("inputSchema") ?? new Map();
  tool.set("inputSchema", input);
  // Arguments are always an object.
  if (input instanceof Map && !input.has("type")) input.set("type", "object");
  const output = tool.get("outputSchema") ?? null;
  for (const schema of [input, output]) if (schema instanceof Map) repairSchema(schema);
  // Clients compile each output schema as they read the list.
  if (hasBrokenReference(output, output)) tool.delete("outputSchema");

  const { issues = [] } = specTypeSchemas.Tool["~standard"].validate(JSON.parse(stringifyExact(tool)));
  for (const { path = [], message } of issues) {
    const member = String(path[0]);
    if (member === "name" || member === "inputSchema") return `its ${path.join(".")} is not valid (${message})`;
    tool.delete(member);
  }
  const execution = tool.get("execution") as ExactObject | undefined;
  return execution?.get("taskSupport") === "required" ? "it runs only as a task" : undefined;
}

function readTool(text: string, redactor: Redactor): UpstreamTool | LeftOutTool {
  const leftOut = (reason: string): LeftOutTool => {
    const name = JSON.parse(text)?.name;
    return { name: typeof name === "string" ? redactor.text(name) : null, reason: shorten(redactor.text(reason), 200) };
  };
  try {
    parseExact(text, MAX_DEPTH - LIST_DEPTH);
  } catch (error) {
    return leftOut(`its definition cannot be read (${(error as Error).message})`);
  }
  const tool = redactor.json(text, MAX_DEPTH);
  if (!(tool instanceof Map)) return leftOut("its definition is not an object");
  const problem = repair(tool);
  if (problem) return leftOut(problem);
  return {
    name: tool.get("name") as string,
    annotations: tool.has("annotations") ? stringifyExact(tool.get("annotations") ?? null) : null,
    inputSchema: stringifyExact(tool.get("inputSchema") ?? null),
    definition: stringifyExact(tool),
  };
}

/** The members of a `tools/list` response. Each is read from its own text, so that a bad one spoils no other. */
export function toolsIn(answer: string, redactor: Redactor): (UpstreamTool | LeftOutTool)[] {
  const root = parseTree(answer);
  const members = (root && findNodeAtLocation(root, ["result", "tools"])?.children) ?? [];
  return members.map(({ offset, length }) => readTool(answer.slice(offset, offset + length), redactor));
}
