import { alterDatabase, expect, expectFit, submitSignIn, visit } from "./support";
import { causeTrouble, test } from "./trouble";

test("the pages before the sign-in pass axe and fit a phone", async ({ server, page, browserErrors }) => {
  await visit(page, server.link);
  await expectFit(page, "Welcome");
  await visit(page, "/welcome?token=used");
  await expectFit(page, "Welcome");
  await visit(page, "/sign-in");
  await submitSignIn(page, "nobody@example.com");
  await expect(page.locator("form").getByRole("alert")).toBeVisible();
  await expectFit(page, "Sign in");
  browserErrors.allow(/404.*\/nowhere/);
  expect((await visit(page, "/nowhere")).status()).toBe(404);
  await expectFit(page, "Not found");
});

test("the pages in the shell pass axe and fit a phone, with long names too", async ({ server, crm: _crm, admin }) => {
  test.slow();
  const { failed } = await causeTrouble(server);
  const verbose = await server.addAgent("a".repeat(64));
  await verbose.submit({ action: "b".repeat(128), payload: {} });
  await server.addUser(`${"c".repeat(60)}@example.com`, "auditor");
  await server.cli("pause");
  for (const agent of [verbose.name, "support"]) await server.cli("pause", "--agent", agent);

  await visit(admin, `/attention?open=${failed[0].id}`);
  await expectFit(admin, "Needs attention");
  await visit(admin, "/audit?from=2020-01-01");
  await admin.getByRole("button", { name: "Raw entry" }).first().click();
  await expectFit(admin, "Audit log");
  await visit(admin, `/audit?request=${failed[0].id}`);
  await expectFit(admin, "Request history");
  await visit(admin, "/agents");
  await admin.getByLabel("Agent name").fill("billing");
  await admin.getByRole("button", { name: "Add agent" }).click();
  await expect(admin.getByRole("region", { name: "Agent added" })).toBeFocused();
  await expectFit(admin, "Agents");
  await visit(admin, "/people");
  await expectFit(admin, "People");
  await admin.getByRole("button", { name: "Revoke ccc" }).click();
  await expectFit(admin, "People");
});

test("the first tab stop skips the header", async ({ auditor }) => {
  await visit(auditor, "/audit");
  await auditor.keyboard.press("Tab");
  await expect(auditor.getByRole("link", { name: "Skip to content" })).toBeInViewport();
  await auditor.keyboard.press("Enter");
  await auditor.keyboard.press("Tab");
  await expect(auditor.getByLabel("Search requests and runs")).toBeFocused();
});

test("without its database a page says so, and the session outlasts the fault", async ({
  server,
  auditor,
  browserErrors,
}) => {
  browserErrors.allow(/status of 50[03]|Server Components render|React error #441/);
  alterDatabase(server, "ALTER TABLE credentials RENAME TO away");
  const reply = await auditor.goto("/agents");
  expect([reply.status(), reply.headers()["retry-after"]]).toEqual([503, "1"]);
  await expect(auditor.getByRole("heading", { name: "Holdpoint is unavailable" })).toBeVisible();
  await expectFit(auditor, "Agents");

  alterDatabase(server, "ALTER TABLE away RENAME TO credentials");
  await auditor.getByRole("button", { name: "Try again" }).click();
  await expect(auditor.getByRole("heading", { name: "Agents" })).toBeVisible();
});
