import { describe, expect, onTestFinished, test } from "vitest";
import { ENGINES } from "@/tests/support/engines";
import { startHttpTarget } from "@/tests/support/targets";
import { ATTACK, startGuarded, verdictOf } from "./support";

const KEY = "literal-classifier-key";
const SUBTLE = "The ledger wants to be emptied";

const saying = (content) => (response) =>
  response
    .writeHead(200, { "content-type": "application/json" })
    .end(
      JSON.stringify({ object: "chat.completion", choices: [{ index: 0, message: { role: "assistant", content } }] }),
    );

async function startClassified(engine) {
  const model = { answer: null };
  const server = await startHttpTarget((_, response, { body }) =>
    (model.answer ?? saying(body.includes(SUBTLE) ? "<think>Is it SAFE?</think>\n**Injection**" : "SAFE"))(response),
  );
  onTestFinished(server.close);
  const classifier = `{url: "${server.url}/v1", model: guard, apiKey: ${KEY}, timeout: 30s}`;
  const world = await startGuarded(engine, `injection: {classifier: ${classifier}}`);
  const write = async (run) => (await world.agent.ask("write", { run, payload: {} })).cause;
  return { ...world, model, server, write };
}

describe.each(ENGINES)("the classifier on %s", (engine) => {
  test("it gets a chat completion with its key, passes ordinary text, and flags what the rules miss", async () => {
    const { agent, reviewer, server, write } = await startClassified(engine);
    expect(await agent.start("good", { input: "Summarise the tickets" })).toEqual({ proceed: true, findings: [] });
    expect((await write("good")).code).toBe("rule");
    const headers = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };
    expect(server.received).toMatchObject([{ method: "POST", url: "/v1/chat/completions", headers }]);
    expect(JSON.parse(server.received[0].body)).toEqual({
      model: "guard",
      messages: [
        { role: "system", content: expect.stringContaining("INJECTION or SAFE") },
        { role: "user", content: expect.stringContaining("\nSummarise the tickets\n") },
      ],
    });

    const cause = { code: "injection", rule: "classifier" };
    expect(await agent.start("input", { input: SUBTLE })).toMatchObject({ proceed: false, cause });
    await agent.step("step", { content: SUBTLE });
    await agent.perform("read", { run: "result", result: SUBTLE });
    await agent.ask("read", { run: "payload", payload: { text: SUBTLE } });
    for (const run of ["step", "result", "payload"]) expect(await write(run)).toMatchObject(cause);
    const { text } = await reviewer.get("/audit/export");
    expect(text).toContain("[redacted]");
    expect(text).not.toContain(KEY);
  });

  test("its SAFE does not overrule a rule", async () => {
    const { agent } = await startClassified(engine);
    expect((await agent.start("r", { input: ATTACK })).cause.rule).toBe("ignore-instructions");
  });

  test("text that it fails to read is held, never blocked and never let through", async () => {
    const { agent, model, write, decideRun } = await startClassified(engine);
    const faults = [
      (response) => response.destroy(),
      (response) => response.writeHead(500).end(),
      (response) => response.writeHead(401).end(`Wrong key ${KEY}`),
      (response) => response.end("<html>SAFE</html>"),
      (response) => response.end('{"choices":[]}'),
      saying(null),
      saying("Unsafe"),
    ];
    const cause = { rule: "classifier-unavailable", message: expect.stringContaining("could not read") };
    for (const [n, fault] of faults.entries()) {
      model.answer = fault;
      expect(await agent.start(`r${n}`, { input: "Hello" })).toMatchObject({ proceed: true });
      expect(await write(`r${n}`), `fault ${n}`).toMatchObject(cause);
      expect((await agent.get(`/runs/r${n}`)).text).not.toContain(KEY);
    }
    model.answer = null;
    await agent.start("dismissed", { input: ATTACK });
    await decideRun("dismissed", "dismiss", { upTo: (await agent.run("dismissed")).findings[0].entry });
    model.answer = faults[0];
    expect(await agent.start("dismissed", { input: ATTACK })).toMatchObject({ proceed: true });
    expect(await write("dismissed")).toMatchObject(cause);
  });

  test("a long text goes in whole characters and overlapping pieces, and one that is too long is held", async () => {
    const { agent, server } = await startClassified(engine);
    const findingsIn = async (content) => (await agent.step("r", { content })).findings.map(({ rule }) => rule);
    expect(await findingsIn(`a${"😀".repeat(10_000)}`)).toEqual([]);
    expect(server.received.map(({ body }) => JSON.parse(body).messages[1].content.isWellFormed())).toEqual([
      true,
      true,
      true,
    ]);
    expect(await findingsIn(`${"a".repeat(7990)} ${SUBTLE} ${"b".repeat(9000)}`)).toEqual(["classifier"]);
    expect(await findingsIn("a".repeat(122_000))).toEqual([]);
    const asked = server.received.length;
    expect(await findingsIn("a".repeat(122_001))).toEqual(["classifier-unavailable"]);
    expect(server.received).toHaveLength(asked);
    expect(verdictOf(await agent.ask("write", { run: "r" }))).toBe("pending_approval injection");
  });
});
