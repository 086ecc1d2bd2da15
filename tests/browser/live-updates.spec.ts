import { approveButton, expectStatuses, holdCommands, openInbox, rowsOn, test } from "./desk";
import { expect } from "./support";

test("F45: allowed calls make an open inbox fetch nothing, and a held or cancelled one still shows", async ({
  reviewer: page,
  agent,
}) => {
  const read = (n) => agent.submit({ action: "ticket.get", payload: { ticketId: n } }, 10);
  // The server's first check has nothing to compare with, so it must fall on the held request.
  await Promise.all([page.waitForResponse("/inbox/events"), openInbox(page)]);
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

test("F45: allowed calls make the page of a request that has ended fetch nothing", async ({
  reviewer: page,
  agent,
}) => {
  const read = (n) => agent.submit({ action: "ticket.get", payload: { ticketId: n } }, 10);
  const { id } = await read(0);
  await Promise.all([page.waitForResponse("/inbox/events"), page.goto(`/requests/${id}`)]);
  await expect(page.getByRole("region", { name: "The call" })).toBeVisible();
  // The server's first check after a page has opened has nothing to compare with.
  await read(1);
  await page.waitForTimeout(1500);

  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  for (let n = 2; n < 7; n++) {
    await read(n);
    await page.waitForTimeout(200);
  }
  expect(fetched).toEqual([]);
});

test("F45: a request that ends while its approval is on the way to the page is shown as ended", async ({
  reviewer: page,
  server,
  agent,
}) => {
  const colleague = await server.addUser("colleague@example.com", "reviewer");
  const [held] = await holdCommands(agent, "one");
  await page.goto(`/requests/${held.id}`);
  await expect(approveButton(page)).toBeVisible();
  await page.waitForTimeout(1500);

  const answerLate = async (route) => {
    const response = await route.fetch();
    await page.waitForTimeout(600);
    await agent.post(`/requests/${held.id}/claim`, { claim: "mine", digest: held.digest });
    await agent.post(`/requests/${held.id}/result`, { claim: "mine", ok: true });
    await page.waitForTimeout(1200);
    await route.fulfill({ response });
  };
  await page.route(/\/inbox\/review\//, answerLate, { times: 1 });
  await colleague.approve(held);
  await expectStatuses(agent, [held], ["completed"]);
  await expect(page.getByText("It ran.").first()).toBeVisible();
});
