import { expect, test } from "vitest";
import { beat } from "@/lib/operations/notify/heartbeat";
import { listChannels } from "@/lib/operations/notify/list";
import { CLI } from "@/tests/support/gate";
import { startChannels, startReceiver } from "./support";

test.each([
  ["webhook", '{"ok":false,"description":"chat not found"}'],
  ["ntfy", '{"errors":["no such topic"]}'],
  ["slack", '{"errors":[{"message":"no such hook"}]}'],
])("case 53: a %s channel that refuses inside a 200 is broken, and keeps its message", async (type, body) => {
  const world = await startChannels("sqlite", { types: [type] });
  world[type].answer = { status: 200, body };
  await world.ask();
  await world.pass();
  expect(await world.view(type)).toMatchObject({ state: "broken", waiting: [{ event: "request.held" }] });
  world[type].answer = { status: 200, body: '{"errors":[]}' };
  await world.pass(400_000);
  expect(await world.view(type)).toMatchObject({ state: "ok", waiting: [] });
});

test.each([
  ["OK", "ok"],
  ["OK (not found)", "broken"],
  ["OK (rate limited)", "retrying"],
])("case 53: a heartbeat that is answered with %s is %s", async (body, state) => {
  const monitor = await startReceiver();
  monitor.answer = { status: 200, body };
  const { gate } = await startChannels("sqlite", { policy: `heartbeat: {url: "${monitor.url}/ping"}` });
  await beat(gate);
  expect((await listChannels(gate, CLI)).heartbeat.state).toBe(state);
});
