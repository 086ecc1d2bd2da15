import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { Runnable } from "@langchain/core/runnables";
import { isGraphBubbleUp } from "@langchain/langgraph";
import { type AgentMiddleware, createMiddleware } from "langchain";
import langchain from "langchain/package.json" with { type: "json" };
import { z } from "zod";
import { AgentRun, adapterOf, cannotGate } from "./adapters/agent-run";
import { messagesIn, outputOf, runOfThread, saidIn, usageOf } from "./adapters/langchain-messages";
import type { GraphTool } from "./adapters/langchain-schema";
import {
  type GraphOptions,
  gateToolCall,
  requireGraphVersions,
  Scope,
  type ToolTask,
} from "./adapters/langchain-tools";
import { requireVersion } from "./adapters/versions";

export type { GraphOptions, Held } from "./adapters/langchain-tools";

/** The underscore keeps it out of the agent's input and output. `checked` is the last message that the gate has read. */
const stateSchema = z.object({ _holdpoint: z.object({ run: z.string(), checked: z.string().optional() }).optional() });

function refuseProviderTools(tools: object[], ungated: string[] = []): void {
  for (const tool of tools) {
    if (Runnable.isRunnable(tool)) continue;
    const { name, type } = tool as { name?: string; type?: string };
    const known = name ?? type ?? String(Object.keys(tool)[0]);
    if (!ungated.includes(known)) throw cannotGate(known, "the provider runs it");
  }
}

/**
 * Puts an agent from `createAgent` behind the gate. List it last, so that no other middleware changes a tool call
 * after its approval. Inside a guarded graph it gates only the tools, since that graph does the rest.
 */
export function holdpointMiddleware(options: GraphOptions = {}): AgentMiddleware {
  requireVersion(langchain, "1.6");
  requireGraphVersions();
  const adapter = adapterOf(options);
  const runOf = (state: z.infer<typeof stateSchema>, runtime: ToolTask["config"]): AgentRun =>
    new AgentRun(
      adapter,
      Scope.of(runtime)?.run.name ??
        adapter.run ??
        runOfThread(runtime.configurable?.thread_id) ??
        state._holdpoint?.run,
    );

  return createMiddleware({
    name: "Holdpoint",
    stateSchema,
    async beforeAgent(state, runtime) {
      if (Scope.of(runtime)) return undefined;
      const run = runOf(state, runtime);
      const known = state._holdpoint?.run === run.name ? state._holdpoint.checked : undefined;
      const unread = state.messages.slice(state.messages.findIndex(({ id }) => id !== undefined && id === known) + 1);
      await run.start(saidIn(unread)).catch((error) => run.fail(error));
      return { _holdpoint: { run: run.name, checked: state.messages.at(-1)?.id } };
    },
    // Not `beforeModel` and `afterModel`: each is a node, and would use up the agent's recursion limit.
    async wrapModelCall(request, handler) {
      const ask = (): ReturnType<typeof handler> => {
        refuseProviderTools(request.tools, adapter.ungated);
        return handler(request);
      };
      if (Scope.of(request.runtime)) return ask();
      const run = runOf(request.state, request.runtime);
      try {
        await run.enter("model");
        const response = await ask();
        const answer = AIMessage.isInstance(response) ? response : messagesIn(response).find(AIMessage.isInstance);
        await run.countModel(usageOf(answer, (request.model as { model?: string }).model));
        return response;
      } catch (error) {
        throw isGraphBubbleUp(error as Error) ? error : await run.fail(error);
      }
    },
    async wrapToolCall(request, handler) {
      const { toolCall: call, state, runtime: config } = request;
      // A made-up name may be that of an action with a connector. Not `handler`: what follows might find a tool for it.
      if (!request.tool) {
        const content = `Not run: there is no tool named ${JSON.stringify(call.name)}.`;
        return new ToolMessage({ name: call.name, tool_call_id: call.id ?? "", status: "error", content });
      }
      const invoke: ToolTask["invoke"] = (toolCall, tool) =>
        handler({ ...request, toolCall, tool: tool as typeof request.tool });
      const run = runOf(state, config);
      const task = { run, options: adapter, call, tool: request.tool as GraphTool, state, config, invoke };
      try {
        // An error that passes through a middleware ends the agent, where without one the model would read it.
        return await gateToolCall(task, { rethrow: false });
      } finally {
        // No later hook runs after an abort.
        if (config.signal?.aborted && !Scope.of(config)) await run.fail(config.signal.reason);
      }
    },
    async afterAgent(state, runtime) {
      if (!Scope.of(runtime)) await runOf(state, runtime).finish((adapter.output ?? outputOf)(state));
    },
  });
}
