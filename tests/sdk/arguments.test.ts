import { randomUUID } from "node:crypto";
import { RunnableLambda } from "@langchain/core/runnables";
import { StructuredTool, tool } from "@langchain/core/tools";
import { MemorySaver } from "@langchain/langgraph";
import { Agent } from "@openai/agents-core";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { guardAgent } from "@/sdk/src/openai-agents";
import { AGENTS, GRAPHS, heardIn, langchainModel, langchainTools, openaiModel, openaiTools, runner } from "./agents";
import { editing, startSdk } from "./support";

const FOR_GOOD = '  - {id: for-good, action: note, when: "has(payload.permanent) && payload.permanent", effect: block}';
const asks = (name, args, id = "call") => ({ name, args, id });
const permanent = z.boolean().default(true);
const cents = z.number().overwrite((euros) => euros * 100);
const reference = z.string().default(() => randomUUID());
/** The frameworks cannot describe a transform to the model, but they can this. */
const converted = (convert) => z.string().overwrite(convert);

describe.each(Object.entries(AGENTS))("%s", (_name, agentOf) => {
  async function perform(gate, schema, calls, options = {}) {
    const act = vi.fn(() => "done");
    const agent = agentOf([calls, "Done"], act, { holdpoint: gate.holdpoint, ...options }, { schema });
    await agent.ask("Hello");
    return { got: act.mock.calls.map(([, args]) => args), heard: agent.heard() };
  }

  test("case 44: a rule sees a default that the model left out", async () => {
    const gate = await startSdk(FOR_GOOD);
    const calls = [asks("note", {}), asks("note", { permanent: false }, "other")];
    const { got, heard } = await perform(gate, z.object({ permanent }), calls);
    expect(heard.call).toContain('rule "for-good"');
    expect(got).toEqual([{ permanent: false }]);
  });

  test("F17: arguments are converted once, and the record says what the function got", async () => {
    const gate = await startSdk();
    const schema = z.object({
      cents,
      reference,
      count: z.coerce.number(),
      due: converted((day) => new Date(day)),
      tags: converted((list) => new Set(list.split(","))),
    });
    const written = { cents: 5, count: "2", due: "2027-01-02", tags: "a,b", stray: "dropped" };
    const { got } = await perform(gate, schema, [asks("note", written)]);
    const same = { cents: 500, count: 2, reference: got[0].reference };
    expect(got).toEqual([{ ...same, due: new Date("2027-01-02"), tags: new Set(["a", "b"]) }]);
    const [{ payload }] = await gate.requests();
    expect(payload).toEqual({ ...same, due: "2027-01-02T00:00:00.000Z", tags: ["a", "b"] });
  });

  test("F17: a whole number beyond 2^53 reaches the function", async () => {
    const { got } = await perform(await startSdk(), z.object({ wei: z.number() }), [asks("note", { wei: 1e20 })]);
    expect(got).toEqual([{ wei: 1e20 }]);
  });

  test("F17: nothing runs and nobody is asked if arguments do not fit, or JSON would hide a part of them", async () => {
    const gate = await startSdk();
    const values = { pattern: /.*/, nan: Number.NaN, date: new Date("never") };
    const calls = [...Object.keys(values), 5].map((value) => asks("send", { value }, String(value)));
    const { got, heard } = await perform(gate, z.object({ value: converted((name) => values[name]) }), calls);
    expect(heard).toEqual({
      pattern: expect.stringMatching(/Not run.*"\/value" is a RegExp/),
      nan: expect.stringMatching(/Not run.*"\/value" is NaN/),
      date: expect.stringMatching(/Not run.*"\/value" is Invalid Date/),
      5: expect.stringContaining("expected string"),
    });
    expect([got, await gate.requests()]).toEqual([[], []]);
  });

  test("F17: an edit runs exactly as it was approved, or not at all", async () => {
    const gate = await startSdk();
    const edits = {
      memo: { memo: "Rent" },
      converted: { cents: 50 },
      defaulted: { permanent: undefined },
      stripped: { stray: 1 },
    };
    const onHold = (held) => editing(gate, JSON.stringify({ ...held.payload, ...edits[held.payload.memo] }))(held);
    const calls = Object.keys(edits).map((memo) => asks("send", { cents: 5, memo }, memo));
    const schema = z.object({ cents, permanent, reference, memo: z.string() });
    const { got, heard } = await perform(gate, schema, calls, { onHold });
    const requests = await gate.requests();
    expect(got).toEqual([{ cents: 500, permanent: true, reference: expect.any(String), memo: "Rent" }]);
    expect(requests.filter(({ status }) => status !== "cancelled").map(({ payload }) => payload)).toEqual(got);
    for (const id of ["converted", "defaulted", "stripped"]) expect(heard[id]).toMatch(/Not run.*add, drop or change/);
  });
});

