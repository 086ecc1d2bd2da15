import type { Page } from "@playwright/test";
import {
  approveButton,
  callOn,
  expectStatuses,
  expectTidy,
  holdCommands,
  noteField,
  openInbox,
  rejectButton,
  rowsOn,
  test,
} from "./desk";
import { expect, PHONE, visit } from "./support";

test.use({
  policy: `
rules:
  - {id: two-people, action: deploy, effect: hold, approvals: 2, approvers: [reviewer@example.com, admin@example.com]}
  - {id: admin-only, action: wipe, effect: hold, approvers: admin@example.com, escalate: {after: 1h, to: boss@example.com}}
  - {id: urgent, action: restart, effect: hold, approvers: admin@example.com, escalate: {after: 1s, to: reviewer@example.com}}
`,
});

const whoOn = (page: Page) => page.getByRole("region", { name: "Who decides" });

test("Mine holds what one can approve, and each request says who has approved and who is needed", async ({
  reviewer: page,
  admin,
  agent,
}) => {
  const wipe = await agent.submit({ action: "wipe", payload: { disk: "scratch" } });
  const deploy = await agent.submit({ action: "deploy", payload: { version: "2.0" } });
  await openInbox(page);
  await expect(whoOn(page)).toContainText(/needs 1 approval, from admin@example.com.*escalates to boss@example.com in/);
  await expect(page.getByText("it is for others to approve")).toBeVisible();
  await expect(approveButton(page)).toBeDisabled();
  await expect(rejectButton(page)).toBeEnabled();
  await expect(page.getByRole("button", { name: "Edit" })).toHaveCount(0);
  await expectTidy(page);

  await page.getByRole("button", { name: "Mine 1" }).click();
  await expect(page).toHaveURL("/?mine=1");
  await expect(rowsOn(page)).toHaveText([/deploy.*0 of 2 approvals/]);
  await noteField(page).fill("Staging looks fine.");
  await approveButton(page).click();
  await expect(page.getByText("It waits for others to approve it too")).toBeVisible();
  await expect(page.getByRole("button", { name: "Allow similar" })).toHaveCount(0);
  await expect(page.getByRole("button", { name: "Mine 0" })).toBeVisible();
  await expectTidy(page);

  await admin.setViewportSize(PHONE);
  await visit(admin, "/?mine=1");
  await expectTidy(admin);
  await rowsOn(admin).filter({ hasText: "1 of 2 approvals" }).click();
  await expect(whoOn(admin)).toContainText(
    /Approved by reviewer@example.com.*Staging looks fine.*from admin@example.com/,
  );
  await expectTidy(admin);
  await approveButton(admin).click();
  await page.getByRole("button", { name: /^All/ }).click();
  await expect(callOn(page)).toContainText("scratch");
  await rejectButton(page).click();
  await expectStatuses(agent, [wipe, deploy], ["rejected", "approved"]);
});

test("a request that escalates arrives in Mine and says so", async ({ reviewer: page, agent }) => {
  await visit(page, "/?mine=1");
  const held = await agent.submit({ action: "restart", payload: {} });
  await expect(rowsOn(page)).toHaveText([/restart.*Escalated/]);
  await expect(whoOn(page)).toContainText("was escalated to reviewer@example.com");
  await expectTidy(page);
  await approveButton(page).click();
  await expectStatuses(agent, [held], ["approved"]);
});

test("Allow similar follows an approval without holding up the next, and outlasts an arrival", async ({
  reviewer: page,
  agent,
}) => {
  const offer = page.getByRole("button", { name: "Allow similar" });
  const held = await holdCommands(agent, "one", "two");
  await openInbox(page);
  await approveButton(page).click();
  await expect(callOn(page)).toContainText("echo two");
  await expect(offer).toBeVisible();
  await expect(approveButton(page)).toBeFocused();
  await expectTidy(page);
  await approveButton(page).click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await expectTidy(page);

  await offer.click();
  const listed = page.waitForResponse((answer) => answer.url().includes("/inbox/list") && answer.status() === 200);
  await holdCommands(agent, "three");
  await listed;
  await page.getByRole("dialog").locator("[type=submit]").click();
  await expect(callOn(page)).toContainText("echo three");

  const [passed] = await holdCommands(agent, "two");
  await visit(page, passed.url);
  await expect(page.getByRole("region", { name: "What the policy said" })).toContainText("A grant let it through");
  await expect(offer).toHaveCount(0);
  await visit(page, held[0].url);
  await expect(offer).toBeVisible();
  await expectTidy(page);
});
