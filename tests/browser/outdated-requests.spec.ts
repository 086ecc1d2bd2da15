import type { Page } from "@playwright/test";
import { startHttpTarget, startMailTarget } from "@/tests/support/targets";
import { approveButton, callOn, expectTidy, noteField, openInbox, readIt, rejectButton, rowsOn } from "./desk";
import { test as base, expect, visit } from "./support";

/** `bank` gives the statuses in `bank.answers` in turn, and then 200. */
const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  bank: async ({}, use) => {
    const answers: number[] = [];
    const target = await startHttpTarget((_request, response) => response.writeHead(answers.shift() ?? 200).end("{}"));
    await use({ ...target, answers });
    await target.close();
  },
  policy: ({ bank }, use) =>
    use(`
connectors:
  bank: {type: http, baseUrl: "${bank.url}"}
actions:
  refund: {connector: bank, call: POST /refunds}
  transfer: {connector: bank, call: POST /transfers}
  payment: {connector: bank, call: POST /payments}
rules:
  - {id: refunds, action: refund, effect: allow}
  - {id: two-people, action: payment, effect: hold, approvals: 2}`),
  agent: async ({ server }, use) => use(await server.addAgent("support")),
});

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const refusalOn = (page: Page) => page.getByRole("alert").filter({ hasText: /\w/ });
const statusOf = async (agent, { id }) => (await agent.read(id)).status;

const UPDATES = /\/inbox\/events|\/overview|\/attention\/version/;

/** The page hears of no change, like one in a hidden tab or on a poor connection. */
const cutOffUpdates = (page: Page) => page.route(UPDATES, () => {});

test("F5: a page that still says Failed can neither retry nor deny a refund that may have run since", async ({
  bank,
  agent,
  admin,
  reviewer,
}) => {
  bank.answers.push(401, 500);
  const refund = await agent.submit({ action: "refund", payload: { amount: 50 } }, 20);
  const secondTab = await admin.context().newPage();
  await cutOffUpdates(secondTab);
  for (const page of [admin, reviewer, secondTab]) await visit(page, `/attention?open=${refund.id}`);
  await reviewer.getByLabel("Note").fill("The token is renewed.");
  await button(admin, "Retry").click();
  await expect.poll(() => statusOf(agent, refund)).toBe("outcome_unknown");

  for (const [page, answer] of [
    [reviewer, "Retry"],
    [secondTab, "It did not run"],
  ] as const) {
    await button(page, answer).click();
    await expect(refusalOn(page)).toContainText(/admin@example.com has retried.*may have run.*Nothing was recorded/);
    await expect(page.getByText("Attempt 2", { exact: true })).toBeVisible();
  }
  await expect(reviewer.getByLabel("Note")).toHaveValue("The token is renewed.");
  await expectTidy(reviewer);
  expect(bank.received).toHaveLength(2);

  await button(reviewer, "Retry").click();
  await expect.poll(() => statusOf(agent, refund)).toBe("completed");
  await button(secondTab, "It ran").click();
  await expect(refusalOn(secondTab)).toContainText("is completed");
  await expect(secondTab.getByText("Nothing needs attention")).toBeVisible();
  expect(bank.received).toHaveLength(3);
});

test("F5: /attention stops saying Failed, although it never saw its count change", async ({
  server,
  bank,
  agent,
  reviewer: page,
}) => {
  bank.answers.push(401, 500);
  const refund = await agent.submit({ action: "refund", payload: { amount: 50 } }, 20);
  const colleague = await server.addUser("colleague@example.com", "reviewer");
  let reconnect: () => void;
  const reconnected = new Promise((resolve) => {
    reconnect = resolve;
  });
  await page.route(UPDATES, (route) => reconnected.then(() => route.continue()));
  await visit(page, "/attention");
  await colleague.resolve(refund, "retry");
  await expect.poll(() => statusOf(agent, refund)).toBe("outcome_unknown");
  await expect(page.getByText("Failed", { exact: true })).toBeVisible();
  reconnect();
  await expect(page.getByText("Failed", { exact: true })).toHaveCount(0);
  await expect(page.getByRole("link", { name: "refund support" })).toBeVisible();
});

