import type { Page } from "@playwright/test";
import { expect, signIn, submitSignIn, test, visit } from "./support";

const shown = (page: Page, label: string) => page.getByRole("figure", { name: label }).locator("pre").innerText();

async function confirm(page: Page, verb: string, subject: string) {
  await page.getByRole("button", { name: `${verb} ${subject}` }).click();
  await page.getByRole("dialog").getByRole("button", { name: verb }).click();
}

async function setPassword(page: Page, link: string, password: string) {
  await page.goto(link);
  for (const label of ["Password", "Type it again"]) await page.getByLabel(label).fill(password);
  await page.getByRole("button", { name: "Set password" }).click();
  await expect(page).toHaveURL("/");
}

test("an invited person sets a password by link and has the chosen role", async ({ admin, page }) => {
  await visit(admin, "/people");
  await admin.getByLabel("Email").fill("admin@example.com");
  await admin.getByRole("button", { name: "Invite" }).click();
  await expect(admin.getByRole("main").getByRole("alert")).toContainText("has an account already");

  await admin.getByLabel("Email").fill("books@example.com");
  await admin.getByLabel("Role", { exact: true }).selectOption("auditor");
  await admin.getByRole("button", { name: "Invite" }).click();
  const link = await shown(admin, "One-time link");
  await expect(admin.getByRole("list", { name: "People" })).toContainText("books@example.com No password yet");

  await setPassword(page, link, "a long password");
  await expect(page.getByRole("banner")).toContainText("books@example.com · auditor");
});

test("a reset ends the old password and session, and its link sets a new one", async ({
  server,
  admin,
  reviewer,
  page,
}) => {
  await visit(reviewer, "/agents");
  await visit(admin, "/people");
  await confirm(admin, "Reset password", "for reviewer@example.com");
  const link = await shown(admin, "One-time link");

  await reviewer.reload();
  await submitSignIn(reviewer, "reviewer@example.com");
  await expect(reviewer.locator("form").getByRole("alert")).toContainText("wrong");
  await setPassword(reviewer, link, "another password");
  await signIn(page, server.url, "reviewer@example.com", "another password");
});

test("an admin who resets their own password still gets to see the link", async ({ server, admin }) => {
  await server.addPerson("deputy@example.com", "admin");
  await visit(admin, "/people");
  await confirm(admin, "Reset password", "for admin@example.com");
  await setPassword(admin, await shown(admin, "One-time link"), "another password");
});

test("a revoked person is out with their next click", async ({ admin, reviewer }) => {
  await visit(reviewer, "/agents");
  await visit(admin, "/people");
  await confirm(admin, "Revoke", "reviewer@example.com");
  await expect(admin.getByRole("list", { name: "People" })).toContainText("reviewer@example.com Revoked");

  await reviewer.getByRole("link", { name: "Audit" }).click();
  await expect(reviewer).toHaveURL("/sign-in?next=%2Faudit");
});

test("a role holds from the next request, also for a page that is already open", async ({
  server,
  admin,
  reviewer,
}) => {
  await reviewer.goto("/people");
  await expect(reviewer.getByRole("heading", { name: "Only admins manage people" })).toBeVisible();
  await expect(reviewer.getByRole("link", { name: "People" })).toHaveCount(0);

  async function grant(role) {
    await admin.getByLabel("Role of reviewer@example.com").selectOption(role);
    await admin.getByRole("button", { name: "Save role" }).click();
    await expect(admin.getByRole("button", { name: "Save role" })).toHaveCount(0);
  }
  await visit(admin, "/people");
  await grant("admin");
  await visit(reviewer, "/agents");
  await reviewer.getByLabel("Agent name").fill("latecomer");
  await grant("auditor");
  await reviewer.getByRole("button", { name: "Add agent" }).click();
  await expect(reviewer.getByRole("banner").getByRole("alert")).toContainText("Your role is now auditor");
  expect(JSON.stringify(await server.cli("agent", "list"))).not.toContain("latecomer");
});

test("the last admin is told why they cannot go", async ({ admin }) => {
  await visit(admin, "/people");
  await confirm(admin, "Revoke", "admin@example.com");
  await expect(admin.getByRole("dialog").getByRole("alert")).toContainText("admin");
  await admin.reload();
  await expect(admin.getByRole("heading", { name: "People" })).toBeVisible();
});

test("an API token works until it is revoked", async ({ server, admin }) => {
  await visit(admin, "/people");
  await admin.getByRole("button", { name: "Create token" }).click();
  const client = server.api(await shown(admin, "API token"));
  expect((await client.get("/audit")).status).toBe(200);

  await confirm(admin, "Revoke", "token");
  await expect(admin.getByRole("list", { name: "API tokens" })).toHaveCount(0);
  expect((await client.get("/audit")).status).toBe(401);
});
