import { approveButton, callOn, ESCALATION, expectStatuses, expectTidy, rejectButton, test } from "./desk";
import { expect, PHONE, visit } from "./support";

const unseenEnd = (page) => page.getByText("You have not seen its end");
const shortened = (page) => page.getByText("You have not seen all of it");
const mail = (more) => ({ action: "gmail.send", payload: { ...ESCALATION.payload, ...more } });

test("F16: padding folds into a mark, so that the end of a call is on screen at any width", async ({
  reviewer: page,
  agent,
}) => {
  const padded = [
    [mail({ body: `Regards, Support${"\n".repeat(80)}THE-END` }), "80 line breaks"],
    [{ action: "db.query", payload: { sql: `select 1;${" ".repeat(1900)}THE-END` } }, "1,900 spaces"],
    [{ action: "Write", payload: { path: "/a.sh", content: `ls${"\n".repeat(90)}THE-END` } }, "89 blank lines"],
  ];
  for (const [request, mark] of padded) {
    const { url } = await agent.submit(request);
    for (const viewport of [{ width: 1280, height: 800 }, PHONE]) {
      await page.setViewportSize(viewport);
      await visit(page, url);
      await expect(callOn(page).locator("mark")).toHaveText(mark);
      await expect(callOn(page).getByText("THE-END")).toBeInViewport({ ratio: 1 });
      await expect(unseenEnd(page)).toBeHidden();
    }
  }
});

test("F16: the end of each part of a call with many fields must have been on screen", async ({
  reviewer: page,
  agent,
}) => {
  const fields = Object.fromEntries(Array.from({ length: 700 }, (_, n) => [`field${n}`, n]));
  await visit(page, (await agent.submit({ action: "wire", payload: { ...fields, payee: "THE-END" } })).url);
  await page.getByText("This goes on in the next part").scrollIntoViewIfNeeded();
  await expect(shortened(page)).toBeVisible();
  await page.getByRole("button", { name: "Next part" }).click();
  await expect(callOn(page).getByText("THE-END")).not.toBeInViewport();
  await expect(unseenEnd(page)).toBeVisible();
  await callOn(page).getByText("THE-END").scrollIntoViewIfNeeded();
  await expect(page.getByText("You have not seen")).toBeHidden();
});

test("F16: the page says beside the buttons what is unseen, until it has been on screen", async ({
  reviewer: page,
  agent,
}) => {
  await page.setViewportSize(PHONE);
  const to = Array.from({ length: 99 }, (_, n) => `customer-${n}@example.com`);
  const crowded = await agent.submit(mail({ to, bcc: "quiet@example.net" }));
  await visit(page, crowded.url);
  await expect(unseenEnd(page)).toBeInViewport();
  await expectTidy(page);
  await rejectButton(page).click();
  await expectStatuses(agent, [crowded], ["rejected"]);

  const memo = `START ${"word ".repeat(998)}END`;
  const long = await agent.submit({ action: "wire", payload: { memo, payee: "Somebody Else" } });
  await visit(page, long.url);
  await expect(callOn(page)).toContainText(/START word.*2,999 characters left out.*word END/);
  const scrollToEnd = () =>
    expect(async () => {
      await page.getByRole("button", { name: "Scroll down" }).click({ timeout: 500 });
      await expect(unseenEnd(page)).toBeHidden({ timeout: 200 });
    }).toPass({ intervals: [0] });
  await scrollToEnd();
  await expect(callOn(page).getByText("Somebody Else")).toBeInViewport();
  await expect(shortened(page)).toBeInViewport();
  await page.getByRole("button", { name: "Show where" }).click();
  await page.keyboard.press("Enter");
  await expect(callOn(page)).toContainText(memo);
  await scrollToEnd();
  await expect(shortened(page)).toBeHidden();
  await approveButton(page).click();
  await expectStatuses(agent, [long], ["approved"]);
});
