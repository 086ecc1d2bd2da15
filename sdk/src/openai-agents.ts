import {
  Agent,
  type AgentInputItem,
  type FunctionTool,
  type GuardrailFunctionOutput,
  type Handoff,
  invokeFunctionTool,
  type RunContext,
  type Tool,
  type Usage,
} from "@openai/agents-core";
// A tool keeps its schema to itself. These functions, which the library's own runners use, are the only way to apply it.
import * as runnerSupport from "@openai/agents-core/utils/internal";
import {
  type Adapter,
  type AdapterOptions,
  AgentRun,
  adapterOf,
  cannotGate,
  fingerprint,
  RunStopped,
  type Said,
  wordsFor,
} from "./adapters/agent-run";
import { ToolArguments } from "./adapters/tool-arguments";
import { requireMethods } from "./adapters/versions";
import { cacheWithin, count } from "./cli/run/usage";
import { messageOf } from "./execute";
import { asText, withoutBigInts } from "./json";

export interface AgentOptions extends AdapterOptions {
  /** The model's name in the policy, for an agent whose `model` is not a string. */
  model?: string;
}

// biome-ignore lint/suspicious/noExplicitAny: the library's own way to say "any agent"
type AnyAgent = Agent<any, any>;

/** What the library gives the model in place of a tool's exception. */
const TOOL_FAILED = "An error occurred while running the tool.";
const OUTPUT_VALIDATOR = "openai.agents.functionToolOutputValidator";

function saidIn(item: AgentInputItem): Said[] {
  if ("output" in item) return [{ role: "tool", text: asText(item.output) }];
  if (!("role" in item) || item.role !== "user") return [];
  const parts = typeof item.content === "string" ? [{ text: item.content }] : item.content;
  return parts.flatMap((part) => ("text" in part ? { role: "user", text: part.text } : []));
}

/** The task whose turn it is, by the totals that it adds to. An agent that runs as a tool shares its caller's. */
const spenders = new WeakMap<Usage, Task>();

/** One call of `run`, across its handoffs. */
class Task {
  readonly run: AgentRun;
  #model: string | undefined;
  /** The reports of the model calls so far. It rejects if the gate has stopped the run. */
  counted: Promise<unknown> = Promise.resolve();
  #failed: Promise<unknown> | undefined;

  constructor(
    adapter: Adapter,
    readonly inputHash?: string,
  ) {
    this.run = new AgentRun(adapter);
  }

  /** The library has no hook after a model call, and may end the run before any other. So this watches its totals. */
  countModelCalls({ usage: totals }: RunContext, model: string | undefined): void {
    if (!spenders.has(totals)) {
      const add = totals.add.bind(totals);
      const value = (usage: Usage): void => {
        add(usage);
        (spenders.get(totals) as Task).#count(usage);
      };
      Object.defineProperty(totals, "add", { value });
    }
    spenders.set(totals, this);
    this.#model = model;
  }

  #count({ inputTokens, inputTokensDetails = [], outputTokens }: Usage): void {
    const sum = (name: string): number => inputTokensDetails.reduce((total, part) => total + count(part[name]), 0);
    const usage = cacheWithin(this.#model, inputTokens, sum("cached_tokens"), sum("cache_write_tokens"), outputTokens);
    this.counted = Promise.all([this.counted, this.run.countModel(usage)]);
    // Whatever comes next awaits it.
    this.counted.catch(() => {});
  }

  /** Parallel calls share an abort, which is recorded once. */
  async abort(reason: unknown): Promise<void> {
    this.#failed ??= this.run.fail(reason).catch(() => {});
    await this.#failed;
  }
}

async function tripwire(task: Task, check: () => Promise<void>): Promise<GuardrailFunctionOutput> {
  try {
    await check().catch((error) => task.run.fail(error));
    return { tripwireTriggered: false, outputInfo: null };
  } catch (error) {
    if (error instanceof RunStopped) return { tripwireTriggered: true, outputInfo: error };
    throw error;
  }
}

