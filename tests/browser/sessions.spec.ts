import { approveButton, expectStatuses, expectTidy, holdCommands, noteField, readIt, test } from "./desk";
import { expect, PASSWORD, submitSignIn, visit } from "./support";

test("F14: after a new role or another person's sign-in, the header says so and Approve is not recorded", async ({
  server,
  agent,
  admin,
  reviewer: page,
}) => {
  const held = await holdCommands(agent, "one");
  const refusal = page.getByRole("main").getByRole("alert");
  await visit(page, held[0].url);
  await noteField(page).fill("Looks right.");
  await visit(admin, "/people");
  await admin.getByLabel("Role of reviewer@example.com").selectOption("admin");
  await admin.getByRole("button", { name: "Save role" }).click();
  await expect(admin.getByRole("button", { name: "Save role" })).toHaveCount(0);
  await approveButton(page).click();
  await expect(refusal).toContainText(/Your role is now admin.*Nothing was recorded/);
  await expect(page.getByRole("banner")).toContainText("reviewer@example.com · admin");

  const { link } = await server.cli("user", "add", "new@example.com", "--role", "reviewer");
  const otherTab = await page.context().newPage();
  await visit(otherTab, link);
  for (const password of await otherTab.locator("input[type=password]").all()) await password.fill(PASSWORD);
  await otherTab.locator("button[type=submit]").click();
  await expect(otherTab.getByRole("banner")).toContainText("new@example.com");
  await holdCommands(agent, "two");
  await expect(page.getByRole("banner")).toContainText("now signed in as new@example.com (reviewer)");
  await expectTidy(page);
  await readIt(page);
  await approveButton(page).click();
  await expect(refusal).toContainText(/now signed in as new@example.com.*Nothing was recorded/);
  await expectStatuses(agent, held, ["pending_approval"]);

  await readIt(page);
  await approveButton(page).click();
  await expect
    .poll(async () => (await agent.read(held[0].id)).decisions)
    .toMatchObject([{ by: "new@example.com", note: "Looks right." }]);
});

test("F15, F50: an ended session keeps the note and the way back, and a download leads to the sign-in", async ({
  agent,
  reviewer: page,
  browserErrors,
}) => {
  browserErrors.allow(/status of 401/);
  const held = await holdCommands(agent, "one");
  await visit(page, held[0].url);
  await noteField(page).fill("Checked with the customer.");
  const usage = await page.context().newPage();
  const csv = usage.getByRole("link", { name: "as CSV" }).first();
  await expect(async () => {
    await visit(usage, "/usage");
    await expect(csv).toBeVisible({ timeout: 1000 });
  }).toPass();
  const otherTab = await page.context().newPage();
  await visit(otherTab, "/agents");
  await otherTab.getByRole("button", { name: "Sign out" }).click();
  await expect(otherTab).toHaveURL("/sign-in");

  await csv.click();
  await expect(usage).toHaveURL(/\/sign-in\?next=%2Fusage/);

  await approveButton(page).click();
  const refusal = page.getByRole("main").getByRole("alert");
  await expect(refusal).toContainText("Your session has ended. Nothing was recorded.");
  await expectTidy(page);
  const opened = page.context().waitForEvent("page");
  await refusal.getByRole("link", { name: "Sign in again" }).click();
  await submitSignIn(await opened, "reviewer@example.com");
  await expect((await opened).getByRole("heading")).toHaveText("You are signed in again");

  await expect(refusal).toHaveCount(0);
  await expectStatuses(agent, held, ["pending_approval"]);
  await approveButton(page).click();
  await expect
    .poll(async () => (await agent.read(held[0].id)).decisions)
    .toMatchObject([{ note: "Checked with the customer." }]);
});
