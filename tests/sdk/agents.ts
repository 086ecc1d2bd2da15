// One scripted agent in each framework. A script is a list of the model's answers: a text, or a list of tool calls.
// Each agent resolves to its final text, and leaves in `heard` what the model was last told by the tools, by call id.
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { tool as langchainTool } from "@langchain/core/tools";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { Agent, tool as openaiTool, Runner, Usage } from "@openai/agents-core";
import { assistantMessage, functionCall, modelResponse, ScriptedModel } from "@openai/agents-core/testing";
import { tool as aiTool, simulateReadableStream, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { createAgent } from "langchain";
import { z } from "zod";
import { withHoldpoint } from "@/sdk/src/ai";
import { holdpointMiddleware } from "@/sdk/src/langchain";
import { guardGraph } from "@/sdk/src/langgraph";
import { guardAgent } from "@/sdk/src/openai-agents";

export const NAMES = ["lookup", "note", "send", "wipe"];
export const schema = z.object({ n: z.number() });
export const call = (name, n, id = `call_${name}_${n}`) => ({ name, args: { n }, id });

/** `input` includes the tokens that were `read` from a cache and `written` to one. */
const TOKENS = { input: 30, read: 5, written: 0, output: 10 };

export function langchainModel(script, { input, read, written, output } = TOKENS) {
  const usage_metadata = {
    input_tokens: input,
    output_tokens: output,
    total_tokens: input + output,
    input_token_details: { cache_read: read, cache_creation: written },
  };
  const model = fakeModel();
  for (const answer of script)
    model.respond(
      new AIMessage({
        usage_metadata,
        ...(typeof answer === "string" ? { content: answer } : { content: "", tool_calls: answer }),
      }),
    );
  return model;
}

export const langchainTools = (act, more = {}) =>
  NAMES.map((name) => langchainTool((args) => act(name, args), { name, description: name, schema, ...more }));

export const heardIn = (messages = []) =>
  Object.fromEntries(messages.filter(({ type }) => type === "tool").map((reply) => [reply.tool_call_id, reply.text]));

export function buildGraph(model, tools, compileOptions = {}) {
  return new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge("__start__", "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile(compileOptions);
}

export const GRAPHS = {
  LangGraph: (model, tools, options, checkpointer) => guardGraph(buildGraph(model, tools, { checkpointer }), options),
  LangChain: (model, tools, options, checkpointer) =>
    createAgent({ model, tools, checkpointer, middleware: [holdpointMiddleware(options)] }),
};

const onLangchain =
  (build) =>
  (script, act, options, setup = {}) => {
    const model = langchainModel(script, setup.tokens);
    const agent = build(model, langchainTools(act, { schema: setup.schema ?? schema }), options);
    return {
      ask: async (text, signal) =>
        (await agent.invoke({ messages: [{ role: "user", content: text }] }, { signal })).messages.at(-1).text,
      modelCalls: () => model.callCount,
      heard: () => heardIn(model.calls.at(-1).messages),
    };
  };

export function aiModel(script, { input, read, written, output } = TOKENS) {
  let turn = 0;
  const usage = {
    inputTokens: { total: input, cacheRead: read, cacheWrite: written },
    outputTokens: { total: output },
  };
  const next = () => {
    const answer = script[turn++];
    if (typeof answer === "string")
      return { content: [{ type: "text", text: answer }], finishReason: { unified: "stop" } };
    const content = answer.map(({ name, args, id }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: JSON.stringify(args),
    }));
    return { content, finishReason: { unified: "tool-calls" } };
  };
  const pieces = (part) =>
    part.type === "text"
      ? [
          { type: "text-start", id: "t" },
          { type: "text-delta", id: "t", delta: part.text },
          { type: "text-end", id: "t" },
        ]
      : part;
  return new MockLanguageModelV3({
    doGenerate: async () => ({ ...next(), usage, warnings: [] }),
    async doStream() {
      const { content, finishReason } = next();
      return {
        stream: simulateReadableStream({
          chunks: [...content.flatMap(pieces), { type: "finish", finishReason, usage }],
        }),
      };
    },
  });
}

const onAi =
  (streams) =>
  (script, act, options, setup = {}) => {
    const model = aiModel(script, setup.tokens);
    const calls = streams ? model.doStreamCalls : model.doGenerateCalls;
    const tools = Object.fromEntries(
      NAMES.map((name) => [name, aiTool({ inputSchema: setup.schema ?? schema, execute: (args) => act(name, args) })]),
    );
    const { generateText, streamText } = withHoldpoint(options);
    return {
      async ask(prompt, abortSignal) {
        const settings = { model, tools, prompt, abortSignal, stopWhen: stepCountIs(20), onError: () => {} };
        if (!streams) return (await generateText(settings)).text;
        let text = "";
        for await (const piece of streamText(settings).textStream) text += piece;
        return text;
      },
      modelCalls: () => calls.length,
      heard() {
        const results = calls.at(-1).prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
        return Object.fromEntries(results.map(({ toolCallId, output }) => [toolCallId, output.value]));
      },
    };
  };

export function openaiModel(script, tokens = TOKENS) {
  const usage = () =>
    new Usage({
      requests: 1,
      inputTokens: tokens.input,
      outputTokens: tokens.output,
      totalTokens: tokens.input + tokens.output,
      inputTokensDetails: { cached_tokens: tokens.read, cache_write_tokens: tokens.written },
    });
  const output = (answer) =>
    typeof answer === "string"
      ? [assistantMessage(answer)]
      : answer.map(({ name, args, id }) => functionCall(name, args, { callId: id }));
  return new ScriptedModel(script.map((answer) => modelResponse({ output: output(answer), usage: usage() })));
}

export const openaiTools = (act, more = {}) =>
  NAMES.map((name) =>
    openaiTool({ name, description: name, parameters: schema, execute: (args) => act(name, args), ...more }),
  );

export const runner = new Runner({ tracingDisabled: true });

// The library listens for unhandled rejections, and vitest reports none while there is a listener beside its own.
for (const listener of process.listeners("unhandledRejection").slice(1)) process.off("unhandledRejection", listener);

const onOpenai =
  (stream) =>
  (script, act, options, setup = {}) => {
    const model = openaiModel(script, setup.tokens);
    const tools = openaiTools(act, { parameters: setup.schema ?? schema });
    const agent = guardAgent(new Agent({ name: "model", model, tools }), options);
    return {
      async ask(text, signal) {
        const result = await runner.run(agent, text, { stream, signal, maxTurns: 20 });
        if (stream) for await (const _event of result);
        await result.completed;
        return result.finalOutput;
      },
      modelCalls: () => model.calls.length,
      heard() {
        const results = model.calls.at(-1).request.input.filter(({ type }) => type === "function_call_result");
        return Object.fromEntries(results.map(({ callId, output }) => [callId, output.text]));
      },
    };
  };

export const AGENTS = {
  LangGraph: onLangchain(GRAPHS.LangGraph),
  LangChain: onLangchain(GRAPHS.LangChain),
  generateText: onAi(false),
  streamText: onAi(true),
  "OpenAI Agents": onOpenai(false),
  "OpenAI Agents, streamed": onOpenai(true),
};
