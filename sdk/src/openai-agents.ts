import {
  type Agent,
  type AgentInputItem,
  type FunctionTool,
  type GuardrailFunctionOutput,
  type Handoff,
  invokeFunctionTool,
  type RunContext,
  type Tool,
} from "@openai/agents-core";
import {
  type Adapter,
  type AdapterOptions,
  AgentRun,
  adapterOf,
  cannotGate,
  fingerprint,
  RunStopped,
  requireMethods,
  type Said,
  wordsFor,
} from "./adapters/agent-run";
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

function totalsOf({ usage }: RunContext): Record<"requests" | "input" | "cached" | "output", number> {
  const cached = usage.inputTokensDetails.reduce((sum, details) => sum + (details.cached_tokens ?? 0), 0);
  return { requests: usage.requests, input: usage.inputTokens, cached, output: usage.outputTokens };
}

/** One call of `run`, across its handoffs. */
class Task {
  readonly run: AgentRun;
  model: string | undefined;
  #counted: ReturnType<typeof totalsOf>;
  #counting: Promise<void> = Promise.resolve();

  constructor(
    adapter: Adapter,
    readonly context: RunContext,
    readonly inputHash?: string,
  ) {
    this.run = new AgentRun(adapter);
    this.#counted = totalsOf(context);
  }

  /** The library has no hook after a model call that could stop the run, so whatever comes next reports it. */
  countModel(): Promise<void> {
    const [before, now] = [this.#counted, totalsOf(this.context)];
    if (now.requests === before.requests && now.input === before.input) return this.#counting;
    this.#counted = now;
    this.#counting = this.run.countModel({
      model: this.model,
      inputTokens: now.input - before.input,
      cachedInputTokens: now.cached - before.cached,
      outputTokens: now.output - before.output,
    });
    return this.#counting;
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

/** The tool reads its input with `JSON.parse`. */
function refuseEdit(edit: object): string | undefined {
  return withoutBigInts(edit) === edit ? undefined : "the tool would round a very large integer in it";
}

function withNotice(output: unknown, notice: string): unknown {
  const parts = [output].flat() as ({ type?: unknown } | null | undefined)[];
  const isContent = parts.length > 0 && parts.every((part) => ["text", "image", "file"].includes(String(part?.type)));
  return isContent ? [{ type: "text", text: notice }, ...parts] : `${notice}\nResult: ${asText(output)}`;
}

function guardTool(tool: FunctionTool, taskOf: (context: RunContext) => Task): FunctionTool {
  const invoke: FunctionTool["invoke"] = async (runContext, input, details) => {
    const task = taskOf(runContext);
    let args: object;
    try {
      // As the tool will parse it, so that the reviewer sees the numbers that it gets.
      args = JSON.parse(input);
      await task.countModel();
    } catch (error) {
      // A stopped run ends at its next turn.
      return `Not run: ${(error as Error).message}`;
    }
    let own: { value: unknown } | undefined;
    const act = async (approved: object): Promise<unknown> => {
      // After a time-out the library gives a message in place of the result, and the tool may still be running.
      let returned = false;
      const watched: FunctionTool["invoke"] = async (...given) => {
        const value = await tool.invoke(...given);
        returned = true;
        return value;
      };
      const call = { tool: { ...tool, invoke: watched }, runContext, input: asText(approved), details };
      own = { value: await invokeFunctionTool(call) };
      if (!returned || (typeof own.value === "string" && own.value.startsWith(TOOL_FAILED)))
        throw new Error(asText(own.value));
      return own.value;
    };
    const { requests, inputTokens } = runContext.usage;
    const turn = [task.run.name, task.inputHash, requests, inputTokens];
    const asked = { name: tool.name, args, id: details?.toolCall?.callId, turn };
    const outcome = await task.run.callTool(asked, act, { signal: details?.signal, refuseEdit });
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
  for (const symbol of Object.getOwnPropertySymbols(guarded))
    if (symbol.description === OUTPUT_VALIDATOR) Reflect.deleteProperty(guarded, symbol);
  return guarded;
}

/**
 * Gives a copy of an agent, and of those it hands off to, behind the gate; each `run` of it is one task. A refused
 * tool call is a message to the model. A refused input or output trips a guardrail, and other stops throw `RunStopped`.
 */
export function guardAgent<Given extends AnyAgent>(agent: Given, options: AgentOptions = {}): Given {
  const adapter = adapterOf(options);
  const tasks = new WeakMap<RunContext, Task>();
  const copies = new WeakMap<AnyAgent, AnyAgent>();

  function begin(context: RunContext, inputHash?: string): Task {
    const task = new Task(adapter, context, inputHash);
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
      return tripwire(task, () => task.countModel().then(() => task.run.finish(agentOutput)));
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
        await task
          .countModel()
          .then(() => task.run.enter(original.name))
          .catch((error) => task.run.fail(error));
        task.model = (typeof original.model === "string" && original.model) || adapter.model;
        return original.getSystemPrompt(context);
      },
    };
    return Object.assign(copy, overrides);
  }

  return guard(agent) as Given;
}
