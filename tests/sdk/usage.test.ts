import { Agent } from "@openai/agents-core";
import { tool as aiTool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test, vi } from "vitest";
import { withHoldpoint } from "@/sdk/src/ai";
import { guardAgent } from "@/sdk/src/openai-agents";
import {
  AGENTS,
  aiModel,
  call,
  GRAPHS,
  langchainModel,
  langchainTools,
  openaiModel,
  openaiTools,
  runner,
  schema,
} from "./agents";
import { startSdk } from "./support";

const ONE_CALL = { modelCalls: 1, inputTokens: 30, outputTokens: 10 };
const price = "{input: 3, cachedInput: 0.3, cacheWrite: 6, output: 15}";

describe.each(Object.entries(AGENTS))("%s", (_name, agentOf) => {
  test("case 47: tokens that are written to a cache count once, at their own price", async () => {
    const gate = await startSdk(`models: {unknown: ${price}, mock-model-id: ${price}}`);
    const tokens = { input: 100_000, read: 0, written: 99_000, output: 0 };
    await agentOf(["Done"], vi.fn(), { holdpoint: gate.holdpoint }, { tokens }).ask("Hello");
    expect(await gate.runs()).toMatchObject([{ usage: { inputTokens: 100_000, modelCost: 0.597 } }]);
  });

  test("case 48: a task that is aborted while a call is held ends, and its model call is counted", async () => {
    const [gate, act, abort] = [await startSdk(), vi.fn(), new AbortController()];
    const agent = agentOf([[call("send", 1)], "Done"], act, { holdpoint: gate.holdpoint });
    const asked = agent.ask("Hello", abort.signal).catch(() => {});
    await gate.held();
    abort.abort();
    await asked;
    await expect.poll(gate.requests).toMatchObject([{ status: "cancelled" }]);
    await expect.poll(gate.runs).toMatchObject([{ status: "failed", usage: ONE_CALL }]);
    expect(act).not.toHaveBeenCalled();
  });
});

describe("the AI SDK", () => {
  test("case 48: a time-out ends a stream whose reader has left", async () => {
    const gate = await startSdk();
    const abort = new AbortController();
    const tools = { send: aiTool({ inputSchema: schema, execute: vi.fn() }) };
    const settings = { model: aiModel([[call("send", 1)]]), tools, prompt: "Hello", abortSignal: abort.signal };
    for await (const { type } of withHoldpoint(gate).streamText(settings).fullStream) if (type === "tool-call") break;
    await gate.held();
    abort.abort(new DOMException("Too slow", "TimeoutError"));
    await expect.poll(gate.runs).toMatchObject([{ status: "failed", usage: ONE_CALL }]);
  });

  test("case 48: a model's stream that breaks ends the run", async () => {
    const gate = await startSdk();
    const stream = new ReadableStream({ pull: (controller) => controller.error(new Error("Connection reset")) });
    const model = new MockLanguageModelV3({ doStream: async () => ({ stream }) });
    await withHoldpoint(gate)
      .streamText({ model, prompt: "Hello", onError: () => {} })
      .consumeStream();
    await expect.poll(gate.runs).toMatchObject([{ status: "failed" }]);
  });

  test("a model that prepareStep names is resolved and counted", async () => {
    const gate = await startSdk();
    vi.stubGlobal("AI_SDK_DEFAULT_PROVIDER", { languageModel: () => aiModel(["From the named model"]) });
    const settings = { model: aiModel([]), prompt: "Hello", prepareStep: () => ({ model: "named" }) };
    expect((await withHoldpoint(gate).generateText(settings)).text).toBe("From the named model");
    expect(await gate.runs()).toMatchObject([{ status: "succeeded", usage: ONE_CALL }]);
  });
});

test("a graph's run ends when its reader leaves the stream", async () => {
  const gate = await startSdk();
  const model = langchainModel([[call("lookup", 1)], [call("lookup", 2)], "Done"]);
  const graph = GRAPHS.LangGraph(
    model,
    langchainTools(() => "found"),
    { holdpoint: gate.holdpoint },
  );
  for await (const _update of await graph.stream({ messages: "Hello" })) break;
  await expect.poll(gate.runs).toMatchObject([{ status: expect.not.stringMatching("running") }]);
});

const ENDLESS = [1, 2, 3, 4].map((n) => [call("lookup", n)]);
const AT_STEP_LIMIT = {
  maxTurns(options) {
    const agent = new Agent({ name: "a", model: openaiModel(ENDLESS), tools: openaiTools(() => "found") });
    return runner.run(guardAgent(agent, options), "Hello", { maxTurns: 1 });
  },
  recursionLimit(options) {
    const tools = langchainTools(() => "found");
    return GRAPHS.LangChain(langchainModel(ENDLESS), tools, options).invoke(
      { messages: "Hello" },
      { recursionLimit: 3 },
    );
  },
};

test.each(Object.entries(AT_STEP_LIMIT))(
  "case 48: at %s the tokens are counted, and the program can end the run by its name",
  async (_limit, ask) => {
    const { holdpoint, runs } = await startSdk();
    const run = holdpoint.run();
    await ask({ holdpoint, run: run.name }).catch((error) => run.finish({ error: String(error) }));
    expect(await runs()).toMatchObject([{ status: "failed", usage: ONE_CALL }]);
  },
);

describe("the OpenAI Agents SDK", () => {
  test("case 48: a model call is counted when the library's own approval interrupts the run", async () => {
    const gate = await startSdk();
    const tools = openaiTools(vi.fn(), { needsApproval: true });
    await runner.run(guardAgent(new Agent({ name: "a", model: openaiModel([[call("note", 1)]]), tools }), gate), "Hi");
    await expect.poll(gate.runs).toMatchObject([{ usage: ONE_CALL }]);
  });

  test("case 47: a guarded agent that runs as a tool is counted once", async () => {
    const gate = await startSdk();
    const inner = guardAgent(new Agent({ name: "inner", model: openaiModel(["Found"]) }), gate);
    const tools = [inner.asTool({ toolName: "lookup", toolDescription: "lookup" })];
    const model = openaiModel([[{ name: "lookup", args: { input: "Find it" }, id: "call" }], "Done"]);
    await runner.run(guardAgent(new Agent({ name: "outer", model, tools }), gate), "Hello");
    const runs = await gate.runs();
    expect(runs.map(({ status, usage }) => [status, usage.inputTokens]).sort()).toEqual([
      ["succeeded", 30],
      ["succeeded", 60],
    ]);
  });
});