/** A tool that was not made by `tool()` has no schema, and reads the JSON itself. */
function applySchema(tool: FunctionTool, input: string): unknown {
  const result = runnerSupport.prepareFunctionToolInput(tool, input)?.result;
  if (result && !result.success) throw result.error;
  return result ? result.value : JSON.parse(input);
}

/** Makes the tool's next invocation with these details use the value, without a second pass through the schema. */
function setParsedValue(tool: FunctionTool, input: string, details: object, value: unknown): void {
  const prepared = runnerSupport.prepareFunctionToolInput(tool, input);
  if (prepared) runnerSupport.setFunctionToolPreparedInput(details, { ...prepared, result: { success: true, value } });
}

function withNotice(output: unknown, notice: string): unknown {
  const parts = [output].flat() as ({ type?: unknown } | null | undefined)[];
  const isContent = parts.length > 0 && parts.every((part) => ["text", "image", "file"].includes(String(part?.type)));
  return isContent ? [{ type: "text", text: notice }, ...parts] : `${notice}\nResult: ${asText(output)}`;
}

function guardTool(tool: FunctionTool, taskOf: (context: RunContext) => Task): FunctionTool {
  const invoke: FunctionTool["invoke"] = async (runContext, input, details = {}) => {
    const task = taskOf(runContext);
    let args: ToolArguments;
    try {
      await task.counted;
      args = new ToolArguments(JSON.parse(input), applySchema(tool, input), (edit) => applySchema(tool, asText(edit)));
    } catch (error) {
      // A stopped run ends at its next turn.
      return `Not run: ${messageOf(error)}`;
    }
    let own: { value: unknown } | undefined;
    const act = async (parsed: unknown, approved: object): Promise<unknown> => {
      // After a time-out the library gives a message in place of the result, and the tool may still be running.
      let returned = false;
      const watched: FunctionTool["invoke"] = async (...given) => {
        const value = await tool.invoke(...given);
        returned = true;
        return value;
      };
      const call = { tool: { ...tool, invoke: watched }, runContext, input: asText(approved), details };
      setParsedValue(tool, call.input, details, parsed);
      own = { value: await invokeFunctionTool(call) };
      if (!returned || (typeof own.value === "string" && own.value.startsWith(TOOL_FAILED)))
        throw new Error(asText(own.value));
      return own.value;
    };
    const { requests, inputTokens } = runContext.usage;
    const turn = [task.run.name, task.inputHash, requests, inputTokens];
    const asked = { name: tool.name, args, id: details.toolCall?.callId, turn };
    const { signal } = details;
    const outcome = await task.run
      .callTool(asked, act, { signal })
      // No later hook runs after an abort.
      .finally(() => signal?.aborted && task.abort(signal.reason));
    if (outcome.ok) {
      const output = own ? own.value : withoutBigInts(outcome.result);
      return outcome.edit ? withNotice(output, outcome.message) : output;
    }
    if (!("error" in outcome) || outcome.edit) return wordsFor(outcome);
    if (own) return own.value;
    throw outcome.error;
  };
  // The tool's time-out and output schema apply to its own work, inside `act`, and not to a wait or a refusal.
  const guarded = { ...tool, invoke, timeoutMs: undefined, outputSchema: undefined };
  // The library gives the tool's own approval check parsed arguments only if it knows `invoke`.
  if (runnerSupport.hasDynamicFunctionToolApprovalPolicy(tool))
    guarded.needsApproval = async (context, written, callId) => {
      const result = runnerSupport.prepareFunctionToolInput(tool, asText(written))?.result;
      return result?.success !== false && tool.needsApproval(context, result ? result.value : written, callId);
    };
  for (const symbol of Object.getOwnPropertySymbols(guarded))
    if (symbol.description === OUTPUT_VALIDATOR) Reflect.deleteProperty(guarded, symbol);
  return guarded;
}

