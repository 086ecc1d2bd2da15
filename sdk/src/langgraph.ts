import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { registerConfigureHook, setContextVariable } from "@langchain/core/context";
import type { ToolCall } from "@langchain/core/messages";
import type { ChatGeneration, LLMResult } from "@langchain/core/outputs";
import { mergeConfigs, type Runnable, type RunnableConfig } from "@langchain/core/runnables";
import { isCommand, isGraphBubbleUp } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { type Adapter, AgentRun, adapterOf, cannotGate } from "./adapters/agent-run";
import { messagesIn, outputOf, runOfThread, saidIn, usageOf } from "./adapters/langchain-messages";
import { derive, type GraphTool } from "./adapters/langchain-schema";
import {
  type GraphOptions,
  gateToolCall,
  permitted,
  requireGraphVersions,
  SCOPE,
  Scope,
  type ToolTask,
} from "./adapters/langchain-tools";
import { requireMethods } from "./adapters/versions";

export type { GraphOptions, Held } from "./adapters/langchain-tools";

/** What is used of a compiled graph. Every way to run one goes through these two methods. */
declare class Graph {
  constructor(fields: object);
  nodes: Record<string, { bound: Runnable }>;
  config?: RunnableConfig;
  _streamIterator(input: unknown, config?: RunnableConfig): AsyncGenerator<unknown>;
  _runLoop(params: { config: RunnableConfig; loop: { status: string; output: unknown } }): Promise<void>;
}

const GUARDED = Symbol("guarded");

/** Sees the models and tools that nodes call, however deep. */
class Watcher extends BaseCallbackHandler {
  name = "holdpoint";
  readonly #models = new Map<string, string | undefined>();

  constructor(readonly scope: Scope) {
    // Otherwise LangChain neither waits for a callback nor heeds its errors.
    super({ raiseError: true });
  }

  override copy(): this {
    return this;
  }

  override handleChatModelStart(
    ...[, , id, , , , metadata]: Parameters<NonNullable<BaseCallbackHandler["handleChatModelStart"]>>
  ): void {
    this.#models.set(id, metadata?.ls_model_name as string | undefined);
  }