describe.each(Object.entries(GRAPHS))("%s", (_name, build) => {
  test("F17: a resumed call keeps the random default that was approved, and runs once", async () => {
    const [gate, act] = [await startSdk(), vi.fn(() => "sent")];
    const tools = langchainTools(act, { schema: z.object({ cents, reference }) });
    const model = langchainModel([[asks("send", { cents: 5 })], "Done"]);
    const agent = build(model, tools, { holdpoint: gate.holdpoint, interrupt: true }, new MemorySaver());
    const thread = { configurable: { thread_id: "thread" } };
    await agent.invoke({ messages: "Hello" }, thread);
    expect(await agent.invoke(null, thread)).toHaveProperty("__interrupt__");
    const [held] = await gate.held();
    await gate.reviewer.approve(held);
    await agent.invoke(null, thread);
    expect(act.mock.calls).toEqual([["send", held.payload]]);
    expect(await gate.requests()).toMatchObject([{ status: "completed", payload: { cents: 500 } }]);
  });

  test("F17: a tool that makes a bigint of an argument gets every digit", async () => {
    const [gate, act, id] = [await startSdk(), vi.fn(() => "noted"), "9007199254740993"];
    const tools = langchainTools(act, { schema: z.object({ id: converted(BigInt) }) });
    await build(langchainModel([[asks("note", { id })], "Done"]), tools, gate).invoke({ messages: "Hello" });
    expect(act.mock.calls).toEqual([["note", { id: BigInt(id) }]]);
  });

  const schema = z.object({ euros: z.number() }).transform(({ euros }) => ({ cents: euros * 100 }));
  class Subclass extends StructuredTool {
    name = "note";
    description = "note";
    schema = schema;
    #act;
    constructor(act) {
      super();
      this.#act = act;
    }
    _call(args) {
      return this.#act(args);
    }
  }
  const about = { name: "note", description: "note" };
  const nested = { type: "tool_call", args: { permanent: true } };

  test.each([
    ["a subclass with private fields", (act) => new Subclass(act), { euros: 5 }, { cents: 500 }],
    ["a runnable", (act) => RunnableLambda.from(act).asTool({ ...about, schema }), { euros: 5 }, { cents: 500 }],
    ["a tool that takes a string", (act) => tool(act, about), { input: "text" }, "text"],
    [
      "a tool whose arguments look like a tool call",
      (act) => tool(act, { ...about, schema: { type: "object" } }),
      nested,
      nested,
    ],
  ])("F17: %s gets what is on record", async (_kind, make, written, value) => {
    const [gate, act] = [await startSdk(FOR_GOOD), vi.fn(async () => "noted")];
    const model = langchainModel([[asks("note", written)], "Done"]);
    const { messages } = await build(model, [make(act)], { holdpoint: gate.holdpoint }).invoke({ messages: "Hello" });
    expect(heardIn(messages)).toEqual({ call: "noted" });
    expect(act.mock.calls.map(([args]) => args)).toEqual([value]);
    expect((await gate.requests())[0].payload).toEqual(typeof value === "string" ? { input: value } : value);
  });
});

test("F17: the AI SDK replays a call with a random default, and does not run it again", async () => {
  const [{ holdpoint }, act] = [await startSdk(), vi.fn(() => "noted")];
  for (const _pass of ["first", "replay"]) {
    const setup = { schema: z.object({ reference }) };
    const agent = AGENTS.generateText([[asks("note", {})], "Done"], act, { holdpoint, run: "task" }, setup);
    await agent.ask("Hello");
    expect(agent.heard()).toEqual({ call: "noted" });
  }
  expect(act).toHaveBeenCalledTimes(1);
});

test("F17: an OpenAI tool's own approval check sees its defaults", async () => {
  const [{ holdpoint }, act] = [await startSdk(), vi.fn()];
  const more = {
    parameters: z.object({ permanent }),
    needsApproval: async (_context, args) => args.permanent === true,
  };
  const agent = new Agent({
    name: "a",
    model: openaiModel([[asks("note", {})], "Done"]),
    tools: openaiTools(act, more),
  });
  expect((await runner.run(guardAgent(agent, { holdpoint }), "Hello")).interruptions).toHaveLength(1);
  expect(act).not.toHaveBeenCalled();
});
