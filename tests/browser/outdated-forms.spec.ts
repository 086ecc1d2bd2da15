import type { Page } from "@playwright/test";
import { startHttpTarget } from "@/tests/support/targets";
import { expectTidy } from "./desk";
import { expect, signIn, test, visit } from "./support";

const refusalOn = (page: Page) => page.getByRole("alert").filter({ hasText: /\w/ });
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function revoke(page: Page, subject: string) {
  await press(page, `Revoke ${subject}`);
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
}

test("F11, F28: an agent's outdated page undoes neither a narrower scope nor a new key", async ({
  server,
  admin,
  newPage,
}) => {
  await server.addAgent("support");
  await server.addPerson("deputy@example.com", "admin");
  const deputy = await newPage();
  await signIn(deputy, server.url, "deputy@example.com");
  const scopeOn = (page: Page) => page.getByLabel("Actions it may ask for");
  for (const page of [admin, deputy]) await visit(page, "/agents/support");
  await scopeOn(admin).fill("ticket.*");
  await press(admin, "Save");
  await expect(admin.getByText("Saved.")).toBeVisible();

  await deputy.getByRole("checkbox", { name: "Dry run" }).check();
  await press(deputy, "Save");
  await expect(refusalOn(deputy)).toContainText("scope has changed meanwhile, to ticket.*. Nothing was recorded.");
  await expect(scopeOn(deputy)).toHaveValue("ticket.*");
  await expect(deputy.getByRole("checkbox", { name: "Dry run" })).toBeChecked();
  await expectTidy(deputy);
  await press(deputy, "Save");
  await expect(deputy.getByText("Saved.")).toBeVisible();
  await visit(admin, "/agents/support");
  await expect(scopeOn(admin)).toHaveValue("ticket.*");
  await expect(admin.getByRole("checkbox", { name: "Dry run" })).toBeChecked();

  await press(admin, "Rotate key");
  await expect(admin.getByRole("figure", { name: "Agent key" })).toBeVisible();
  await press(deputy, "Rotate key");
  await expect(refusalOn(deputy)).toContainText("has been given a new key");

  for (const page of [admin, deputy]) await visit(page, "/agents");
  await revoke(admin, "support");
  await expect(admin.getByText("The key of support no longer works")).toBeVisible();
  await revoke(deputy, "support");
  await expect(deputy.getByRole("banner").getByRole("alert")).toContainText("Nothing was recorded.");
  await expectTidy(deputy);
  await admin.getByLabel("Agent name").fill("support");
  await press(admin, "Add agent");
  await expect(admin.getByRole("figure", { name: "Agent key" })).toBeVisible();
  await expect(admin.getByText("The key of support no longer works")).toHaveCount(0);
});

test("F11: a tab that missed a Resume and a second pause lifts that pause only once it has been told", async ({
  server,
  admin,
}) => {
  await server.cli("pause");
  let reconnect: () => void;
  const reconnected = new Promise((resolve) => {
    reconnect = resolve;
  });
  await admin.route("/overview", (route) => reconnected.then(() => route.continue()));
  await visit(admin, "/people");
  await server.cli("resume");
  await server.cli("pause");
  const updated = admin.waitForResponse("/overview");
  reconnect();
  await updated;
  await press(admin, "Resume Holdpoint");
  await expect(refusalOn(admin)).toContainText(/paused again.*Nothing was recorded/);
  await press(admin, "Resume Holdpoint");
  await expect(admin.getByText("Holdpoint is paused.")).toHaveCount(0);
});

test("F28: word of a test that was sent goes when the channel breaks", async ({ server, admin }) => {
  let answer = "ok";
  const chat = await startHttpTarget((_request, response) => response.end(answer));
  try {
    await server.applyPolicy(`channels: {team: {type: slack, url: "${chat.url}/services/x"}}`);
    await visit(admin, "/channels");
    const team = admin.getByRole("region", { name: "team", exact: true });
    await press(admin, "Send a test");
    await expect(team).toContainText("Sent.");
    answer = '{"ok":false,"error":"channel_not_found"}';
    await server.run(["channel", "test", "team"]);
    await expect(team).toContainText("Broken");
    await expect(team).not.toContainText("Sent.");
  } finally {
    await chat.close();
  }
});
