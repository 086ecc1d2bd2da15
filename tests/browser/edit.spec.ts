import type { Page } from "@playwright/test";
import {
  approveButton,
  callOn,
  catchAction,
  ESCALATION,
  expectStatuses,
  expectTidy,
  holdCommands,
  openInbox,
  policyFor,
  readIt,
  rejectButton,
  rowsOn,
  test,
} from "./desk";
import { expect, PHONE, visit } from "./support";

const WAITS = "pending_approval";

test.use({
  policy: ({ crm, mail }, use) =>
    use(`${policyFor(crm.url, mail.url)}
  - {id: no-outsiders, action: email.send, when: "call.recipients.exists(r, !r.endsWith('@example.com'))", effect: block}
  - {id: two-people, action: deploy, effect: hold, approvals: 2}`),
});

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const changesOn = (page: Page) => page.getByRole("region", { name: "What you changed" });

test("case 16: on a phone, a blocked recipient is refused with its cause, and the corrected mail is what leaves", async ({
  reviewer: page,
  agent,
  mail,
}) => {
  const held = await agent.submit(ESCALATION);
  await page.setViewportSize(PHONE);
  await visit(page, held.url);
  await press(page, "Edit");
  await expect(approveButton(page)).toHaveCount(0);
  await field(page, "to 1").fill("press@example.org");
  await field(page, "body").fill("The customer has waited four days.");
  await expectTidy(page);
  await press(page, "Review edit");

  await expect(page.getByRole("alert").filter({ hasText: "The policy blocks this edit" })).toContainText(
    "no-outsiders",
  );
  await expect(approveButton(page)).toBeDisabled();
  await expectTidy(page);
  await page.keyboard.press("a");
  await press(page, "Keep editing");
  await page.getByRole("link", { name: "History" }).click();
  await expect(page).toHaveURL(/audit/);
  await page.goBack();
  await expect(field(page, "body")).toHaveValue("The customer has waited four days.");
  await press(page, "Add to to");
  await field(page, "to 2").fill("support@example.com");
  await press(page, "Remove to 1");
  await press(page, "Add a field");
  await field(page, "Name of the new field").fill("cc");
  await page.keyboard.press("Enter");
  await field(page, "cc").fill("sales@example.com");
  await press(page, "Review edit");

  await expect(changesOn(page).getByRole("deletion")).toHaveText([/boss@example.com/, /three days/]);
  await expect(changesOn(page).getByRole("insertion")).toHaveText([/support@example.com/, /four days/, /sales@/]);
  await expect(callOn(page)).toContainText("support@example.com, sales@example.com");
  await expectTidy(page);
  expect(mail.messages).toEqual([]);
  await approveButton(page).click();

  await expect(page.getByText("Edited by reviewer@example.com", { exact: true })).toBeVisible();
  await expectStatuses(agent, [held], ["completed"]);
  expect(mail.messages.map(({ recipients }) => recipients)).toEqual([["support@example.com", "sales@example.com"]]);
  await press(page, "Show the agent’s original");
  await expect(page.getByRole("region", { name: "The agent’s original" })).toContainText("boss@example.com");
  await expectTidy(page);

  await visit(page, (await agent.submit(ESCALATION)).url);
  await expect(page.getByText("A person edited this same call before")).toBeVisible();
});

test("digits, order, line ends and invisible characters survive both modes, and no key decides meanwhile", async ({
  reviewer: page,
  agent,
  crm,
}) => {
  const payload = (amount, memo, tag) =>
    `{"9":9007199254740993,"1":10.50,"amount":${amount},"memo":"${memo}","kept":"a\\r\\nb\\r\u200b","tag":"${tag}","urgent":false}`;
  const held = await agent.submit(`{"action":"payment.create","payload":${payload(500, "one\\r\\ntwo", "old")}}`);
  await holdCommands(agent, "next");
  await openInbox(page);
  await press(page, "Edit");
  for (const key of ["a", "r"]) await page.keyboard.press(key);
  await field(page, "memo").press("Control+End");
  await page.keyboard.type(" a\nr");
  await field(page, "amount").fill("450,10");
  await press(page, "Review edit");
  await expect(page.getByText("Not a number: amount.")).toBeVisible();
  await expectTidy(page);
  await field(page, "amount").fill("450.10");

  await rowsOn(page).last().click();
  await expect(callOn(page)).toContainText("echo next");
  await rowsOn(page).first().click();
  await press(page, "JSON");
  const json = field(page, "Payload as JSON");
  await json.getByText('"old"').dblclick();
  await page.keyboard.type("j");
  await readIt(page);
  await page.keyboard.press("Control+End");
  await page.keyboard.type("a");
  await press(page, "Fields");
  await expect(page.getByText("Not valid JSON in line 9")).toBeVisible();
  await expectTidy(page);
  await json.press("Backspace");
  await press(page, "Review edit");
  await expect(callOn(page)).toContainText("450.10");
  await expectTidy(page);
  await expectStatuses(agent, [held], [WAITS]);
  await page.keyboard.press("a");

  await expect(callOn(page)).toContainText("echo next");
  await expect(page.getByText("with your edit")).toBeVisible();
  await expectStatuses(agent, [held], ["completed"]);
  expect(crm.received.map(({ body }) => body)).toEqual([payload("450.10", "one\\r\\ntwo a\\r\\nr", "j")]);
});

