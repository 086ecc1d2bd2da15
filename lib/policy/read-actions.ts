import { z } from "zod";
import { renderHttp, renderLookup } from "@/lib/calls/http";
import { inputSchemaOf } from "@/lib/calls/input-schema";
import { Invalid } from "@/lib/calls/invalid";
import { renderMail } from "@/lib/calls/mail";
import { renderMcp, splitAction } from "@/lib/calls/mcp";
import { type CallTemplate, parseTemplate } from "@/lib/calls/template";
import { type Exact, MAX_DEPTH, parseExact, stringifyExact } from "@/lib/model/json";
import { HOUR } from "@/lib/model/time";
import type { Connector, HttpConnector, McpConnector } from "@/lib/model/types/call";
import { answerConditionKeys } from "./answer-conditions";
import type { ConditionCompiler } from "./conditions";
import { readCost } from "./costs";
import { count, duration, embeddedSchema, expiry, flag, reading, section, text, name as validName } from "./fields";
import type { ActionSpec, AnswerConditions, Condition, Cost, SchemaCheck, Verify } from "./policy";
import { schemaCompiler } from "./schemas";
import type { Source } from "./source";
import { didYouMean } from "./suggest";
import { CHECK_VARIABLES, REQUEST_VARIABLES } from "./variables";

const UNDECLARED_ACTION: ActionSpec = {
  description: null,
  connector: null,
  template: null,
  render: null,
  schema: null,
  inputSchema: null,
  resultSchema: null,
  readOnly: false,
  idempotent: false,
  expireAfterMs: null,
  retry: { attempts: 5, firstDelayMs: 10_000 },
  reportWithinMs: HOUR,
  verify: null,
  answerConditions: {},
  cost: null,
  poll: false,
  example: null,
};

/** Who can make use of the keys that not every action can. */
const ONLY_FOR: Partial<Record<keyof Settings, [executors: string[], cause: string]>> = {
  call: [["http"], "needs a connector of type http"],
  verify: [["http"], "needs a connector of type http"],
  refusedWhen: [["http", "mcp"], "needs a connector of type http or mcp"],
  retryWhen: [["http", "mcp"], "needs a connector of type http or mcp"],
  resultSchema: [["http", "mcp", "agent"], "does not apply to mail, which has no result to check"],
  retry: [["http", "smtp", "mcp"], "needs a connector: Holdpoint does not retry what an agent runs itself"],
  reportWithin: [["agent"], "is for actions that the agent runs itself, and this one has a connector"],
};

interface Settings extends AnswerConditions {
  connector?: string;
  call?: CallTemplate;
  description?: string;
  schema?: SchemaCheck;
  resultSchema?: SchemaCheck;
  readOnly?: boolean | Condition;
  idempotent?: boolean;
  expireAfter?: number;
  reportWithin?: number;
  retry?: { attempts?: number; firstDelay?: number };
  verify?: { call: CallTemplate; expect?: Condition; within: number };
  cost?: Cost;
  poll?: boolean;
  example?: unknown;
}

interface Surroundings {
  connectors: Map<string, Connector>;
  /** By the connector's name. */
  answerConditions: Map<string, AnswerConditions>;
  /** Includes those with faults, which are reported where they are declared. */
  connectorNames: string[];
  compileCondition: ConditionCompiler;
}

/** What holds for an action that is not declared: it is a tool of an MCP connector, or else the agent's own code. */
export function undeclaredActions({
  connectors,
  answerConditions,
}: Pick<Surroundings, "connectors" | "answerConditions">): (name: string) => ActionSpec {
  const upstreams = new Map<string, McpConnector>();
  for (const [name, connector] of connectors)
    if (connector.type === "mcp") upstreams.set(name.toLowerCase(), connector);
  if (upstreams.size === 0) return () => UNDECLARED_ACTION;
  return (name) => {
    const connector = upstreams.get(splitAction(name)[0].toLowerCase());
    if (!connector) return UNDECLARED_ACTION;
    const render = toolRenderer(connector, name);
    return { ...UNDECLARED_ACTION, connector, render, answerConditions: answerConditions.get(connector.name) ?? {} };
  };
}

function toolRenderer(connector: McpConnector, action: string): ActionSpec["render"] {
  return (payload, tool = { name: splitAction(action)[1], annotations: null }) => renderMcp(connector, tool, payload);
}

/** The declared actions, by their name in lower case. */
export function readActions(
  source: Source,
  declared: Record<string, unknown>,
  around: Surroundings,
): Map<string, ActionSpec> {
  const undeclared = undeclaredActions(around);
  const actions = new Map<string, ActionSpec>();
  const shape = actionShape(around);
  for (const [name, value] of source.entriesIgnoringCase("actions", declared, "action")) {
    const path = ["actions", name];
    source.read(validName, name, path);
    if (name.includes("*")) source.fault(path, 'must name one action; "*" works only in rules');

    const settings = source.read(shape, value ?? {}, path);
    if (!settings) continue;
    const upstream = undeclared(name).connector;
    const connector = settings.connector === undefined ? upstream : around.connectors.get(settings.connector);
    if (connector === undefined) continue;
    if (upstream && connector !== upstream) {
      source.fault([...path, "connector"], `must be ${upstream.name}, whose tools have the names ${upstream.name}.*`);
    } else if (connector?.type === "mcp" && !upstream) {
      source.fault(path, `must be named ${connector.name}.TOOL, after the tool that it calls`);
    }
    for (const [key, [executors, cause]] of Object.entries(ONLY_FOR)) {
      if (key in settings && !executors.includes(connector?.type ?? "agent")) source.fault([...path, key], cause);
    }
    if (connector?.type === "http" && !settings.call) {
      source.fault([...path, "call"], 'is required with an http connector, as in "POST /tickets"');
    }
    if (settings.poll && !settings.readOnly) {
      source.fault([...path, "poll"], "needs readOnly: the breaker must see every write that repeats");
    }
    const example = settings.example === undefined ? null : readExample(source, [...path, "example"]);
    const schema = connector && settings.schema ? source.exactAt([...path, "schema"]) : null;
    const inherited = connector && around.answerConditions.get(connector.name);
    actions.set(name.toLowerCase(), toSpec(name, { ...inherited, ...settings }, connector, { example, schema }));
  }
  return actions;
}

