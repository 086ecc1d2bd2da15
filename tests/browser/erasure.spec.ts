import type { Page } from "@playwright/test";
import { alterDatabase, expect, expectAccessible, expectFit, expectNothingCutOff, PHONE, test, visit } from "./support";

const entries = (page: Page) => page.getByRole("list", { name: "Entries" }).getByRole("listitem");
const mail = (to: string) => ({
  action: "email.send",
  payload: { to, subject: "Refund <b>ORD-4821</b>", body: "Done" },
});

async function searchFor(page: Page, words: string) {
  await page.getByRole("searchbox", { name: "Search requests and runs" }).fill(words);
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
  await expect(auditor.getByRole("button", { name: /^Erase/ })).toHaveCount(0);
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
  await expect(auditor.getByText("Every word must be there whole")).toBeVisible();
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

test("F41: an admin erases all hits after one question, which a hit that came since makes void", async ({
  server,
  admin,
}) => {
  const agent = await server.addAgent("support");
  const lead = await server.addUser("lead@example.com", "reviewer");
  const held = await agent.submit(mail("jane@example.com"));
  await lead.reject(await agent.submit(mail("joe@example.com")), "This belongs to jane@example.com");
  const running = await lead.approve(await agent.submit({ action: "deploy", payload: { for: "jane@example.com" } }));
  await agent.post(`/requests/${running.id}/claim`, { claim: "mine", digest: running.digest });
  await agent.send("PUT", "/runs/chat", { input: "Please help <i>Jane@example.com</i> with her order" });
  const dialog = admin.getByRole("dialog", { name: "Erase all hits?" });

  await visit(admin, "/audit?q=jane@example.com");
  await expect(entries(admin).first()).toContainText('In the input: "Please help <i>Jane@example.com</i> with');
  await admin.getByRole("button", { name: "Erase all hits" }).click();
  await expect(dialog).toContainText(/2 requests and 1 run will be deleted.*1 of them still waits.*Still running/);
  await expect(dialog.getByRole("link")).toHaveText(["email.send", "deploy"]);
  await expectAccessible(admin);

  await agent.post("/runs/later/finish", { output: "Wrote to jane@example.com" });
  await dialog.getByRole("button", { name: "Erase" }).click();
  await expect(dialog.getByRole("alert")).toContainText(/hits have changed.*Nothing was recorded/);
  expect((await agent.read(held.id)).status).toBe("pending_approval");
  await dialog.getByRole("button", { name: "Count again" }).click();
  await expect(dialog).toContainText("2 requests and 2 runs");
  await dialog.getByRole("button", { name: "Erase" }).click();
  const outcome = admin.getByRole("status").filter({ hasText: "Erased the contents of 2 requests and 2 runs" });
  await expect(outcome.getByRole("link")).toHaveAttribute("href", `/requests/${running.id}`);
  await expect(entries(admin)).toHaveText([/deploy/, /deploy/, /deploy/]);
  expect(await agent.read(held.id)).toMatchObject({ status: "cancelled", payload: {} });
  await expectFit(admin, "Audit log");
});

test("F28: erasing a request says that its run still quotes it, and the run's page erases that", async ({
  server,
  admin,
  auditor,
}) => {
  const agent = await server.addAgent("support");
  const lead = await server.addUser("lead@example.com", "reviewer");
  await agent.send("PUT", "/runs/task", { input: "Write to jane@example.com" });
  const request = await lead.reject(await agent.submit({ ...mail("jane@example.com"), run: "task" }));
  await visit(auditor, "/runs?agent=support&run=task");
  await expect(auditor.getByRole("main")).toContainText("Write to jane@");
  await expect(auditor.getByRole("button", { name: /^Erase/ })).toHaveCount(0);

  await visit(admin, `/requests/${request.id}`);
  await admin.getByRole("button", { name: "Erase this request’s contents" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  const copies = admin.getByRole("status").filter({ hasText: "copies may remain" });
  await copies.getByRole("link", { name: "Its run" }).click();
  await admin.getByRole("button", { name: "Erase what this run reported" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  await expect(admin.getByText("What the run reported is erased.")).toBeVisible();
  for (const page of [admin, auditor]) await expect(page.getByRole("main")).not.toContainText("jane@");
});
