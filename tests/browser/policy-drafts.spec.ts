import { startHttpTarget } from "@/tests/support/targets";
import { append, button, editorOf, onDisk, replaceAll, save } from "./policy-editor";
import { expect, expectFit, signIn, test, visit } from "./support";

const rule = (name, approvals = 1) =>
  `  - id: ${name}\n    action: ${name}.create\n    effect: hold\n    approvals: ${approvals}\n    expireAfter: 1h\n`;
const rules = (...items) => `rules:\n${items.join("")}`;

/** Closes the tab as a person would, and says whether the browser asked first. The answer is to stay. */
function closingAsks(page) {
  const asked = page.waitForEvent("dialog").then(
    (dialog) => dialog.dismiss().then(() => true),
    () => false,
  );
  return page.close({ runBeforeUnload: true }).then(() => asked);
}

test.describe("with two admins", () => {
  test.use({ policy: rules(rule("refund"), rule("payout")) });

  async function secondAdmin({ server, newPage }) {
    await server.addPerson("second@example.com", "admin");
    const page = await newPage();
    await signIn(page, server.url, "second@example.com");
    await visit(page, "/policy");
    return page;
  }

  test("F12: a merge keeps a colleague's change with its rule, and is not offered where it could not", async ({
    admin: page,
    server,
    newPage,
  }) => {
    const other = await secondAdmin({ server, newPage });
    await visit(page, "/policy");
    await replaceAll(page, rules(rule("invoice"), rule("refund"), rule("payout")));
    await button(page, "Review and save").click();
    await expect(button(page, "Save as version 2")).toBeEnabled();
    await replaceAll(other, rules(rule("refund"), rule("payout", 2)));
    await save(other, 2);

    await button(page, "Save as version 2").click();
    await expect(page.getByRole("banner").getByRole("alert")).toContainText(
      /version 1\. Nothing was saved\.(?! Nothing)/,
    );
    await button(page, "Merge into my draft").click();
    await save(page, 3);
    expect((await server.cli("policy", "show")).text).toBe(rules(rule("invoice"), rule("refund"), rule("payout", 2)));

    await replaceAll(other, rules(rule("refund"), rule("payout", 3)));
    await expect(other.getByText("Version 3 was saved while you were editing")).toBeVisible();
    await server.applyPolicy(rules(rule("refund"), rule("payout", 4)));
    await append(other, "# Mine\n");
    await expect(other.getByText("It cannot be merged")).toBeVisible();
    await expect(button(other, "Merge into my draft")).toHaveCount(0);
    await expectFit(other, "Policy");
  });

  test("F13: a draft outlives saves in other tabs, and closing asks on any page if only the tab has it", async ({
    admin: page,
    server,
    newPage,
  }) => {
    const other = await secondAdmin({ server, newPage });
    const tab = await page.context().newPage();
    await Promise.all([visit(page, "/policy"), visit(tab, "/policy")]);
    await append(tab, "# From the closed tab\n");
    await expect.poll(() => onDisk(tab)).toContain("From the closed tab");
    expect(await closingAsks(tab)).toBe(false);

    await replaceAll(page, `maxPending: 5\n${rules(rule("refund"), rule("payout"))}`);
    await expect.poll(() => onDisk(page)).toContain("maxPending");
    await save(page, 2);
    await button(page, "Open that draft").click();
    await expect(editorOf(page)).toContainText("From the closed tab");

    await append(other, "# Authorization: Bearer typed-hidden-key\n");
    await expect(other.getByText("A credential is written out in the draft")).toBeVisible();
    await other.getByRole("link", { name: "Inbox" }).first().click();
    await expect(other).toHaveTitle(/Inbox/);
    expect(await closingAsks(other)).toBe(true);
    await other.goBack();
    await expect(editorOf(other)).toContainText("typed-hidden-key");
    expect(await onDisk(other)).not.toContain("hidden-key");
  });
});

test.describe("with a secret", () => {
  const TOKEN = "crm-token-0123456789";
  const policyFor = (url, call, more = "") => `connectors:
  crm: { type: http, baseUrl: "${url}", headers: { Authorization: "Bearer \${secret.CRM}" } }
actions:
  ticket.get: { connector: crm, call: "${call}" }
rules:
  - { id: reads, action: ticket.get, effect: allow }
${more}`;
  test.use({ env: { HOLDPOINT_SECRET_CRM: TOKEN } });

  test("F30, F38, F48: the review warns, and takes a yes to an erasure and the value of a secret that moves", async ({
    admin: page,
    server,
  }) => {
    const [crm, moved] = [await startHttpTarget(), await startHttpTarget()];
    await server.applyPolicy(policyFor(crm.url, "GET /tickets/{id}", "limits: [{ id: all, max: 9, per: day }]\n"));
    const agent = await server.addAgent("support");
    await agent.submit({ action: "ticket.get", payload: { id: 1 } }, 10);
    await visit(page, "/policy");
    const more = "limits: [{ id: all, max: 0, per: day }]\nretention: { payloads: 3m }\n";
    await replaceAll(page, policyFor(moved.url, "GET /tickets/:id", more));
    await expect(page.getByText("2 warnings", { exact: true })).toBeVisible();
    await expect(button(page, /^Line 4: .*write \{id\}/)).toBeVisible();

    await button(page, "Review and save").click();
    const review = page.getByRole("region", { name: "Review" });
    await expect(review).toContainText(/keeps payloads for 3 minutes.*erases 2 contents \(of 1 request\) for good/);
    await expect(review).toContainText("A limit of 0 stops everything");
    await expectFit(page, "Policy");
    const saveAnyway = button(page, "Save anyway as version 2");
    await page.getByLabel("Value of the secret CRM").fill("a guess");
    await saveAnyway.click();
    await expect(page.getByLabel("Erase 2 contents for good")).toBeFocused();
    await page.getByLabel("Erase 2 contents for good").check();
    await saveAnyway.click();
    await expect(review).toContainText("That is not the value of the secret CRM. Nothing was recorded.");
    await page.getByLabel("Value of the secret CRM").fill(TOKEN);
    await saveAnyway.click();
    await expect(page.getByText("Version 2 is in force.")).toBeVisible();
    await Promise.all([crm.close(), moved.close()]);
  });
});