/**
 * Gives a copy of an agent, and of those it hands off to, behind the gate; each `run` of it is one task. A refused
 * tool call is a message to the model. A refused input or output trips a guardrail, and other stops throw `RunStopped`.
 */
export function guardAgent<Given extends AnyAgent>(agent: Given, options: AgentOptions = {}): Given {
  requireMethods(runnerSupport, "version of @openai/agents-core", [
    "prepareFunctionToolInput",
    "setFunctionToolPreparedInput",
    "hasDynamicFunctionToolApprovalPolicy",
  ]);
  const adapter = adapterOf(options);
  const tasks = new WeakMap<RunContext, Task>();
  const copies = new WeakMap<AnyAgent, AnyAgent>();

  function begin(context: RunContext, inputHash?: string): Task {
    const task = new Task(adapter, inputHash);
    tasks.set(context, task);
    return task;
  }

  function taskOf(context: RunContext): Task {
    const task = tasks.get(context);
    if (task) return task;
    // A new name would start with a fresh budget and forget what the run has read.
    if (adapter.run === undefined)
      throw new Error("To resume a saved state or to be handed off to, give guardAgent the name of the `run`.");
    return begin(context);
  }

  function gated(tool: Tool): Tool {
    if (adapter.ungated?.includes(tool.name)) return tool;
    if (tool.type !== "function") throw cannotGate(tool.name, "it is not a function tool");
    return guardTool(tool, taskOf);
  }

  function guard(original: AnyAgent): AnyAgent {
    const known = copies.get(original);
    if (known) return known;
    // Another copy's schemas could not be applied ahead of the gate.
    if (!(original instanceof Agent))
      throw new TypeError(
        "Holdpoint cannot gate an agent from another copy of @openai/agents-core. Install one version, and load it with `import`.",
      );
    requireMethods(original, "agent", ["getAllTools", "getSystemPrompt", "clone"]);
    const copy: AnyAgent = Object.assign(Object.create(Object.getPrototypeOf(original)), original);
    copies.set(original, copy).set(copy, copy);
    const checkInput = ({
      input,
      context,
    }: {
      input: string | AgentInputItem[];
      context: RunContext;
    }): Promise<GuardrailFunctionOutput> => {
      const task = begin(context, fingerprint(input));
      return tripwire(task, () =>
        task.run.start(typeof input === "string" ? [{ role: "user", text: input }] : input.flatMap(saidIn)),
      );
    };
    const checkOutput = ({
      agentOutput,
      context,
    }: {
      agentOutput: unknown;
      context: RunContext;
    }): Promise<GuardrailFunctionOutput> => {
      const task = taskOf(context);
      return tripwire(task, () => task.counted.then(() => task.run.finish(agentOutput)));
    };
    const overrides: Partial<AnyAgent> = {
      handoffs: original.handoffs.map((next: AnyAgent | Handoff) =>
        "onInvokeHandoff" in next ? next.clone({ agent: guard(next.agent) }) : guard(next),
      ),
      inputGuardrails: [{ name: "Holdpoint", runInParallel: false, execute: checkInput }, ...original.inputGuardrails],
      outputGuardrails: [...original.outputGuardrails, { name: "Holdpoint", execute: checkOutput }],
      clone: (config) => guard(original.clone(config)),
      // These include the tools of MCP servers.
      getAllTools: async (...asked) => (await original.getAllTools(...asked)).map(gated),
      // The runner asks for it just before each model call.
      async getSystemPrompt(context) {
        const task = taskOf(context);
        await task.counted.then(() => task.run.enter(original.name)).catch((error) => task.run.fail(error));
        task.countModelCalls(context, (typeof original.model === "string" && original.model) || adapter.model);
        return original.getSystemPrompt(context);
      },
    };
    return Object.assign(copy, overrides);
  }

  return guard(agent) as Given;
}
