import { expect, visit } from "./support";
import { causeTrouble, test } from "./trouble";

test("trouble arrives live, grouped by cause, with each attempt's request and answer", async ({
  server,
  crm,
  reviewer,
}) => {
  await visit(reviewer, "/attention");
  await expect(reviewer.getByText("Nothing needs attention")).toBeVisible();
  await causeTrouble(server);

  await expect(reviewer.getByRole("heading", { level: 2 })).toHaveText([
    "crm: the credentials were refused",
    "crm: the connection broke during the call",
    "crm: the answer is not what the policy expects",
  ]);
  await expect(reviewer.getByRole("link", { name: "Attention 5" })).toBeVisible();
  await expect(reviewer.getByRole("button", { name: "Retry all" })).toHaveCount(1);

  await reviewer.getByRole("link", { name: "Sent the invoice" }).click();
  const group = reviewer.getByRole("list", { name: "credentials were refused" });
  await expect(group).toContainText("token expired");
  await expect(group).toContainText(`${crm.url}/notes`);
});

test("Retry all runs equal calls once and leaves other groups alone", async ({ server, crm, reviewer }) => {
  const { agent, failed, unknown } = await causeTrouble(server);
  crm.accept();
  const before = crm.received.length;
  await visit(reviewer, "/attention");
  await reviewer.getByRole("button", { name: "Retry all" }).click();
  await reviewer.getByRole("dialog").getByRole("button", { name: "Retry all" }).click();
  await expect(reviewer.getByRole("status")).toContainText("Retrying 2 requests on crm. 1 settled as not run");

  const ended = await Promise.all([...failed, unknown].map(({ id }) => agent.read(id, 20)));
  expect(ended.map(({ status }) => status)).toEqual(["completed", "failed", "completed", "outcome_unknown"]);
  expect(
    crm.received
      .slice(before)
      .map(({ body }) => JSON.parse(body).text)
      .sort(),
  ).toEqual(["Called back", "Sent the invoice"]);
  await expect(reviewer.getByRole("link", { name: "Attention 2" })).toBeVisible();
});

test("Retry all leaves out a request that fails while its question is open", async ({ server, crm, reviewer }) => {
  const { agent } = await causeTrouble(server);
  await visit(reviewer, "/attention");
  await reviewer.getByRole("button", { name: "Retry all" }).click();
  const late = await agent.submit({ action: "note.add", payload: { text: "Unseen" } }, 20);
  await expect(reviewer.getByRole("main")).toContainText("Unseen");
  crm.accept();
  await reviewer.getByRole("dialog").getByRole("button", { name: "Retry all" }).click();
  await expect(reviewer.getByRole("status")).toContainText("Retrying 2 requests");
  expect((await agent.read(late.id)).status).toBe("failed");
});

test("requests are settled singly, and one that ran cannot be retried", async ({ server, crm, reviewer }) => {
  const { agent, failed, unknown, unverified } = await causeTrouble(server);
  crm.accept();
  await visit(reviewer, "/attention");
  async function settle(row, button) {
    await reviewer.getByRole("button", { name: button, exact: true }).click();
    await expect(reviewer.getByRole("link", { name: row })).toHaveCount(0);
  }

  await reviewer.getByRole("link", { name: "order.create" }).click();
  await reviewer.getByLabel("Note").fill("It is in the shop.");
  await expect(reviewer.getByRole("button", { name: "Retry", exact: true })).toHaveCount(0);
  await settle("order.create", "It ran");
  await reviewer.getByRole("link", { name: "payment.create" }).click();
  await settle("payment.create", "It did not run");
  await reviewer.getByRole("link", { name: "Sent the invoice" }).click();
  await settle("Sent the invoice", "Retry");

  expect(await agent.read(unverified.id)).toMatchObject({
    status: "completed",
    decisions: [{ decision: "ran", by: "reviewer@example.com", note: "It is in the shop." }],
  });
  expect(await agent.read(unknown.id)).toMatchObject({ status: "failed", decisions: [{ decision: "did_not_run" }] });
  expect((await agent.read(failed[2].id, 20)).status).toBe("completed");
});

test("F28, F49: denying a call that the target accepted takes a second click, and Retry all claims no approval", async ({
  server,
  crm: _answersOrdersWrongly,
  reviewer,
}) => {
  const { agent, unverified } = await causeTrouble(server);
  await visit(reviewer, `/attention?open=${unverified.id}`);
  const dialog = reviewer.getByRole("dialog");
  await reviewer.getByRole("button", { name: "Retry all" }).click();
  await expect(dialog).toContainText("This sends 3 requests again, and is no approval");
  await dialog.getByRole("button", { name: "Cancel" }).click();

  await reviewer.getByLabel("Note").fill("The shop has no such order.");
  await reviewer.getByRole("button", { name: "Mark as not run" }).click();
  await expect(dialog).toContainText("although the target accepted it");
  expect((await agent.read(unverified.id)).status).toBe("unverified");
  await dialog.getByRole("button", { name: "Mark as not run" }).click();
  await expect(reviewer.getByRole("status")).toContainText("is recorded");
  expect(await agent.read(unverified.id)).toMatchObject({
    status: "failed",
    decisions: [{ note: "The shop has no such order." }],
  });
});

test("an auditor reads the attempts and has no controls", async ({ server, crm, auditor }) => {
  const { failed } = await causeTrouble(server);
  await visit(auditor, `/attention?open=${failed[0].id}`);
  await expect(auditor.getByRole("main")).toContainText(`${crm.url}/notes`);
  await expect(auditor.getByRole("button", { name: /Retry|It ran|It did not run/ })).toHaveCount(0);
});

test("a retry that fails again comes back by itself", async ({ server, crm, reviewer }) => {
  await causeTrouble(server);
  const before = crm.received.length;
  await visit(reviewer, "/attention");
  await reviewer.getByRole("button", { name: "Retry all" }).click();
  await reviewer.getByRole("dialog").getByRole("button", { name: "Retry all" }).click();
  await expect.poll(() => crm.received.length).toBe(before + 2);
  await expect(reviewer.getByRole("link", { name: "note.add" })).toHaveCount(2);
  await expect(reviewer.getByRole("link", { name: "Attention 4" })).toBeVisible();
});
