import { execFile } from "node:child_process";
import { promisify } from "node:util";
import {
  approveButton,
  callOn,
  ESCALATION,
  expectStatuses,
  holdCommands,
  noteField,
  openInbox,
  readIt,
  rejectButton,
  rowsOn,
  test,
} from "./desk";
import { expect, expectAccessible, expectNothingCutOff, PHONE, visit } from "./support";

test("a read completes, and a held mail leaves once after Approve and never after Reject", async ({
  reviewer: page,
  agent,
  mail,
}) => {
  expect((await agent.submit({ action: "ticket.get", payload: { ticketId: 4821 } }, 10)).status).toBe("completed");
  const first = await agent.submit(ESCALATION);
  const second = await agent.submit({ ...ESCALATION, payload: { ...ESCALATION.payload, subject: "Once more" } });

  await expect(callOn(page)).toContainText("Escalation: ticket #4821");
  await expect(callOn(page)).not.toContainText(ESCALATION.reason);
  await expect(page.getByRole("region", { name: "The agent’s own claim" })).toContainText(ESCALATION.reason);
  await expect(page.getByRole("region", { name: "Why it was held" })).toContainText(/holds by default.*Expires in/);
  await expect(page.getByRole("region", { name: "just before" })).toContainText(/ticket\.get.*Completed.*4821/);
  await expect(rowsOn(page)).toHaveCount(2);
  await expectAccessible(page);
  expect(mail.messages).toEqual([]);

  await noteField(page).fill("Good call.");
  await approveButton(page).click();
  await expect(callOn(page)).toContainText("Once more");
  await expect(page.getByRole("link", { name: "email.send from support" })).toHaveAttribute(
    "href",
    `/requests/${first.id}`,
  );
  await expect(noteField(page)).toHaveValue("");
  expect(await agent.read(first.id, 10)).toMatchObject({
    status: "completed",
    decisions: [{ by: "reviewer@example.com", note: "Good call." }],
  });

  await noteField(page).fill("The boss knows already.");
  await rejectButton(page).click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  const rejected = await agent.read(second.id);
  expect(rejected.status).toBe("rejected");
  expect(rejected.cause.message).toContain("The boss knows already.");
  await expectAccessible(page);
  expect(mail.messages.map(({ recipients }) => recipients)).toEqual([["boss@example.com"]]);
});

test("the empty inbox walks an admin to a first approval", async ({ admin: page, mail }) => {
  await visit(page, "/");
  await expectAccessible(page);
  await page.getByLabel("Agent name").fill("first");
  await page.keyboard.press("Enter");
  const command = await page.getByRole("figure", { name: "First request" }).locator("pre").innerText();
  await expectAccessible(page);
  const answered = promisify(execFile)("sh", ["-c", command]);

  await expect(callOn(page)).toContainText("boss@example.com");
  await approveButton(page).click();
  expect(JSON.parse((await answered).stdout).status).toBe("completed");
  expect(mail.messages).toHaveLength(1);
  await expect(page.getByText("The key of first, until")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
});

test("the keyboard alone moves, writes a note and decides", async ({ reviewer: page, agent }) => {
  const held = await holdCommands(agent, "one", "two", "three");
  await openInbox(page);
  await page.keyboard.press("j");
  await expect(callOn(page)).toContainText("echo two");
  await page.keyboard.press("n");
  await page.keyboard.type("a rather bad idea");
  await page.keyboard.press("Escape");
  await page.keyboard.press("k");
  await expect(callOn(page)).toContainText("echo one");
  await expect(noteField(page)).toHaveValue("");
  await page.keyboard.press("j");
  await expect(noteField(page)).toHaveValue("a rather bad idea");
  await page.keyboard.press("r");
  await expect(callOn(page)).toContainText("echo three");
  await expect(page.getByRole("region", { name: "Request", exact: true })).toBeFocused();
  await readIt(page);
  await page.keyboard.press("a");
  await expect(callOn(page)).toContainText("echo one");

  await page.keyboard.press("n");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await expect(rejectButton(page)).toBeFocused();
  await readIt(page);
  await page.keyboard.press("Enter");
  await expectStatuses(agent, held, ["rejected", "rejected", "approved"]);
  expect((await agent.read(held[1].id)).decisions[0].note).toBe("a rather bad idea");
  await expect(page.locator("main :focus")).toContainText("Nothing is waiting");
});

test("Approve and Reject are equal in size and weight, and in view, at every width", async ({
  reviewer: page,
  agent,
}) => {
  const { id } = await agent.submit({ action: "Bash", payload: { command: "true\n".repeat(300) } });
  await visit(page, `/?request=${id}`);
  const measure = (button: Element) => {
    const { width, height, top } = button.getBoundingClientRect();
    const { font, color, padding, border } = getComputedStyle(button);
    return { width: Math.round(width), height, top, font, color, padding, border };
  };
  for (const width of [320, 768, 1280, 1920]) {
    await page.setViewportSize({ width, height: 640 });
    expect(await approveButton(page).evaluate(measure)).toEqual(await rejectButton(page).evaluate(measure));
    for (const button of [approveButton(page), rejectButton(page)]) await expect(button).toBeInViewport({ ratio: 1 });
    await expectNothingCutOff(page);
  }
});

test("a flood is folded, filters live in the URL, and more rows come on demand", async ({
  reviewer: page,
  agent,
  server,
}) => {
  await holdCommands(agent, ...Array.from({ length: 52 }, (_, index) => `n${index}`));
  await (await server.addAgent("billing")).submit({ action: "payment.create", payload: { amount: 500 } });
  await visit(page, "/");
  await expect(rowsOn(page)).toHaveCount(4);
  await expect(rowsOn(page).last()).toContainText("payment.create");
  await expect(page.getByText("And 49 more bash by support")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "List all bash by support" }).click();
  await expect(rowsOn(page)).toHaveCount(50);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(rowsOn(page)).toHaveCount(52);
  await expect(rowsOn(page).first()).toContainText("echo n0");

  await page.getByLabel("Action").selectOption("");
  await page.getByLabel("Agent", { exact: true }).selectOption("billing");
  await expect(page).toHaveURL("/?agent=billing");
  await expect(rowsOn(page)).toHaveCount(1);
  await expect(callOn(page)).toContainText("/payments");
  await page.getByLabel("Action").selectOption("bash");
  await expect(rowsOn(page)).toHaveCount(0);
  await expectAccessible(page);
  await visit(page, "/?action=payment.create");
  await expect(rowsOn(page)).toHaveCount(1);
});

