import { expect, test } from "vitest";
import { LARGE_TEXT } from "@/lib/records/apart";
import { readingApart } from "@/lib/records/requests/large-answers";
import work from "@/lib/server/thread";
import { mockUpstream, startMcpGate } from "./support";

const SECRET = "the-secret-of-the-shop";
const LARGE = "x".repeat(LARGE_TEXT);

/** `before` runs when a chore is handed to the thread, whose own entry then does it. */
async function startShop(before = async (_) => {}) {
  const env = { HOLDPOINT_SECRET_SHOP: SECRET };
  const { gate } = await startMcpGate({ connectors: { shop: mockUpstream().connector } }, { env });
  const config = await gate.config.current();
  const done = [];
  const choreApart = async (_gate, _config, { name }, input) => {
    await before(gate);
    done.push(name);
    return (await work({ name, input, policyText: config.policyText, secrets: [] })).value;
  };
  const readToolApart = readingApart({ ...gate, choreApart }, config).readToolApart;
  async function say(words) {
    const call = { type: "mcp", tool: "say", arguments: JSON.stringify({ words: `${SECRET} ${words}` }) };
    const options = { requestId: "1", readOnly: false, readToolApart };
    const { kind, result } = await gate.transports.send(config.policy.connectors.get("shop"), call, options);
    expect([kind, JSON.parse(result).content[0].text]).toEqual(["success", `[redacted] ${words}`]);
  }
  return { say, done };
}

test("a large answer is read on the other thread, a small one is not, and both lose the secret", async () => {
  const { say, done } = await startShop();
  await say("small");
  expect(done).toEqual([]);
  await say(LARGE);
  expect(done).toEqual(["readToolAnswer"]);
});

test("a large answer is kept if the thread fails", async () => {
  const { say, done } = await startShop(() => Promise.reject(new Error("out of memory")));
  await say(LARGE);
  expect(done).toEqual([]);
});

test("an answer that has come is kept if the call's time ends while it waits for the thread", async () => {
  const { say, done } = await startShop((gate) => gate.transports.close());
  await say(LARGE);
  expect(done).toEqual(["readToolAnswer"]);
});
