import { describe, expect, test } from "vitest";
import { lines, startWatch } from "./support";

const ANTHROPIC = {
  input_tokens: 60,
  cache_read_input_tokens: 900,
  cache_creation_input_tokens: 40,
  output_tokens: 50,
};
const CLAUDE_INIT = { type: "system", subtype: "init", session_id: "s", model: "large" };
const CLAUDE_MESSAGE = { type: "assistant", message: { id: "m1", model: "large", usage: ANTHROPIC }, session_id: "s" };
const claude = (result, more = {}) => ({
  type: "result",
  subtype: "success",
  is_error: false,
  result,
  session_id: "s",
  usage: { input_tokens: 1, output_tokens: 1 },
  modelUsage: { large: { inputTokens: 60, cacheReadInputTokens: 900, cacheCreationInputTokens: 40, outputTokens: 50 } },
  ...more,
});

const CODEX_START = { type: "thread.started", thread_id: "t" };
const codexSays = (text) => ({ type: "item.completed", item: { id: "i", type: "agent_message", text } });
const codexTotal = (input_tokens) => ({
  type: "turn.completed",
  usage: { input_tokens, cached_input_tokens: 900, output_tokens: 50, reasoning_output_tokens: 20 },
});

const GEMINI_INIT = { type: "init", session_id: "g", model: "auto" };
const GEMINI_TOKENS = { input: 100, prompt: 1000, cached: 900, candidates: 30, thoughts: 20, tool: 0, total: 1050 };
const GEMINI_STATS = { total_tokens: 1050, input_tokens: 1000, output_tokens: 30, cached: 900, input: 100 };
const geminiSays = (content, role = "assistant") => ({ type: "message", role, content, delta: true });

/** Each used 1,000 tokens of input, 900 of them cached, and 50 of output. */
const FORMATS: [string, string, (result: string) => string][] = [
  ["Claude's JSON", "large", (result) => JSON.stringify(claude(result))],
  ["Claude's verbose JSON", "large", (result) => JSON.stringify([CLAUDE_INIT, CLAUDE_MESSAGE, claude(result)])],
  ["Claude's stream", "large", (result) => lines(CLAUDE_INIT, CLAUDE_MESSAGE, CLAUDE_MESSAGE, claude(result))],
  [
    "Codex's stream",
    "codex",
    (result) =>
      lines(CODEX_START, codexSays("Looking."), codexTotal(950)) +
      lines({ type: "error", message: "Reconnecting... 1/5" }, codexSays(result), codexTotal(1000)),
  ],
  [
    "Gemini's JSON",
    "pro",
    (response) =>
      `Loaded cached credentials.\n${JSON.stringify({ response, stats: { models: { pro: { tokens: GEMINI_TOKENS } } } }, null, 2)}`,
  ],
  [
    "Gemini's stream",
    "pro",
    (result) =>
      lines(GEMINI_INIT, geminiSays("Report.", "user"), geminiSays("Looking."), { type: "tool_use" }) +
      lines(geminiSays(result.slice(0, 3)), geminiSays(result.slice(3))) +
      lines({ type: "result", status: "success", stats: { ...GEMINI_STATS, models: { pro: GEMINI_STATS } } }),
  ],
];

