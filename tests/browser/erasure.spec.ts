import type { Page } from "@playwright/test";
import { alterDatabase, expect, expectAccessible, expectFit, expectNothingCutOff, PHONE, test, visit } from "./support";

const entries = (page: Page) => page.getByRole("list", { name: "Entries" }).getByRole("listitem");
const mail = (to: string) => ({
  action: "email.send",
  payload: { to, subject: "Refund <b>ORD-4821</b>", body: "Done" },
});

async function searchFor(page: Page, words: string) {
  await page.getByRole("searchbox", { name: "Search payloads" }).fill(words);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL((url) => url.searchParams.get("q") === words);
}

test("an auditor searches payloads, narrows the finds and downloads them, and cannot erase", async ({
  server,
  auditor,
}) => {
  const agent = await server.addAgent("support");
  const lead = await server.addUser("lead@example.com", "reviewer");
  const request = await lead.reject(await agent.submit(mail("jane@example.com")));
  await agent.submit(mail("joe@example.com"));

  await visit(auditor, "/audit");
  await searchFor(auditor, "ord-4821");
  await expect(entries(auditor)).toHaveText([/<b>ORD-4821<\/b> → joe@/, /rejected.*jane@/, /asked for.*jane@/]);
  await expectAccessible(auditor);
  await auditor.getByLabel("Outcome").selectOption("Rejected");
  await auditor.getByRole("button", { name: "Filter", exact: true }).click();
  await expect(entries(auditor)).toHaveCount(1);
  await expect(auditor.getByRole("link", { name: "Download CSV" })).toHaveAttribute(
    "href",
    /q=ord-4821&outcome=rejected/,
  );

  await auditor.setViewportSize(PHONE);
  await visit(auditor, "/audit");
  await searchFor(auditor, '"nobody" OR *');
  await expect(auditor.getByText("A payload must have every word")).toBeVisible();
  await expectNothingCutOff(auditor);
  await visit(auditor, `/audit?request=${request.id}`);
  await expect(auditor.getByRole("button", { name: /^Erase/ })).toHaveCount(0);
});

test("an admin is told to end a request first, erases it after a question, and the chain verifies", async ({
  server,
  admin,
}) => {
  const agent = await server.addAgent("support");
  const lead = await server.addUser("lead@example.com", "reviewer");
  const request = await agent.submit(mail("jane@example.com"));
  const dialog = admin.getByRole("dialog", { name: "Erase this request’s contents?" });

  await visit(admin, `/audit?request=${request.id}`);
  await admin.getByRole("button", { name: "Erase this request’s contents" }).click();
  await dialog.getByRole("button", { name: "Erase" }).click();
  await expect(dialog.getByRole("alert")).toContainText("Reject or cancel it first");
  await expectAccessible(admin);
  await dialog.getByRole("button", { name: "Cancel" }).click();

  await lead.reject(request, "Wrong person");
  await visit(admin, `/requests/${request.id}`);
  await admin.getByRole("button", { name: "Erase this request’s contents" }).click();
  await dialog.getByRole("button", { name: "Erase" }).click();
  await expect(admin.getByText("The payload was erased")).toBeVisible();
  await expect(admin.getByRole("main")).not.toContainText(/jane@|Wrong person/);
  await expectAccessible(admin);

  await visit(admin, `/runs?agent=support&run=${encodeURIComponent(request.run)}`);
  await expect(admin.getByRole("main")).toContainText("Erased");
  await visit(admin, "/audit");
  await expect(entries(admin).first()).toContainText("erased the contents of support’s email.send");
  await admin.getByRole("button", { name: "Verify chain" }).click();
  await expect(admin.getByText("Erased, as the log records: 2 contents.")).toBeVisible();
  await searchFor(admin, "jane@example.com");
  await expect(admin.getByText("No entry matches")).toBeVisible();
});

test("an admin is told of copies that remain, of a content that is missing, and of an index that lags", async ({
  server,
  admin,
}) => {
  const agent = await server.addAgent("support");
  const lead = await server.addUser("lead@example.com", "reviewer");
  const request = await lead.reject(await agent.submit(mail("jane@example.com")));
  const equal = await agent.submit({ ...mail("jane@example.com"), run: "another", reason: "Once more" });

  await visit(admin, `/audit?request=${request.id}`);
  await admin.getByRole("button", { name: "Erase this request’s contents" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  const copies = admin.getByRole("status").filter({ hasText: "Erased, but copies remain" });
  await expect(copies.getByRole("link")).toHaveText([equal.id]);

  alterDatabase(server, "delete from contents where name = 'reason'");
  await visit(admin, "/audit");
  await admin.getByRole("button", { name: "Verify chain" }).click();
  await expect(admin.getByText("Missing, though no erasure is recorded: 1 content")).toBeVisible();
  await expectFit(admin, "Audit log");

  // Far more than a search indexes before it answers.
  const text = Array.from({ length: 400_000 }, (_, n) => `w${n}`).join("-");
  await agent.submit({ action: "store", payload: { text } });
  await visit(admin, "/audit?q=jane");
  await expect(admin.getByText("The search index is still catching up")).toBeVisible();
  await expect(entries(admin)).toHaveCount(1);
  await expectFit(admin, "Audit log");
});