test("the next approver sees who edited what, and keeps their own edit when it changes under them", async ({
  reviewer,
  admin,
  agent,
}) => {
  const held = await agent.submit({ action: "deploy", payload: { version: "1.0", region: "eu" } });
  await visit(admin, held.url);
  await press(admin, "Edit");
  await field(admin, "region").fill("us");

  await visit(reviewer, held.url);
  await press(reviewer, "Edit");
  await field(reviewer, "version").fill("1.1");
  await press(reviewer, "Review edit");
  await expect(reviewer.getByText("After you, others must approve it")).toBeVisible();
  await approveButton(reviewer).click();
  await expect(reviewer.getByText("You have approved it")).toBeVisible();

  await expect(admin.getByText("This request has changed since it was shown")).toBeVisible();
  await press(admin, "Review edit");
  await expect(admin.getByText("Your edit is kept")).toBeVisible();
  await expect(field(admin, "region")).toHaveValue("us");
  await press(admin, "Discard edit");
  await expect(admin.getByText("Edited by reviewer@example.com", { exact: true })).toBeVisible();
  await expect(admin.getByRole("region", { name: "Changes to what" })).toContainText(/version.*1\.0.*1\.1/);
  await expectTidy(admin);
  await approveButton(admin).click();
  await expectStatuses(agent, [held], ["approved"]);
  expect((await agent.read(held.id)).payload).toEqual({ version: "1.1", region: "eu" });
});

test("a payload of megabytes can be edited, and Reject works while an edit is open", async ({
  reviewer: page,
  agent,
}) => {
  const rows = Array(700).fill('"'.repeat(1000));
  const large = await agent.submit({ action: "export", payload: { name: "old", rows } });
  await visit(page, large.url);
  await press(page, "Edit");
  await field(page, "Payload as JSON").getByText('"old"').dblclick();
  await page.keyboard.type("new");
  await press(page, "Review edit");
  await expect(changesOn(page).getByRole("insertion")).toHaveText("new");
  await rejectButton(page).click();
  await expectStatuses(agent, [large], ["rejected"]);
});

test("case 3: neither an auditor nor an agent's key previews or approves an edit", async ({
  reviewer: page,
  auditor,
  agent,
  request,
}) => {
  const held = await holdCommands(agent, "one");
  await visit(auditor, held[0].url);
  await expect(auditor.getByText("Only a reviewer or an admin decides")).toBeVisible();
  await expect(auditor.getByRole("button", { name: "Edit" })).toHaveCount(0);

  async function edit() {
    await visit(page, held[0].url);
    await press(page, "Edit");
    await field(page, "command").fill("echo two");
  }
  page.on("dialog", (leaving) => leaving.accept());
  await edit();
  const preview = await catchAction(page, () => press(page, "Review edit"));
  await edit();
  await press(page, "Review edit");
  const approve = await catchAction(page, () => approveButton(page).click());

  for (const replay of [preview, approve]) {
    expect(await (await replay(auditor.request, {}, "auditor")).text()).toContain("forbidden");
    const keyed = await replay(request, { authorization: `Bearer ${agent.key}` });
    expect(await keyed.text()).toContain("unauthenticated");
  }
  await expectStatuses(agent, held, [WAITS]);
  await approve(page.request);
  expect(await agent.read(held[0].id)).toMatchObject({ status: "approved", payload: { command: "echo two" } });
});
