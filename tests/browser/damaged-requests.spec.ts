import { approveButton, callOn, holdCommands, openInbox, rejectButton, test } from "./desk";
import { alterDatabase, expect, expectFit, visit } from "./support";

test("F35: a reviewer can reject or withdraw a damaged request, and goes on to the next", async ({
  server,
  agent,
  reviewer,
  crm,
}) => {
  const pay = (amount) => agent.submit({ action: "payment.create", payload: { amount } });
  const [waiting, approved] = [await pay(101), await pay(102), await pay(103)];
  const [command] = await holdCommands(agent, "damaged");
  await server.cli("pause");
  await (await server.addUser("lead@example.com", "reviewer")).approve(approved);
  const damage = (name, { id }) =>
    alterDatabase(
      server,
      `update contents set text = substr(text, 1, length(text) - 9)
       where name = '${name}' and request = (select seq from requests where id = '${id}')`,
    );
  damage("call", waiting);
  damage("call", approved);
  damage("payload", command);

  await visit(reviewer, `/requests/${approved.id}`);
  await expect(callOn(reviewer)).toContainText("The stored call is damaged");
  await reviewer.getByRole("button", { name: "Withdraw this request" }).click();
  await reviewer.getByRole("dialog").getByRole("button", { name: "Withdraw" }).click();
  await expect(reviewer.getByText("It was cancelled and did not run.", { exact: true })).toBeVisible();

  await visit(reviewer, `/requests/${command.id}`);
  await expect(reviewer.getByText("It is damaged in the database")).toBeVisible();

  await visit(reviewer, "/requests/similar?agent=support&action=payment.create");
  await expect(reviewer.getByText("whole call")).toBeVisible();

  await openInbox(reviewer);
  await expect(reviewer.getByText("It is damaged in the database")).toBeVisible();
  await expect(approveButton(reviewer)).toBeDisabled();
  await rejectButton(reviewer).click();
  await expect(callOn(reviewer)).toContainText("103");

  await visit(reviewer, `/requests/${waiting.id}`);
  await expect(reviewer.getByText("Rejected", { exact: true }).first()).toBeVisible();
  await expectFit(reviewer, "Request");
  expect(crm.received).toEqual([]);
});
