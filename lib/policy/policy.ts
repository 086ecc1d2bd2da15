import type { CallTemplate } from "@/lib/calls/template";
import type { Exact, ExactObject } from "@/lib/model/json";
import type { Call, Connector, HttpCall, HttpConnector, ToolIdentity } from "@/lib/model/types/call";
import type { Part } from "@/lib/model/types/erasure";
import type { Effect, Need } from "@/lib/model/types/verdict";
import type { Clue } from "./clues";
import type { DeclaredCall } from "./declared-calls";
import type { Notifications } from "./read-channels";
import type { Job } from "./read-jobs";

/** A compiled policy. It holds functions, so a thread compiles its own from the text. */
export interface Policy extends Notifications {
  /** What the YAML says, before any defaults. */
  file: Record<string, unknown>;
  defaultEffect: "hold" | "block";
  /** Infinity for `never`, null when the file does not say; likewise on actions and rules. */
  expireAfterMs: number | null;
  maxPending: number;
  /** How long each part is kept after its request has ended, in milliseconds; Infinity for good. */
  retention: Record<Part, number>;
  connectors: Map<string, Connector>;
  /** The connector of each classifier that the policy names. */
  classifiers: HttpConnector[];
  rules: Rule[];
  /** An IANA name, for `day` and `month`. */
  timezone: string;
  limits: Limit[];
  /** By their exact name. */
  jobs: Map<string, Job>;
  /** Whether some condition or cost reads `now`, so that a verdict can change while the policy does not. */
  usesClock: boolean;
  /** Ignores case. An action that is not declared gets the defaults. */
  action(name: string): ActionSpec;
  /** The names under `actions`, as they are spelled there. */
  declaredActions: string[];
  declaredCalls: DeclaredCall[];
  /** The names under `agents`, likewise. */
  declaredAgents: string[];
  /** The check for the input schema of an upstream's tool. */
  toolSchema(text: string): SchemaCheck;
  /**
   * The rules that name this agent and action: the strongest effect first, and in the file's order within it. Given a
   * request's variables, it may leave out rules whose condition is false.
   */
  rulesFor(agent: string, action: string, variables?: object): Rule[];
  /** Ignores case. The top-level guards, with what `agents` says about this one in their place. */
  guardsFor(agent: string): AgentGuards;
  /** Ignores case. An exact name wins, and then the pattern with the most characters besides `*`. */
  priceOf(model: string): Price | undefined;
}

/** The parts of a policy that connect to something, and so may hold a credential. */
export type Connections = Pick<
  Policy,
  "connectors" | "channels" | "heartbeat" | "classifiers" | "guardsFor" | "declaredCalls"
>;

/** Plain JSON data. */
export interface Limit {
  id: string;
  description: string | null;
  /** Name patterns, in lower case. */
  actions: string[];
  agents: string[];
  count: "requests" | "paidRequests" | "cost" | "tokens" | "modelCalls" | "steps" | "modelCost";
  /** In the whole units of lib/guards/amounts.ts; may be 0. */
  max: number;
  /** A number is a sliding window, in milliseconds. */
  per: number | "day" | "month" | "run";
  /** One count for all its agents, instead of one each. */
  shared: boolean;
}

export interface AgentGuards {
  /** API calls a second. */
  ratePerKey: number;
  /** Infinity for `off`. */
  breaker: { repeats: number; visits: number };
  injection: {
    input: InjectionMode;
    content: InjectionMode;
    /** The ids of the rules that are switched off. */
    ignore: ReadonlySet<string>;
    classifier: Classifier | null;
  };
  /** This agent's own `max`, in units, by the limit's id as `Limit.id` spells it. */
  limitMax: ReadonlyMap<string, number>;
  outputSchema: OutputCheck | null;
}

export type InjectionMode = "block" | "hold" | "off";

/** An OpenAI-compatible endpoint. */
export interface Classifier {
  /** Its `baseUrl` is what comes before `/chat/completions`. */
  connector: HttpConnector;
  model: string;
}

/** Per million tokens. */
export interface Price {
  input: number;
  cachedInput: number;
  cacheWrite: number;
  output: number;
}

/** What confines a key. */
export interface Scope {
  /** Name patterns, as they were given; none means every action. */
  actions: string[];
  condition: Condition | null;
  usesClock: boolean;
  /** Whether the patterns name this action. Ignores case. */
  covers(action: string): boolean;
}

export interface Rule {
  id: string;
  description: string | null;
  /** The condition's source text. */
  when: string | null;
  condition: Condition | null;
  /** Name patterns, in lower case. */
  actions: string[];
  agents: string[];
  effect: Effect;
  expireAfterMs: number | null;
  /** Set on a hold rule that says who decides. */
  need: Need | null;
}

export interface ActionSpec {
  description: string | null;
  connector: Connector | null;
  /** Its `call`, with an HTTP connector. */
  template: CallTemplate | null;
  /** Null when the agent runs the action itself. Throws `Invalid` for a payload that gives no call. */
  render: ((payload: ExactObject, tool?: ToolIdentity) => Call) | null;
  schema: SchemaCheck | null;
  /** The JSON Schema that describes the payload of an HTTP call or a mail to a model, as text. */
  inputSchema: (() => string) | null;
  resultSchema: SchemaCheck | null;
  readOnly: boolean | Condition;
  idempotent: boolean;
  expireAfterMs: number | null;
  retry: { attempts: number; firstDelayMs: number };
  /** How long an agent that claimed the action has to report. */
  reportWithinMs: number;
  verify: Verify | null;
  /** Its own, and where it has none, its connector's. */
  answerConditions: AnswerConditions;
  /** Null unless it is a paid action. */
  cost: Cost | null;
  /** Its read-only calls are exempt from the breaker. */
  poll: boolean;
  /** The result in a dry run, as JSON text. */
  example: string | null;
}

/** What makes an answer a refusal, or a request to try again. */
export interface AnswerConditions {
  refusedWhen?: Condition;
  retryWhen?: Condition;
}

export interface Verify {
  withinMs: number;
  /** Throws `Invalid` when a field of the call is missing. The result is read only if the call names it. */
  render(payload: ExactObject, result: () => Exact): HttpCall;
  expect: Condition | null;
}

export interface Condition {
  source: string;
  readsClock: boolean;
  readsCall: boolean;
  reads(variable: string): boolean;
  /** See `cluesOf`. */
  clues: Clue[] | null;
  /** The answer, or the text of the error that prevented one. Never throws. */
  test(variables: object): boolean | string;
  /** Likewise, where the answer has to be a number. */
  compute(variables: object): number | string;
}

export interface Cost {
  readsClock: boolean;
  /** In millionths, or the reason why there is no such amount. Never throws. */
  unitsFor(variables: object): number | string;
}

/** One sentence for each fault of a run's output. */
export type OutputCheck = (output: Exact) => string[];

/** The faults of a value, with field names that start at `root`; null when it fits. */
export type SchemaCheck = (value: Exact, root: string) => string | null;

/** What an MCP upstream has said about the tool that an action names, or why there is no such tool. Plain data. */
export type ToolFacts = (ToolIdentity & { inputSchema?: string }) | { fault: string };

/** A request as the policy sees it. */
export interface Subject {
  agent: string;
  action: string;
  run: string;
  payload: ExactObject;
  context: ExactObject | null;
  reason: string | null;
  tool?: ToolFacts;
  /** Milliseconds since 1970. */
  now: number;
}
