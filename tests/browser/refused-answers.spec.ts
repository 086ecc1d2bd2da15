import { startHttpTarget } from "@/tests/support/targets";
import { alterDatabase, expect, expectFit, test, visit } from "./support";

test("case 53, F35: Needs attention explains a refusal inside a 200, and names a record that is set aside", async ({
  server,
  reviewer,
}) => {
  let answer = '{"ok":false,"error":"not_in_channel"}';
  const target = await startHttpTarget((_request, response) => response.end(answer));
  await server.applyPolicy(`
connectors:
  slack: {type: http, baseUrl: "${target.url}"}
actions:
  chat.post: {connector: slack, call: POST /chat.postMessage}
  chat.delete: {connector: slack, call: POST /chat.delete, refusedWhen: "has(body.error)"}
  chat.pin: {connector: slack, call: POST /pins.add}
rules:
  - {id: chat, action: [chat.post, chat.delete], effect: allow}
`);
  await visit(reviewer, "/attention");
  const agent = await server.addAgent("support");
  const send = (action, wait) => agent.submit({ action, payload: { channel: "C0123", text: "Deployed" } }, wait);
  const [posted, , damaged] = [await send("chat.post", 20), await send("chat.delete", 20), await send("chat.pin", 0)];
  await server.cli("pause");
  await (await server.addUser("lead@example.com", "reviewer")).approve(damaged);
  alterDatabase(server, `update contents set text = '{' where name = 'call' and text like '%pins.add%'`);
  await server.cli("resume");

  await visit(reviewer, `/attention?open=${posted.id}`);
  await expect(reviewer.getByText(`It could not start the request ${damaged.id}.`)).toBeVisible();
  await expect(reviewer.getByRole("heading", { level: 2 })).toHaveText([
    "slack: the answer reports an error",
    "slack: the target refused the call",
  ]);
  await expect(reviewer.getByRole("main")).toContainText('slack answered 200, but reported an error: "not_in_channel"');
  await expect(reviewer.getByRole("main")).toContainText("it may have done a part or nothing");
  await expectFit(reviewer, "Needs attention");

  answer = '{"ok":true}';
  await reviewer.getByRole("button", { name: "Retry", exact: true }).click();
  await expect.poll(async () => (await agent.read(posted.id)).status).toBe("completed");
  await target.close();
});
