import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { until } from "@/tests/api/support";
import { runProgram, snippetsIn } from "./programs";
import { editing, INJECTION, startSdk } from "./support";

const named = process.env.HOLDPOINT_TEST_PYTHON;
const python = named ?? "python3";
const isThere = spawnSync(python, ["-c", "import langgraph.version"]).status === 0;
if (named && !isThere) throw new Error(`HOLDPOINT_TEST_PYTHON names ${named}, which cannot import LangGraph.`);
if (!isThere) console.warn("The Python example is not tested: name a Python with LangGraph in HOLDPOINT_TEST_PYTHON.");

const call = (name, n, id = `call_${name}_${n}`) => ({ name, args: { n }, id });

const runPython = (gate, args) =>
  runProgram(python, args, { ...gate.agentEnv, PYTHONPATH: "examples/python", PYTHONDONTWRITEBYTECODE: "1" });

/** Python takes seconds to load LangGraph, so one process performs several tasks. */
async function perform(gate, tasks) {
  const text = JSON.stringify(tasks).replace('"BIG"', "9007199254740993");
  return JSON.parse(await runPython(gate, ["tests/sdk/fixtures/agent.py", text]));
}

describe.skipIf(!isThere)("a Python LangGraph agent", () => {
  test("gets all five layers, and an ordinary task passes them", async () => {
    const gate = await startSdk(`
breaker: {repeats: 3}
limits: [{id: budget, count: tokens, max: 190, per: run}]
agents: {support: {outputSchema: {type: object}}}`);
    const forever = (argument) => Array.from({ length: 9 }, (_, turn) => [call("lookup", argument(turn), "call_0")]);
    const performed = perform(gate, [
      { script: [[call("lookup", "BIG")], [call("wipe", 2)], "{}"] },
      { script: ["{}"], text: INJECTION },
      { script: forever(() => 1) },
      { script: forever((turn) => turn) },
      { script: ["No object"] },
      { script: [[call("lookup", 1)], [call("note", 2)], "{}"], result: INJECTION },
      { script: [[call("note", 1)], "{}"], wrap: false },
    ]);
    const [held] = await gate.held();
    expect(held).toMatchObject({ action: "note", cause: { code: "injection" } });
    await gate.reviewer.reject(held);
    expect(await performed).toMatchObject([
      { ran: ["lookup 9007199254740993"], heard: ["lookup 9007199254740993 done", expect.stringContaining("Not run")] },
      { stop: "injection", modelCalls: 0 },
      { stop: "loop", ran: ["lookup 1", "lookup 1"] },
      { stop: "limit", modelCalls: 5 },
      { stop: "invalid_output" },
      { ran: ["lookup 1"] },
      { stop: "ungated", ran: [] },
    ]);
    expect((await gate.runs()).at(-1)).toMatchObject({
      status: "succeeded",
      usage: { steps: 8, modelCalls: 3, tokens: 120 },
    });
  });

  test("case 10: parallel calls outlast a restart and two replays, and each gets its own answer", async () => {
    const gate = await startSdk();
    const performed = perform(gate, [{ script: [[1, 2, 3].map((n) => call("send", n)), "Done"], crashes: 2 }]);
    const [one, two, three] = (await gate.held(3)).sort((a, b) => a.payload.n - b.payload.n);
    await gate.stop();
    await gate.startAgain();
    await until(() => gate.reviewer.approve(three));
    await gate.reviewer.reject(two, "Not two");
    await gate.reviewer.approve(one);
    const [{ ran, heard }] = await performed;
    expect(heard).toEqual(["send 1 done", expect.stringContaining("Not two"), "send 3 done"]);
    expect(ran.sort()).toEqual(["send 1", "send 3"]);
    expect(await gate.requests()).toHaveLength(3);
  });

  test("case 23: the tool gets a reviewer's edit or nothing, and the model hears of it", async () => {
    const gate = await startSdk();
    const performed = perform(gate, [{ script: [[1, 2, 3].map((n) => call("send", n)), "Done"] }]);
    const edits = { 1: '{"n":9007199254740993}', 2: '{"n":"twenty"}', 3: '{"n":3.00000000000000000001}' };
    for (const held of await gate.held(3)) await editing(gate, edits[held.payload.n])(held);
    const [{ ran, heard }] = await performed;
    expect(ran).toEqual(["send 9007199254740993"]);
    expect(heard).toEqual([
      expect.stringMatching(/^It ran\. A reviewer edited.*\nsend 9007199254740993 done$/),
      expect.stringMatching(/^Not run.*does not fit.*reviewer edited.*twenty/s),
      expect.stringMatching(/^Not run.*reviewer edited/s),
    ]);
  });

  test("case 44: the gate judges what Pydantic makes of the arguments, and the function gets just that", async () => {
    const gate = await startSdk('  - {id: for-good, action: note, when: "payload.permanent", effect: block}');
    const order = (name, args) => [{ name, args, id: `call_${name}` }];
    const performed = perform(gate, [
      { script: [order("note", { cents: 5 }), order("lookup", { cents: "many" }), "Done"], orders: true },
      { script: [order("send", { cents: "5", stray: 1 }), "Done"], orders: true, crashes: 2 },
    ]);
    const [held] = await gate.held();
    const { reference } = held.payload;
    const shown = (await gate.reviewer.get(`/requests/${held.id}`)).text.match(/"payload":({.*?})/)[1];
    expect(shown).toBe(
      `{"cents":500,"permanent":true,"memo":"","rate":0.12345678901234567891,"due":"2027-01-02","reference":"${reference}"}`,
    );
    await editing(gate, shown.replace('"memo":""', '"memo":"Rent"'))(held);
    const [blocked, edited] = await performed;
    expect(blocked).toMatchObject({
      ran: [],
      heard: [expect.stringContaining("for-good"), expect.stringContaining("cents")],
    });
    expect(edited.ran).toEqual([
      { cents: "500", permanent: "True", memo: "Rent", rate: "0.12345678901234567891", due: "2027-01-02", reference },
    ]);
    expect(edited.heard).toEqual([expect.stringMatching(/^It ran.*call_send after 2 messages$/s)]);
    expect(await gate.requests()).toHaveLength(2);
  });

  test("cases 47 and 48: cache writes have their price, and an interrupted run ends with its tokens", async () => {
    const gate = await startSdk("models: {unknown: {input: 3, cacheWrite: 6, output: 15}}");
    const task = (input_token_details) => ({
      script: [[call("lookup", 1)], null],
      usage: { input_tokens: 100_000, output_tokens: 0, total_tokens: 100_000, input_token_details },
    });
    await perform(gate, [
      task({ cache_creation: 99_000 }),
      task({ cache_creation: 0, ephemeral_5m_input_tokens: 99_000 }),
    ]);
    const ended = { status: "failed", usage: { inputTokens: 100_000, modelCost: 0.597 } };
    expect(await gate.runs()).toMatchObject([ended, ended]);
  });

  test("has the whole of an unusual input or result checked", async () => {
    const gate = await startSdk();
    const performed = perform(gate, [
      { script: ["Done"], text: INJECTION, as_object: true },
      { script: [[call("lookup", 1)], [call("note", 2)], "Done"], result: `{"a": "${INJECTION}", "a": ""}` },
    ]);
    await gate.reviewer.reject((await gate.held())[0]);
    expect(await performed).toMatchObject([{ stop: "injection", modelCalls: 0 }, { ran: ["lookup 1"] }]);
  });

  test("runs as the manual shows it", async () => {
    const gate = await startSdk();
    const program = `
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
tools = [StructuredTool.from_function(lambda: "Sent.", name="send", description="Send")]
builder = StateGraph(MessagesState).add_edge("__start__", "model").add_edge("model", "tools")
builder.add_node("model", lambda _: {"messages": AIMessage("", tool_calls=[{"name": "send", "args": {}, "id": "1"}])})
${snippetsIn("docs/sdk.md", "python")[0]}
print(result["messages"][-1].text)`;
    const printed = runPython(gate, ["-c", program]);
    await gate.reviewer.approve((await gate.held())[0]);
    expect(await printed).toBe("Sent.");
  });
});
