import {
  approveButton,
  callOn,
  ESCALATION,
  expectStatuses,
  expectTidy,
  holdCommands,
  noteField,
  rejectButton,
  test,
} from "./desk";
import { expect, expectAccessible, expectNothingCutOff, PHONE, visit } from "./support";

test("a request's page follows it from the decision to the result", async ({ reviewer: page, agent }) => {
  const held = await agent.submit(ESCALATION);
  await visit(page, held.url);
  await expect(page.getByRole("link", { name: "History" })).toHaveAttribute("href", `/audit?request=${held.id}`);
  await expectAccessible(page);
  await noteField(page).fill("Go ahead.");
  await approveButton(page).click();

  await expect(page.getByRole("status").filter({ hasText: "It ran." })).toContainText(
    /Approved by reviewer@example\.com.*Go ahead\./,
  );
  await expect(approveButton(page)).toHaveCount(0);
  await expect(page.getByRole("region", { name: "Request", exact: true })).toBeFocused();
  await page.getByText("Attempt 1").click();
  await expect(page.getByRole("region", { name: "Attempts" })).toContainText(/Succeeded.*Answer.*Request.*Escalation/);
  await expectAccessible(page);
  await page.setViewportSize(PHONE);
  await expectNothingCutOff(page);
});

test("an unknown outcome is settled by a reviewer, who is warned about a retry, and not by an auditor", async ({
  reviewer: page,
  auditor,
  agent,
  crm,
}) => {
  const held = await agent.submit({ action: "refund.create", payload: { order: 7 } });
  await visit(auditor, held.url);
  await visit(page, held.url);
  await approveButton(page).click();
  await expect(page.getByText("may run it twice")).toBeVisible();
  await expect(auditor.getByText("It may have run.", { exact: true })).toBeVisible();
  await expect(auditor.getByRole("button", { name: /Retry|It ran|Withdraw/ })).toHaveCount(0);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Retry" }).click();
  await expect(page.getByRole("region", { name: "Attempts" })).toContainText(/Attempt 2 No clear answer/);
  await page.getByLabel("Note (optional)").fill("It is in the ledger.");
  await page.getByRole("button", { name: "It ran" }).click();
  await expect(auditor.getByText("Marked as having run by")).toContainText("It is in the ledger.");
  await expectStatuses(agent, [held], ["completed"]);
  expect(crm.received).toHaveLength(2);
});

test("a reviewer withdraws a request that has not started", async ({ reviewer: page, agent }) => {
  const held = await holdCommands(agent, "one");
  await visit(page, held[0].url);
  await page.getByRole("button", { name: "Withdraw this request" }).click();
  await page.keyboard.press("a");
  await expectStatuses(agent, held, ["pending_approval"]);
  await page.getByRole("dialog").getByRole("button", { name: "Withdraw" }).click();
  await expect(page.getByText("It was cancelled and did not run.", { exact: true })).toBeVisible();
  await expectStatuses(agent, held, ["cancelled"]);
});

test("an admin erases a request that has ended, and its page says so", async ({ admin: page, reviewer, agent }) => {
  const held = await agent.submit(ESCALATION);
  const erase = (on) => on.getByRole("button", { name: "Erase this request" });
  await visit(page, held.url);
  await expect(erase(page)).toHaveCount(0);
  await rejectButton(page).click();
  await visit(reviewer, held.url);
  await expect(erase(reviewer)).toHaveCount(0);
  await erase(page).click();
  await page.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  for (const on of [page, reviewer]) {
    await expect(on.getByText(/^The payload.* erased$/)).toBeVisible();
    await expect(callOn(on)).toHaveCount(0);
  }
  await expectTidy(page);
});

test("an unknown id is not found", async ({ reviewer: page, browserErrors }) => {
  browserErrors.allow(/404/);
  expect((await page.goto("/requests/nothing"))?.status()).toBe(404);
});
