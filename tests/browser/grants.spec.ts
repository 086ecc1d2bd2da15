import { approveButton, ESCALATION, openInbox, readIt, test } from "./desk";
import { expect, expectAccessible, expectFit, expectNothingCutOff, PHONE, visit } from "./support";

const like = (change) => ({ ...ESCALATION, payload: { ...ESCALATION.payload, ...change } });

test("case 32: a reviewer allows similar requests on a phone, finds the grant cited, and revokes it", async ({
  reviewer: page,
  auditor,
  agent,
}) => {
  await page.setViewportSize(PHONE);
  const first = await agent.submit(ESCALATION);
  await visit(page, `/requests/${first.id}`);
  await readIt(page);
  await approveButton(page).click();
  await page.getByRole("button", { name: "Allow similar…" }).first().click();
  const dialog = page.getByRole("dialog", { name: "Allow similar requests?" });
  await expect(dialog).toContainText("with exactly these values");
  await dialog.getByLabel("to may vary").check();
  await expect(dialog).toContainText("This decides where it goes");
  await dialog.getByLabel("to may vary").uncheck();
  await dialog.getByLabel("subject may vary").check();
  await dialog.getByLabel("At most").fill("5");
  await expect(dialog).toContainText(
    /For the next hour, at most 5 times, support may run email.send.*subject may be any text/,
  );
  await expectAccessible(page);
  await expectNothingCutOff(page);
  await dialog.getByRole("button", { name: "Allow", exact: true }).click();
  await expect(page.getByRole("link", { name: "See the grant" })).toBeFocused();

  const granted = await agent.submit(like({ subject: "Another" }), 20);
  expect(granted.status).toBe("completed");
  expect((await agent.submit(like({ bcc: "press@example.com" }))).status).toBe("pending_approval");
  await visit(page, `/requests/${granted.id}`);
  await page.getByRole("link", { name: "grant", exact: true }).first().click();
  await expect(page.getByRole("article")).toContainText("1 time, 4 left");
  await expectFit(page, "Grant");

  await visit(auditor, "/grants");
  await expect(auditor.getByRole("article")).toContainText("boss@example.com");
  await expect(auditor.getByRole("button", { name: /^Revoke/ })).toHaveCount(0);
  await expectFit(auditor, "Grants");

  await visit(page, "/grants");
  await page.getByRole("button", { name: "Revoke email.send for support" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("No grant is open")).toBeVisible();
  expect((await agent.submit(like({ subject: "A third" }))).status).toBe("pending_approval");
  await page.getByRole("link", { name: "Show ended grants" }).click();
  await expect(page.getByRole("article")).toContainText("by reviewer@example.com");
});

test("the inbox offers a grant after an approval, and its keys decide nothing while the dialog is open", async ({
  reviewer: page,
  agent,
}) => {
  await agent.submit(ESCALATION);
  const next = await agent.submit(like({ subject: "Another" }));
  await openInbox(page);
  await readIt(page);
  await approveButton(page).click();
  await page.getByRole("button", { name: "Allow similar…" }).click();
  await page.getByLabel("subject may vary").focus();
  await readIt(page);
  await page.keyboard.press("a");
  await page.getByRole("button", { name: "Allow", exact: true }).click();
  await expect(page.getByText("Any that already wait still need a decision.")).toBeVisible();
  expect((await agent.read(next.id)).status).toBe("pending_approval");
});
