import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command } from "@langchain/langgraph";
import { describe, expect, test, vi } from "vitest";
import { AGENTS, call, GRAPHS, heardIn, langchainModel, schema } from "./agents";
import { editing, startSdk } from "./support";

describe("the client", () => {
  test("case 23: it runs the edit, says so, also in a replay, and the original is then held with a link", async () => {
    const gate = await startSdk();
    const act = vi.fn(() => "sent");
    const send = gate.holdpoint.guard("send", act);
    const original = { to: "press@example.com", id: 5n };
    const onHold = editing(gate, '{"to":"boss@example.com","id":9007199254740993,"price":10.50}');
    const edit = { to: "boss@example.com", id: 9007199254740993n, price: 10.5 };
    for (const _ of [1, 2]) {
      const message = expect.stringMatching(/reviewer edited.*boss@example.com/);
      expect(await send(original, { key: "k", onHold })).toMatchObject({ ok: true, result: "sent", edit, message });
    }
    expect(act.mock.calls.map(([payload]) => payload)).toEqual([edit]);
    const [first] = await gate.requests();
    expect(await gate.holdpoint.submit("send", original)).toMatchObject({
      status: "pending_approval",
      related: first.id,
    });
  });

  test.each([
    ['{"n":0.12345678901234567891}', {}, "would round its number 0.12345678901234567891"],
    ['{"n":1e400}', { keepOpen: true }, "would round"],
    [
      '{"n":"two"}',
      { refuseEdit: ({ n }) => (typeof n === "number" ? undefined : "n is no number") },
      "n is no number",
    ],
  ])("it runs nothing for the edit %s, and says why", async (payload, options, why) => {
    const gate = await startSdk();
    const act = vi.fn();
    const outcome = await gate.holdpoint.guard("send", act)({ n: 1 }, { onHold: editing(gate, payload), ...options });
    expect(outcome).toMatchObject({ ran: "no", code: "edit_unfit", message: expect.stringContaining(why) });
    expect(act).not.toHaveBeenCalled();
    expect(await gate.requests()).toMatchObject([{ status: "cancelled" }]);
  });
});

describe.each(Object.entries(AGENTS))("%s", (_name, agentOf) => {
  test("case 23: the tool gets the edit or nothing, and the model hears what became of each call", async () => {
    const gate = await startSdk();
    const act = vi.fn(async (name, { n }) => (n === 30 ? Promise.reject(new Error("Disk full")) : `${name} ${n} done`));
    const edits = { 1: '{"n":10}', 2: '{"n":"twenty"}', 3: '{"n":30}', 4: '{"n":9007199254740993}' };
    const onHold = (held) => editing(gate, edits[held.payload.n])(held);
    const agent = agentOf([[1, 2, 3, 4].map((n) => call("send", n)), "Done"], act, {
      holdpoint: gate.holdpoint,
      onHold,
    });
    await agent.ask("Hello");
    expect(act.mock.calls.map(([, { n }]) => n).sort()).toEqual([10, 30]);
    expect(agent.heard()).toEqual({
      call_send_1: expect.stringMatching(/^It ran\. A reviewer edited.*{"n":10}\nResult: send 10 done$/),
      call_send_2: expect.stringMatching(/^(Not run|It failed).*reviewer edited.*"twenty"/s),
      call_send_3: expect.stringMatching(/^It failed.*reviewer edited.*{"n":30}/s),
      call_send_4: expect.stringMatching(/^(Not run|It failed).*reviewer edited.*9007199254740993/s),
    });
  });
});

test.each(Object.entries(GRAPHS))(
  "%s tells the model of an edit to a tool that answers with a command",
  async (_name, build) => {
    const gate = await startSdk();
    const answer = ({ n }, { toolCall }) =>
      new Command({ update: { messages: [new ToolMessage({ content: `sent ${n}`, tool_call_id: toolCall.id })] } });
    const model = langchainModel([[call("send", 1)], "Done"]);
    const options = { holdpoint: gate.holdpoint, onHold: editing(gate, '{"n":2}') };
    await build(model, [tool(answer, { name: "send", description: "send", schema })], options).invoke({
      messages: "Hello",
    });
    expect(heardIn(model.calls.at(-1).messages).call_send_1).toMatch(/reviewer edited.*{"n":2}\nResult: sent 2$/);
  },
);
