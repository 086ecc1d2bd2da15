import { approveButton, expectStatuses, holdCommands, openInbox, readIt, test } from "./desk";
import { expect, expectAccessible, expectNothingCutOff, PHONE, visit } from "./support";

const navigationOn = (page) => page.getByRole("navigation", { name: "Main" });
const moreButton = (page) => page.getByRole("button", { name: "More" });

test("every page and the way out are in reach at every width", async ({ admin: page, agent }) => {
  await holdCommands(agent, "one");
  await visit(page, "/agents");
  const links = navigationOn(page).getByRole("link");
  const all = await links.allTextContents();
  await expect(moreButton(page)).toBeHidden();

  for (const [width, inBar] of [
    [768, 5],
    [PHONE.width, 3],
  ]) {
    await page.setViewportSize({ ...PHONE, width });
    await expect(links).toHaveText(all.slice(0, inBar));
    await moreButton(page).click();
    await expect(links).toHaveText([...all, /Your account/]);
    await expectNothingCutOff(page);
    await expectAccessible(page);
    await page.keyboard.press("Escape");
  }

  await moreButton(page).click();
  await links.getByText("Audit").click();
  await expect(page).toHaveURL("/audit");
  await expect(links).toHaveCount(3);
  await moreButton(page).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL("/sign-in");
});

test("keys decide nothing while they are switched off or a menu is open", async ({ reviewer: page, agent }) => {
  const held = await holdCommands(agent, "one", "two");
  const shortcuts = page.getByRole("checkbox", { name: "Shortcuts" });
  await openInbox(page);
  await shortcuts.uncheck();
  await openInbox(page);
  await expect(shortcuts).not.toBeChecked();
  await expect(page.locator("kbd, [aria-keyshortcuts]")).toHaveCount(0);
  await readIt(page);
  for (const key of ["a", "j"]) await page.keyboard.press(key);

  await shortcuts.check();
  await expect(approveButton(page)).toHaveAttribute("aria-keyshortcuts", "a");
  await page.setViewportSize({ width: 1024, height: 800 });
  await moreButton(page).click();
  await page.keyboard.press("a");
  await page.keyboard.press("Escape");
  await page.keyboard.press("r");
  await expectStatuses(agent, held, ["rejected", "pending_approval"]);
});
