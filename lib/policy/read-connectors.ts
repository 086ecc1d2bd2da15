import { z } from "zod";
import {
  readArgument,
  readBaseUrl,
  readHeader,
  readMcpUrl,
  readParameter,
  readSender,
  readSmtpUrl,
  readVariable,
} from "@/lib/calls/settings";
import type { Connector } from "@/lib/model/types/call";
import { answerConditionKeys, writtenCondition } from "./answer-conditions";
import type { ConditionCompiler } from "./conditions";
import { choice, count, duration, mapping, reading, section, text } from "./fields";
import type { AnswerConditions } from "./policy";
import type { Source } from "./source";

const type = choice(["http", "smtp", "mcp"]);
const timeout = duration("1h").default(30_000);
const concurrency = count(1000);

/** Names with a text each. `check` also gets the names before this one. */
function texts(check: (name: string, value: string, earlier: string[]) => string): z.ZodType<Record<string, string>> {
  return mapping.meta({ additionalProperties: { type: "string" } }).transform((values, context) => {
    const read: Record<string, string> = {};
    for (const [name, value] of Object.entries(values)) {
      const entry = text.transform(reading((line) => check(name, line, Object.keys(read)))).safeParse(value);
      if (entry.success) read[name] = entry.data;
      for (const { message } of entry.error?.issues ?? []) context.addIssue({ code: "custom", message, path: [name] });
    }
    return read;
  });
}

const headers = texts(readHeader);

/** A connector is plain data, so `readAnswerConditions` compiles these apart from it. */
const ANSWER_KEYS = { refusedWhen: writtenCondition.optional(), retryWhen: writtenCondition.optional() };

const HTTP = section({
  type,
  baseUrl: text.transform(reading(readBaseUrl)),
  headers: headers.default({}),
  query: texts(readParameter).optional(),
  encoding: choice(["json", "form"]).default("json"),
  ...ANSWER_KEYS,
  timeout,
  concurrency: concurrency.default(16),
});

const SMTP = section({
  type,
  url: text.transform(reading(readSmtpUrl)),
  from: text.transform(reading(readSender)),
  timeout,
  concurrency: concurrency.default(4),
});

const COMMAND = "must be a list of a program and its arguments, such as [mcp-server-filesystem, /srv/docs]";

const MCP_COMMAND = section({
  type,
  command: z
    .array(text.transform(reading(readArgument)), COMMAND)
    .refine(([program]) => program !== undefined && program !== "", COMMAND),
  env: texts(readVariable).default({}),
  ...ANSWER_KEYS,
  timeout,
  concurrency: concurrency.default(16),
});

const MCP_URL = section({
  type,
  url: text.transform(reading(readMcpUrl)),
  headers: headers.default({}),
  ...ANSWER_KEYS,
  timeout,
  concurrency: concurrency.default(16),
});

export const CONNECTOR_SHAPES = { http: [HTTP], smtp: [SMTP], mcp: [MCP_COMMAND, MCP_URL] };

function readMcp(
  source: Source,
  name: string,
  declared: Record<string, unknown>,
): z.output<typeof MCP_COMMAND | typeof MCP_URL> | undefined {
  const path = ["connectors", name];
  const value = declared[name] as object;
  if (name.includes(".")) source.fault(path, 'must have no "." in its name, because its tools are called NAME.TOOL');
  const twin = Object.keys(declared).find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  if (twin) source.fault(path, `must differ from "${twin}" by more than case, because the names of actions ignore it`);
  if ("command" in value === "url" in value) return void source.fault(path, "needs either a command or a url");
  return "command" in value ? source.read(MCP_COMMAND, value, path) : source.read(MCP_URL, value, path);
}

const TYPED = z.object({ type }, { error: "must be a mapping with a type, such as {type: http, baseUrl: …}" });

/** The connectors that are free of faults, by name. */
export function readConnectors(source: Source, declared: Record<string, unknown>): Map<string, Connector> {
  const connectors = new Map<string, Connector>();
  for (const [name, value] of Object.entries(declared)) {
    const path = ["connectors", name];
    if (!/^[\w.-]{1,64}$/.test(name))
      source.fault(path, 'must be named with up to 64 letters, digits, ".", "_" and "-"');
    const kind = source.read(TYPED, value, path)?.type;
    if (!kind) continue;
    const settings =
      kind === "mcp"
        ? readMcp(source, name, declared)
        : source.read<z.output<typeof HTTP | typeof SMTP>>(kind === "http" ? HTTP : SMTP, value, path);
    if (!settings) continue;
    const { timeout: timeoutMs, refusedWhen, retryWhen, ...rest } = settings as typeof settings & AnswerConditions;
    connectors.set(name, { ...rest, name, timeoutMs } as Connector);
  }
  return connectors;
}

/** Each connector's `refusedWhen` and `retryWhen`, by its name. */
export function readAnswerConditions(
  source: Source,
  declared: Record<string, unknown>,
  compileCondition: ConditionCompiler,
): Map<string, AnswerConditions> {
  const shape = z.object(answerConditionKeys(compileCondition));
  return new Map(
    Object.entries(declared).map(([name, value]) => [
      name,
      source.read(shape, mapping.safeParse(value).data ?? {}, ["connectors", name]) ?? {},
    ]),
  );
}