test("a phone shows one column, and the back button leads to the list", async ({ reviewer: page, agent }) => {
  const held = await holdCommands(agent, "one", "two");
  await page.setViewportSize(PHONE);
  await openInbox(page);
  await expect(callOn(page)).toBeHidden();
  await page.keyboard.press("a");
  await expectAccessible(page);

  await rowsOn(page).nth(1).click();
  await expect(callOn(page)).toContainText("echo two");
  await expect(rowsOn(page)).toHaveCount(0);
  await expect(page.getByRole("region", { name: "Request", exact: true })).toBeFocused();
  await expectNothingCutOff(page);
  await expectAccessible(page);
  await page.goBack();
  await rowsOn(page).nth(1).click();
  await rejectButton(page).click();
  await expect(callOn(page)).toContainText("echo one");
  await expect(page).toHaveURL(`/?request=${held[0].id}`);
  await page.getByRole("button", { name: "Back to the list" }).click();
  await expect(rowsOn(page)).toHaveCount(1);
  await expectStatuses(agent, held, ["pending_approval", "rejected"]);
});

test("it names the rule, a condition that errored, a duplicate and an earlier rejection", async ({
  reviewer: page,
  agent,
  server,
}) => {
  const boss = await server.addUser("boss@example.com", "admin");
  const payment = { action: "payment.create", payload: { sum: 5 }, run: "nightly" };
  const first = await agent.submit(payment);
  const second = await agent.submit(payment);
  await visit(page, `/?request=${second.id}`);
  await expect(page.getByRole("region", { name: "Why it was held" })).toContainText(
    /rule large holds it.*payload\.amount > 100.*could not be worked out.*amount/,
  );
  await expect(page.getByText("The agent sent this call before")).toBeVisible();
  await expect(page.getByRole("link", { name: "See the earlier request" })).toHaveAttribute(
    "href",
    `/requests/${first.id}`,
  );
  await expectAccessible(page);

  await boss.reject(first, "Not this week.");
  await boss.reject(second, "Not this week.");
  const between = await agent.submit({ ...payment, payload: { amount: 500 } });
  await boss.approve(between);
  await agent.read(between.id, 10);
  await visit(page, `/?request=${(await agent.submit(payment)).id}`);
  await expect(page.getByText("A person rejected this same call before")).toBeVisible();
  await expect(page.getByText("Not this week.")).toBeVisible();
});