describe("an agent's output", () => {
  test.each(FORMATS)("case 29: %s gives its result and counts cached tokens once", async (_, model, format) => {
    const { print, last } = await startWatch();
    expect(await print(format("All is well."))).toMatchObject({ stdout: format("All is well."), stderr: "" });
    expect(await last()).toMatchObject({
      outcome: "succeeded",
      output: "All is well.",
      usage: { inputTokens: 1000, cachedInputTokens: 900, outputTokens: 50 },
      transcript: [{ action: model }],
    });
    await print(format(""));
    expect(await last()).toMatchObject({ outcome: "unproven", tokens: 1050 });
  });

  test("structured output keeps its digits, and each model is counted", async () => {
    const { print, last } = await startWatch();
    const modelUsage = { large: { inputTokens: 5, outputTokens: 5 }, small: { inputTokens: 1, outputTokens: 1 } };
    const envelope = JSON.stringify([claude("", { structured_output: { report: "N" }, modelUsage })]);
    await print(envelope.replace('"N"', "9007199254740993"), { job: "strict" });
    const run = await last("strict");
    expect(run).toMatchObject({
      outcome: "succeeded",
      tokens: 12,
      transcript: [{ action: "large" }, { action: "small" }],
    });
    expect(run.text).toContain('"output":{"report":9007199254740993}');
  });

  test("Codex's model is the one on its command line", async () => {
    const { watch, write, last } = await startWatch();
    write("printed", lines(CODEX_START, codexSays("Done."), codexTotal(1000)));
    await watch("cat printed; : exec --json --model mini");
    expect((await last()).transcript).toMatchObject([{ action: "mini" }]);
  });

  test("a session too long to report whole is still read to its end", async () => {
    const { print, last } = await startWatch();
    const toolResult = { type: "user", message: { content: "ü".repeat(500_000) } };
    const session = [CLAUDE_INIT, ...Array(6).fill(toolResult), claude("Done.")];
    for (const output of [lines(...session), lines(session)]) {
      await print(output);
      expect(await last()).toMatchObject({ output: "Done.", tokens: 1050 });
    }
  });

  test.each([
    [
      "rate_limit",
      null,
      lines(claude("Rejected", { is_error: true, api_error_status: 429, modelUsage: {}, usage: {} })),
    ],
    ["agent_error", 1050, lines(claude(undefined, { subtype: "error_max_turns", errors: [] }))],
    ["expired_token", null, lines(CODEX_START, { type: "turn.failed", error: { message: "401 Unauthorized" } })],
    ["overloaded", null, lines(GEMINI_INIT, { type: "result", status: "error", error: { message: "Overloaded" } })],
    [null, 1050, lines(CLAUDE_INIT, CLAUDE_MESSAGE, CLAUDE_MESSAGE)],
  ])("a session that exits 0 without its result has the fault %s and %s tokens", async (fault, tokens, output) => {
    const { print, last } = await startWatch();
    await print(output);
    expect(await last()).toMatchObject({ outcome: fault ? "failed" : "unproven", fault, tokens });
  });

  test("other JSON with like names is reported as it is, with unknown usage", async () => {
    const { print, last } = await startWatch();
    const output = { type: "result", result: "", response: "", usage: { input_tokens: 5 }, stats: { rows: 3 } };
    await print(JSON.stringify(output));
    expect(await last()).toMatchObject({ outcome: "succeeded", output, tokens: null });
  });
});

