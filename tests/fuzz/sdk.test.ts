import { Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readEvent, toolCallOf, toolResultOf } from "@/sdk/src/cli/hook/event";
import { AgentReader } from "@/sdk/src/cli/run/agents";
import { judge } from "@/sdk/src/cli/run/judge";
import { jsonTexts, mutated, runs, TIMEOUT, unless, withOneReplaced } from "./values";

const values = jsonTexts(["toString", "message", "code"]).value;
const damaged = (samples) =>
  fc.oneof(withOneReplaced(samples, values), mutated(samples.map((sample) => JSON.stringify(sample))));

const CALL = { session_id: "s", cwd: "/shop", tool_name: "Bash", tool_input: { command: 'echo "a, b: {c}"' } };
const EVENTS = [
  { hook_event_name: "PreToolUse", ...CALL, workspace_roots: ["/shop"] },
  { hook_event_name: "PostToolUse", ...CALL, tool_response: { stdout: "a" }, tool_use_id: "t" },
];

const tokens = { input_tokens: 5, output_tokens: 7 };
const OUTPUT = [
  { type: "system", subtype: "init", session_id: "s", model: "m" },
  { type: "assistant", session_id: "s", message: { id: "1", model: "m", usage: tokens } },
  {
    type: "result",
    subtype: "success",
    is_error: true,
    session_id: "s",
    result: "Done",
    errors: ["No"],
    usage: tokens,
    modelUsage: { m: { inputTokens: 5 } },
  },
  { type: "thread.started", thread_id: "t" },
  { type: "item.completed", item: { type: "agent_message", text: "Done" } },
  { type: "turn.completed", usage: tokens },
  { type: "turn.failed", error: { message: "No", code: 1 } },
  { type: "init", session_id: "s", model: "m", timestamp: "now" },
  { type: "result", status: "error", error: { message: "No" }, stats: { ...tokens, models: { m: tokens } } },
  {
    session_id: "s",
    response: "Done",
    error: { message: "No", code: 1 },
    stats: { models: { m: { tokens: { prompt: 5 } } } },
  },
];

describe("whatever the input", TIMEOUT, () => {
  test("a hook's event is refused with a reason, or its payload is the tool's input", async () => {
    const isRefusal = (error) => error.constructor === Error;
    await fc.assert(
      fc.asyncProperty(damaged(EVENTS), async (text) => {
        const event = await readEvent(Readable.from([Buffer.from(text)])).catch(
          (error) => void expect(isRefusal(error)).toBe(true),
        );
        const call = event && unless(isRefusal, () => toolCallOf(event, "claude-code"));
        if (!call) return;
        expect(JSON.parse(call.payload)).toEqual(event.fields.tool_input);
        expect(() => JSON.parse(toolResultOf(event).text)).not.toThrow();
      }),
      runs(1500),
    );
  });

  test("an agent's output gives the same report however it is cut, with whole counts of tokens", () => {
    const lines = fc.array(fc.oneof(damaged(OUTPUT), fc.constantFrom(...OUTPUT.map((line) => JSON.stringify(line)))), {
      maxLength: 5,
    });
    const reportOf = (...chunks) => {
      const reader = new AgentReader(["agent"]);
      for (const chunk of chunks) reader.add(chunk);
      return reader.end();
    };
    fc.assert(
      fc.property(lines, fc.nat(300), (all, cut) => {
        const text = all.join("\n");
        const bytes = Buffer.from(text);
        const report = reportOf(bytes);
        expect(reportOf(bytes.subarray(0, cut), bytes.subarray(cut))).toEqual(report);
        const counts = report?.usage.flatMap(Object.values).filter((value) => typeof value === "number") ?? [];
        expect(counts.filter((count) => !Number.isSafeInteger(count) || count < 0)).toEqual([]);
        expect(
          judge({ exitCode: 1, signal: null, output: text, stderr: text, agentError: report?.error }),
        ).toBeDefined();
      }),
      runs(1500),
    );
  });
});