test("F5, F6: neither a lost answer, a held Enter nor a double click retries twice", async ({
  bank,
  agent,
  reviewer: page,
  browserErrors,
}) => {
  bank.answers.push(...Array(9).fill(500));
  const refund = await agent.submit({ action: "refund", payload: { amount: 50 } }, 20);
  const ended = (attempts: number) =>
    expect.poll(() => agent.read(refund.id)).toMatchObject({ status: "outcome_unknown", attempts });
  await visit(page, refund.url);
  await button(page, "Retry").focus();
  await page.keyboard.down("Enter");
  await expect(page.getByText("Attempt 2", { exact: true })).toBeVisible();
  for (let repeat = 0; repeat < 5; repeat++) {
    await button(page, "Retry").focus();
    await page.keyboard.down("Enter");
    await page.waitForTimeout(100);
  }
  await page.keyboard.up("Enter");
  await ended(2);
  await button(page, "Retry").dblclick({ delay: 150 });
  await ended(3);

  browserErrors.allow(/ERR_FAILED/);
  await cutOffUpdates(page);
  await visit(page, `/attention?open=${refund.id}`);
  await page.route(page.url(), (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, "Retry").click();
  await expect(refusalOn(page)).toContainText("may not have been recorded");
  await ended(4);
  await button(page, "Retry").click();
  await expect(refusalOn(page)).toContainText("Nothing was recorded");
  expect(bank.received).toHaveLength(4);
});

test("F7, F28: the second approver of a retry learns that it may have been paid, and the first that it waits", async ({
  bank,
  agent,
  admin,
  reviewer,
}) => {
  bank.answers.push(500);
  const payment = await agent.submit({ action: "payment", payload: { amount: 900 } });
  await openInbox(reviewer);
  await approveButton(reviewer).click();
  await expect(reviewer.getByText("It waits for others to approve it too")).toBeVisible();
  await visit(admin, payment.url);
  await approveButton(admin).click();
  await expect.poll(() => statusOf(agent, payment)).toBe("outcome_unknown");
  await expect(reviewer.getByText("It waits for others to approve it too")).toHaveCount(0);

  await visit(reviewer, `/attention?open=${payment.id}`);
  await reviewer.getByLabel("Note").fill("The bank has no record of it.");
  await button(reviewer, "Retry").click();
  await expect(reviewer.getByText("to wait for 1 more approval")).toBeVisible();

  await expect.poll(() => statusOf(agent, payment)).toBe("pending_approval");
  await openInbox(admin);
  await expect(rowsOn(admin)).toContainText("May have run");
  await expect(admin.getByRole("article")).toContainText(
    /It may have run already.*Attempt 1.*500.*Retried by reviewer@example.com.*The bank has no record of it/,
  );
  await expectTidy(admin);
  await approveButton(admin).click();
  await expect.poll(() => statusOf(agent, payment)).toBe("completed");
  expect(bank.received).toHaveLength(2);
});

test("F8, F9: an edit or a Reject that comes too late is said not to count, and is kept", async ({
  agent,
  admin,
  reviewer: page,
}) => {
  const edited = await agent.submit({ action: "transfer", payload: { amount: 5077 } });
  await visit(page, edited.url);
  await button(page, "Edit").click();
  await field(page, "amount").fill("5");
  await noteField(page).fill("Far too much.");
  await visit(admin, edited.url);
  await approveButton(admin).click();
  await expect(page.getByText("It ran.", { exact: true }).first()).toBeVisible();
  await expect(callOn(page)).toContainText("5077");
  await expect(page.getByText("Your edit was not sent")).toBeVisible();
  await expect(page.getByText("Your note was not sent: Far too much.")).toBeVisible();
  await page.getByText("Your edit, which was never sent").click();
  await expect(page.getByRole("figure", { name: "Your edit" })).toContainText('"amount": 5');
  await expectTidy(page);
  await button(page, "Discard edit").click();

  const rejected = await agent.submit({ action: "transfer", payload: { amount: 60 } });
  await cutOffUpdates(page);
  await visit(page, rejected.url);
  await noteField(page).fill("Wrong account.");
  await visit(admin, rejected.url);
  await approveButton(admin).click();
  await expect.poll(() => statusOf(agent, rejected)).toBe("completed");
  await rejectButton(page).click();
  await expect(refusalOn(page)).toHaveText(/admin@example.com has already approved.*Nothing was recorded/);
  await expect(page.getByText("Your note was not sent: Wrong account.")).toBeVisible();
  await expectTidy(page);
});

test("F9: an edit and a note whose answer was lost are not called unsent", async ({
  agent,
  reviewer: page,
  browserErrors,
}) => {
  browserErrors.allow(/ERR_FAILED/);
  await visit(page, (await agent.submit({ action: "transfer", payload: { amount: 50 } })).url);
  await button(page, "Edit").click();
  await field(page, "amount").fill("5");
  await noteField(page).fill("Too much.");
  await button(page, "Review edit").click();
  await expect(page.getByText("Your edit is ready")).toBeVisible();
  await page.route(page.url(), (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await approveButton(page).click();
  await expect(page.getByText("Approved by reviewer@example.com")).toBeVisible();
  await expect(page.getByText(/not sent|never sent/)).toHaveCount(0);
});

test("F10: an open edit of the memo keeps the IBAN that a colleague has corrected", async ({
  bank,
  agent,
  admin,
  reviewer,
}) => {
  const payment = await agent.submit({ action: "payment", payload: { iban: "DE00 WRONG", memo: "Invoice" } });
  for (const [page, name, value] of [
    [reviewer, "memo", "Invoice 17"],
    [admin, "iban", "DE89 RIGHT"],
  ] as const) {
    await visit(page, payment.url);
    await button(page, "Edit").click();
    await field(page, name).fill(value);
  }
  async function approveEdit(page: Page) {
    await button(page, "Review edit").click();
    await expect(page.getByText("Your edit is ready")).toBeVisible();
    await readIt(page);
    await approveButton(page).click();
    await expect(page.getByText("You have approved it")).toBeVisible();
  }
  await approveEdit(admin);

  await button(reviewer, "Review edit").click();
  await expect(refusalOn(reviewer)).toContainText(/admin@example.com edited the request.*now has their iban/);
  await expect(field(reviewer, "iban")).toHaveValue("DE89 RIGHT");
  await expectTidy(reviewer);
  await approveEdit(reviewer);
  await visit(admin, payment.url);
  await approveButton(admin).click();
  await expect
    .poll(() => bank.received.map(({ body }) => JSON.parse(body)))
    .toEqual([{ iban: "DE89 RIGHT", memo: "Invoice 17" }]);
});

test("F28, F49: a page offers no Approve out of scope, and no “It did not run” for a mail that someone has", async ({
  server,
  agent,
  reviewer: page,
}) => {
  const mail = await startMailTarget({ refuse: { "gone@example.com": 550 } });
  try {
    await server.applyPolicy(`
connectors: {mail: {type: smtp, url: "${mail.url}", from: agent@example.com}}
actions: {email.send: {connector: mail}}
rules: [{id: mail, action: email.send, effect: allow}]`);
    const payload = { to: ["boss@example.com", "gone@example.com"], subject: "Report", body: "Done." };
    await visit(page, (await agent.submit({ action: "email.send", payload }, 20)).url);
    await expect(page.getByText("Some recipients have it")).toBeVisible();
    await expect(page.getByRole("button", { name: /not run/ })).toHaveCount(0);
  } finally {
    await mail.close();
  }

  await visit(page, (await agent.submit({ action: "deploy", payload: {} })).url);
  await expect(approveButton(page)).toBeEnabled();
  await server.cli("agent", "set", "support", "--scope", "email.*");
  await expect(page.getByText("It is now outside the scope of support")).toBeVisible();
  await expect(approveButton(page)).toBeDisabled();
  await expect(rejectButton(page)).toBeEnabled();
});
