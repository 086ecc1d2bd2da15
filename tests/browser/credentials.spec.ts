import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { CURL, ENV_FILE, ENV_SECRETS, leaked, OPAQUE } from "@/tests/credentials/support";
import { apiClient } from "@/tests/support/client";
import { approveButton, callOn, expectTidy, readIt, test } from "./desk";
import { expect, visit } from "./support";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const masksOn = (page: Page) => page.getByTitle("A credential that Holdpoint has masked");

async function save(page: Page, name: string, folder: string) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  const file = join(folder, download.suggestedFilename());
  await download.saveAs(file);
  return file;
}

test("F36: a reviewer reveals and edits a masked call, the real token is sent, and an auditor never gets it", async ({
  reviewer: page,
  auditor,
  agent,
  crm,
}) => {
  await agent.send("PUT", "/runs/night", { input: ENV_FILE });
  const payload = { amount: 500, command: `${CURL}; rm -rf /srv`, memo: "[masked token #abcdef" };
  const held = await agent.submit({ action: "payment.create", payload, run: "night" });
  for (const address of ["/", held.url, "/runs?agent=support&run=night"]) {
    await visit(auditor, address);
    await expect(auditor.getByText("A reviewer or an admin can reveal them.")).toBeVisible();
    await expect(auditor.getByRole("button", { name: /Reveal/ })).toHaveCount(0);
    expect(leaked(await auditor.content(), ENV_SECRETS)).toEqual([]);
  }

  await visit(page, held.url);
  await expect(callOn(page)).toContainText(/Bearer \[masked token #\w+\]" https.*; rm -rf \/srv.*not a mask/);
  await expect(masksOn(page)).toHaveCount(1);
  await press(page, "Reveal");
  await expect(page.getByRole("definition").filter({ hasText: OPAQUE })).toBeVisible();
  await expectTidy(page);
  await press(page, "Hide");
  await expect(page.getByText(OPAQUE)).toHaveCount(0);

  await press(page, "Reveal and edit");
  await expect(page.getByRole("textbox", { name: "command", exact: true })).toHaveValue(payload.command);
  await page.getByRole("textbox", { name: "amount", exact: true }).fill("400");
  await press(page, "Review edit");
  await expect(page.getByRole("region", { name: "What you changed" }).getByRole("insertion")).toHaveText([/400/]);
  await readIt(page);
  await approveButton(page).click();
  await expect
    .poll(() => crm.received.map(({ body }) => JSON.parse(body)))
    .toMatchObject([{ ...payload, amount: 400 }]);

  await visit(page, "/runs?agent=support&run=night");
  await press(page, "Reveal");
  await expect(page.getByRole("definition").filter({ hasText: "hunter2" })).toBeVisible();
  await expectTidy(page);
  await visit(auditor, "/audit");
  await expect(auditor.getByText("reviewer@example.com revealed the credentials in")).toHaveCount(3);
  await expect(auditor.getByRole("button", { name: "Exact…" })).toHaveCount(0);
});

test("F36: a stale tab starts no edit from a replaced payload, and reveals nothing to someone who has lost the right", async ({
  reviewer: page,
  server,
  agent,
  policy,
}) => {
  await server.applyPolicy(`${policy}  - {id: two, action: shell, effect: hold, approvals: 2}`);
  await server.cli("user", "add", "colleague@example.com", "--role", "reviewer");
  const { token } = await server.cli("token", "add", "colleague@example.com");
  const colleague = apiClient(server.url, token);
  const held = await agent.submit({ action: "shell", payload: { command: CURL, amount: 500 } });
  const path = `/requests/${held.id}`;
  const reveals = async () =>
    (await colleague.get("/audit?person=reviewer@example.com")).body.items.filter(
      ({ type }) => type === "credentials.revealed",
    );
  await visit(page, held.url);

  const { payload } = (await colleague.post(`${path}/reveal`)).body;
  const edit = { decision: "approve", digest: held.digest, payload: { ...payload, amount: 300 } };
  expect((await colleague.post(`${path}/decision`, edit)).body.status).toBe("pending_approval");
  await press(page, "Reveal and edit");
  await expect(page.getByRole("alert").filter({ hasText: "has been edited since" })).toBeVisible();
  expect(await reveals()).toEqual([]);
  await press(page, "Show the new version");
  await expect(callOn(page)).toContainText("300");

  await server.cli("user", "role", "reviewer@example.com", "--role", "auditor");
  await press(page, "Reveal");
  await expect(page.getByRole("alert").filter({ hasText: "Your role is now auditor" })).toBeVisible();
  expect(leaked(await page.content(), [OPAQUE])).toEqual([]);
  expect(await reveals()).toEqual([]);
});

test("F25, F36: the printed check passes beside a filter, a rollback says so, and an admin's exact download is audited", async ({
  admin: page,
  server,
  agent,
  policy,
}) => {
  await agent.submit({ action: "shell", payload: { command: CURL } });
  await server.applyPolicy(`${policy}\n# changed`);
  await server.cli("policy", "rollback", "1");
  await visit(page, "/audit?agent=support");
  await press(page, "Get checkpoint");
  for (const name of ["Save the whole log", "Save key.pem", "Save checkpoint.txt"])
    await save(page, name, server.folder);
  await expectTidy(page);
  const command = await page.getByRole("figure", { name: "Check the whole log" }).locator("pre").innerText();
  const words = command.split(" ").map((word) => (word.includes(".") ? join(server.folder, word) : word));
  expect(await server.cli(...words.slice(words.indexOf("audit")))).toMatchObject({ ok: true, withheld: 1, absent: 0 });

  await press(page, "Exact…");
  const exact = await save(page, "JSON Lines with credentials", server.folder);
  expect(exact).toMatch(/-filtered-exact\.jsonl$/);
  expect(await readFile(exact, "utf8")).toContain(OPAQUE);
  await visit(page, "/audit");
  await expect(
    page.getByText("admin@example.com exported a part of the audit log with its credentials."),
  ).toBeVisible();
  await expect(page.getByText("rolled the policy back to version 1, which is now version 3.")).toBeVisible();
});