describe("the usage file", () => {
  const COPY = 'cat counts > "$HOLDPOINT_USAGE_FILE"; echo done';
  const ENTRY = { model: "m", inputTokens: 1000, cachedInputTokens: 900, outputTokens: 50 };
  const HALF = { model: "m", inputTokens: 50, cacheReadTokens: 450, outputTokens: "25" };

  test("case 29: it takes cached tokens within the input or beside it, in the providers' own words too", async () => {
    const { watch, write, last } = await startWatch();
    const openAi = { prompt_tokens: 1000, completion_tokens: 50, prompt_tokens_details: { cached_tokens: 900 } };
    for (const text of [
      `\uFEFF${JSON.stringify(ENTRY, null, 2).replaceAll("\n", "\r\n")}`,
      lines(HALF, HALF),
      JSON.stringify([HALF, HALF]),
      lines({ model: "m", usage: ANTHROPIC }),
      lines({ model: "m", usage: openAi }),
      lines({ model: "m", usage: { ...openAi, cache_read_input_tokens: 900, cache_creation_input_tokens: 40 } }),
    ]) {
      write("counts", text);
      expect((await watch(COPY)).stderr).toBe("");
      expect((await last()).usage).toMatchObject({ inputTokens: 1000, cachedInputTokens: 900, outputTokens: 50 });
    }
  });

  const WRITTEN = { cached_tokens: 0, cache_write_tokens: 99_000 };
  const COST = { inputTokens: 100_000, cachedInputTokens: 0, outputTokens: 0, modelCost: 0.597 };

  test("case 47: cache writes count once and at their own price, in every format", async () => {
    const { watch, print, write, last } = await startWatch("models: {codex: {input: 3, cacheWrite: 6, output: 15}}");
    const [chat, responses] = [
      { prompt_tokens: 100_000, completion_tokens: 0 },
      { input_tokens: 100_000, output_tokens: 0 },
    ];
    for (const usage of [
      { ...chat, prompt_tokens_details: WRITTEN },
      { ...chat, cache_read_input_tokens: 0, cache_creation_input_tokens: 99_000 },
      { ...responses, input_tokens_details: WRITTEN },
      { ...responses, input_token_details: { cache_creation: 99_000 } },
      {
        ...responses,
        input_tokens: 1000,
        cache_creation_input_tokens: 99_000,
        cache_creation: { ephemeral_5m_input_tokens: 99_000 },
      },
      { inputTokens: 100_000, outputTokens: 0, inputTokenDetails: { cacheWriteTokens: 99_000 } },
      { inputTokens: 1000, outputTokens: 0, totalTokens: 100_000, cacheWriteInputTokens: 99_000 },
    ]) {
      write("counts", lines({ model: "codex", usage }));
      await watch(COPY);
      expect((await last()).usage, JSON.stringify(usage)).toMatchObject(COST);
    }
    const total = { type: "turn.completed", usage: { ...responses, cache_write_input_tokens: 99_000 } };
    await print(lines(CODEX_START, codexSays("All is well."), total));
    expect((await last()).usage).toMatchObject(COST);
  });

  test("case 47: reasoning tokens that only the total includes count as output", async () => {
    const { watch, write, last } = await startWatch();
    write("counts", lines({ model: "m", usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 150 } }));
    await watch(COPY);
    expect((await last()).usage).toMatchObject({ inputTokens: 100, outputTokens: 50 });
  });

  test("what is wrong with it is named, and leaves the usage unknown and the run good", async () => {
    const { watch, write, last } = await startWatch();
    for (const [text, says] of [
      ["tokens: 500", "Line 1 is not JSON"],
      [`${lines(ENTRY)}{"inputTokens": 5`, "Line 2 is not JSON"],
      [lines(ENTRY, { total: 5 }), "Line 2: inputTokens is missing"],
      [lines({ ...ENTRY, outputTokens: "1,000" }), 'outputTokens must be a whole number, not "1,000"'],
      [lines({ ...ENTRY, inputTokens: 100 }), "must be a part of inputTokens"],
      [lines({ ...ENTRY, inputTokens: 2e9 }), "The tokens of m are not counted"],
    ]) {
      write("counts", text);
      expect(await watch(COPY)).toMatchObject({ code: 0, stderr: expect.stringContaining(says) });
      expect(await last()).toMatchObject({ outcome: "succeeded", tokens: null });
    }
  });

  test("of a file that stays, only what this run wrote is counted", async () => {
    const { watch, write, read, last } = await startWatch();
    write("counts", lines(ENTRY));
    write("ledger", lines(ENTRY));
    const tokensOf = async (script) => {
      await watch(`${script}; echo done`, { env: { HOLDPOINT_USAGE_FILE: "ledger" } });
      return (await last()).tokens;
    };
    expect([await tokensOf(":"), read("ledger")]).toEqual([null, lines(ENTRY)]);
    expect(await tokensOf("cat counts > ledger")).toBe(1050);
    expect(await tokensOf("cat counts >> ledger")).toBe(1050);
    expect(await tokensOf(`echo '{"inputTokens": 0, "outputTokens": 0}' > ledger`)).toBe(0);
  });

  test("it replaces the counts of an agent's output, which it may have been copied from", async () => {
    const { watch, write, last } = await startWatch();
    write("counts", lines({ inputTokens: 1, outputTokens: 1 }));
    write("printed", lines(claude("Done.")));
    await watch(`${COPY}; cat printed`);
    expect(await last()).toMatchObject({ output: "Done.", tokens: 2 });
  });
});
