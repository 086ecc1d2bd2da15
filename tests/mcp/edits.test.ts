import { expect, test } from "vitest";
import { STATUS_TOOL } from "@/lib/calls/tool-names";
import { editing } from "@/tests/sdk/support";
import { mockUpstream, requestOf, startMcpGate } from "./support";

test("case 23: a tool's result begins with the edit that ran, and the original is then held", async () => {
  const world = await startMcpGate({ connectors: { shop: mockUpstream().connector } });
  const client = await world.client();
  const order = { name: "shop__order", arguments: { id: 7 } };
  const { id } = requestOf(await client.callTool(order));
  await editing(world, '{"id":8}')(await world.reviewer.read(id));
  const result = await client.callTool({ name: STATUS_TOOL, arguments: { id } });
  expect(result.isError).toBeFalsy();
  expect(result.content[0].text).toMatch(/It ran\. A reviewer edited.*{"id":8}/);
  expect(result.content.length).toBeGreaterThan(1);
  expect(requestOf(result)).toMatchObject({ id, edited: true });
  world.clock.advance(120_000);
  expect(requestOf(await client.callTool(order))).toMatchObject({ cause: { code: "edited_before" } });
});