export function actionShape({
  connectorNames,
  compileCondition,
}: Pick<Surroundings, "connectorNames" | "compileCondition">): z.ZodType<Settings> {
  const schema = embeddedSchema.transform(reading(schemaCompiler()));
  const readConnector = (name: string): string => {
    if (connectorNames.includes(name)) return name;
    throw new Invalid(`"${name}" is not declared under connectors${didYouMean(name, connectorNames)}`);
  };
  const readReadOnly = (value: unknown): boolean | Condition => {
    if (typeof value === "boolean") return value;
    if (typeof value === "string") return compileCondition(value, REQUEST_VARIABLES);
    throw new Invalid("must be true, false or a condition");
  };
  return section({
    connector: text.transform(reading(readConnector)).optional(),
    call: text.transform(reading(readCall)).optional(),
    description: text.optional(),
    schema: schema.optional(),
    resultSchema: schema.optional(),
    readOnly: z
      .unknown()
      .meta({ type: ["boolean", "string"] })
      .transform(reading(readReadOnly))
      .optional(),
    idempotent: flag.optional(),
    expireAfter: expiry.optional(),
    reportWithin: duration("30d").optional(),
    retry: section({ attempts: count(100).optional(), firstDelay: duration("1d").optional() }).optional(),
    ...answerConditionKeys(compileCondition),
    verify: section({
      call: text.transform(reading(readLookup)),
      expect: text.transform(reading((source) => compileCondition(source, CHECK_VARIABLES))).optional(),
      within: duration("1h").default(30_000),
    }).optional(),
    cost: z
      .unknown()
      .meta({ type: ["number", "string"] })
      .transform(reading((value) => readCost(value, compileCondition)))
      .optional(),
    poll: flag.optional(),
    example: z.unknown().optional(),
  });
}

function readExample(source: Source, path: string[]): string {
  const json = stringifyExact(source.exactAt(path));
  try {
    parseExact(json);
  } catch {
    source.fault(path, `must be JSON: at most ${MAX_DEPTH} levels deep, and without .inf or .nan`);
  }
  return json;
}

function readsResult(template: CallTemplate): boolean {
  return template.fields.some(([root]) => root === "result");
}

function readCall(source: string): CallTemplate {
  const template = parseTemplate(source);
  if (readsResult(template)) throw new Invalid("cannot use {result.…}, which only verify.call has");
  return template;
}

function readLookup(source: string): CallTemplate {
  const template = parseTemplate(source);
  if (template.method !== "GET") throw new Invalid("must be a GET, because it is repeated and nobody approves it");
  return template;
}

function toSpec(
  name: string,
  settings: Settings,
  connector: Connector | null,
  { example, schema }: { example: string | null; schema: Exact },
): ActionSpec {
  const { call, retry, verify, refusedWhen, retryWhen } = settings;
  const defaults = UNDECLARED_ACTION;
  let render: ActionSpec["render"] = null;
  if (connector?.type === "smtp") render = (payload) => renderMail(connector, payload);
  else if (connector?.type === "mcp") render = toolRenderer(connector, name);
  else if (connector && call) render = (payload) => renderHttp(connector, call, payload);
  return {
    description: settings.description ?? null,
    connector,
    template: call ?? null,
    render,
    schema: settings.schema ?? null,
    inputSchema:
      connector && connector.type !== "mcp" ? () => inputSchemaOf(schema, connector.type === "smtp", call) : null,
    resultSchema: settings.resultSchema ?? null,
    readOnly: settings.readOnly ?? defaults.readOnly,
    idempotent: settings.idempotent ?? defaults.idempotent,
    expireAfterMs: settings.expireAfter ?? null,
    retry: {
      attempts: retry?.attempts ?? defaults.retry.attempts,
      firstDelayMs: retry?.firstDelay ?? defaults.retry.firstDelayMs,
    },
    reportWithinMs: settings.reportWithin ?? defaults.reportWithinMs,
    verify: verify && connector?.type === "http" ? toVerify(verify, connector) : null,
    answerConditions: { refusedWhen, retryWhen },
    cost: settings.cost ?? null,
    poll: settings.poll ?? defaults.poll,
    example,
  };
}

function toVerify({ call, expect, within }: NonNullable<Settings["verify"]>, connector: HttpConnector): Verify {
  return {
    withinMs: within,
    expect: expect ?? null,
    render: (payload, result) =>
      renderLookup(connector, call, { payload, result: readsResult(call) ? result() : null }),
  };
}
