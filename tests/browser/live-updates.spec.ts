import { holdCommands, openInbox, rowsOn, test } from "./desk";
import { expect } from "./support";

test("F45: allowed calls make an open inbox fetch nothing, and a held or cancelled one still shows", async ({
  reviewer: page,
  agent,
}) => {
  const read = (n) => agent.submit({ action: "ticket.get", payload: { ticketId: n } }, 10);
  await openInbox(page);
  const [first] = await holdCommands(agent, "one");
  await expect(rowsOn(page)).toHaveCount(1);
  await expect(page.getByRole("region", { name: "The call" })).toBeVisible();
  // The fetches that the held request has caused end within the page's throttle.
  await page.waitForTimeout(1500);

  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  for (let n = 0; n < 10; n++) {
    expect((await read(n)).status).toBe("completed");
    await page.waitForTimeout(200);
  }
  expect(fetched).toEqual([]);

  await holdCommands(agent, "two");
  await expect(rowsOn(page)).toHaveCount(2);
  await agent.post(`/requests/${first.id}/cancel`, {});
  await expect(page.getByRole("link", { name: /^Inbox/ })).toContainText("1");
});