  override handleLLMEnd({ generations }: LLMResult, id: string): Promise<void> {
    const usage = usageOf((generations[0]?.[0] as ChatGeneration | undefined)?.message, this.#models.get(id));
    this.#models.delete(id);
    return this.scope.run.countModel(usage);
  }

  override handleToolStart(
    ...[tool, , , , , , runName]: Parameters<NonNullable<BaseCallbackHandler["handleToolStart"]>>
  ): void {
    const name = runName ?? String(tool.id.at(-1));
    const names = permitted.getStore();
    if (names === true || names?.includes(name)) return;
    this.scope.bypass = cannotGate(name, "it is not called by a ToolNode that is itself a node of the graph");
    throw this.scope.bypass;
  }
}

/** Through the context, because a call that names `callbacks` of its own drops those of the graph's config. */
async function watched(scope: Scope, work: () => Promise<void>): Promise<void> {
  // The variables are set on the current async context, which until the first `await` is the caller's.
  await Promise.resolve();
  setContextVariable(SCOPE, new Watcher(scope));
  registerConfigureHook({ contextVar: SCOPE });
  return work();
}

function scopeIn(config: RunnableConfig): Scope {
  const scope = Scope.of(config);
  if (!scope) throw new Error("A node of a guarded graph was run outside of that graph.");
  return scope;
}

function runIn(config: RunnableConfig, adapter: Adapter): AgentRun {
  return new AgentRun(adapter, scopeIn(config).run.name);
}

function guardTools(node: ToolNode, options: Adapter<GraphOptions>): ToolNode {
  requireMethods(node, "ToolNode", ["func", "run", "runTool"]);
  type Inner = { run(input: unknown, config: RunnableConfig): unknown; runTool: typeof runTool };
  const runTool = (call: ToolCall, config: RunnableConfig, state: unknown): ReturnType<ToolTask["invoke"]> => {
    const tool = node.tools.find(({ name }) => name === call.name) as GraphTool | undefined;
    // The node answers a made-up name itself, so nobody is asked about it.
    if (!tool) return (node as unknown as Inner).runTool(call, config, state);
    const invoke: ToolTask["invoke"] = (approved, copy) =>
      (derive(node, { tools: [copy] }) as unknown as Inner).runTool(approved, config, state);
    return gateToolCall({ run: runIn(config, options), options, call, tool, state, config, invoke }, { rethrow: true });
  };
  const guarded = derive(node, {
    runTool,
    func: (input: unknown, config: RunnableConfig) => (guarded as unknown as Inner).run(input, config),
  }) as ToolNode;
  return guarded;
}

function guardNode(name: string, node: Runnable, adapter: Adapter<GraphOptions>): Runnable {
  let inner: Runnable = node;
  if (node instanceof ToolNode) inner = guardTools(node, adapter);
  else if ("lg_is_pregel" in node && !(GUARDED in node)) inner = guardGraph(node, adapter);
  return derive(node, {
    async invoke(input: unknown, config: RunnableConfig) {
      // A task keeps its id when it is replayed, and so counts once.
      await runIn(config, adapter).enter(name, config.configurable?.__pregel_task_id);
      const output = await inner.invoke(input, config);
      const { bypass } = scopeIn(config);
      if (bypass) throw bypass;
      return output;
    },
  });
}

function start(run: AgentRun, input: unknown): Promise<void> {
  if (isCommand(input))
    return run.start([], JSON.parse(JSON.stringify({ resume: input.resume, update: input.update })));
  const messages = messagesIn(input);
  if (messages.length === 0) return run.start([], input ?? undefined);
  const others = Array.isArray(input) ? [] : Object.entries(input as object).filter(([key]) => key !== "messages");
  return run.start(saidIn(messages), others.length > 0 ? Object.fromEntries(others) : undefined);
}

/**
 * Gives a copy of a compiled graph whose input, nodes, model calls, tool calls and output all go through the gate,
 * subgraphs included. A refused tool call is a message to the model; a stopped run throws `RunStopped`.
 */
export function guardGraph<Compiled extends { lg_is_pregel: unknown }>(
  graph: Compiled,
  options: GraphOptions = {},
): Compiled {
  if (!graph.lg_is_pregel)
    throw new TypeError("guardGraph takes a compiled graph. For createAgent, use holdpointMiddleware.");
  requireGraphVersions();
  requireMethods(graph, "graph", ["_streamIterator", "_runLoop"]);
  const adapter = adapterOf(options);

  // A subclass, because `withConfig` makes its copies with the constructor.
  class Guarded extends (graph.constructor as unknown as typeof Graph) {
    readonly [GUARDED] = true;

    override async *_streamIterator(input: unknown, config: RunnableConfig = {}): AsyncGenerator<unknown> {
      if (Scope.of(config)) return yield* super._streamIterator(input, config);
      const thread = config.configurable?.thread_id ?? this.config?.configurable?.thread_id;
      const run = new AgentRun(adapter, adapter.run ?? runOfThread(thread));
      const added = { configurable: { [SCOPE]: new Scope(run, this) } };
      try {
        await start(run, input);
        yield* super._streamIterator(input, mergeConfigs(config, added));
      } catch (error) {
        throw isGraphBubbleUp(error as Error) ? error : await run.fail(error);
      }
    }

    override async _runLoop(params: Parameters<Graph["_runLoop"]>[0]): Promise<void> {
      const scope = scopeIn(params.config);
      // The leave of a tool that this graph runs in does not pass on to its nodes.
      await permitted.run(adapter.ungated ?? [], () => watched(scope, () => super._runLoop(params)));
      if (scope.root === this && params.loop.status === "done")
        await scope.run.finish((adapter.output ?? outputOf)(params.loop.output));
    }
  }

  const nodes = Object.entries((graph as unknown as Graph).nodes).map(([name, node]) => [
    name,
    name === "__start__" ? node : derive(node, { bound: guardNode(name, node.bound, adapter) }),
  ]);
  return new Guarded({ ...graph, nodes: Object.fromEntries(nodes) }) as unknown as Compiled;
}
