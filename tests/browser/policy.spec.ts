import { WITH_CREDENTIALS } from "@/tests/editor/credentials";
import { append, button, editorOf, onDisk } from "./policy-editor";
import { expect, expectFit, test, visit } from "./support";

test.describe("with credentials in the policy", () => {
  test.use({ policy: WITH_CREDENTIALS });

  test("an admin fixes a fault, tries a call, heeds the replay, saves and rolls back", async ({
    admin: page,
    server,
  }) => {
    const agent = await server.addAgent("support");
    const reviewer = await server.addUser("boss@example.com", "reviewer");
    await reviewer.reject(await agent.submit({ action: "ticket.get", payload: { id: 1 } }));
    const sent = [];
    page.on("response", (response) => sent.push(response.text().catch(() => "")));
    await visit(page, "/policy");

    await append(page, "  - { id: reads, action: ticket.get, effect: alow }");
    await expect(button(page, /^Line 18: .*did you mean "allow"/)).toBeVisible();
    await expect(page.locator(".cm-lintRange-error")).toContainText("id: reads");
    await expect(button(page, "Review and save")).toBeDisabled();
    await expectFit(page, "Policy");
    await editorOf(page).focus();
    for (let step = 0; step < 4; step++) await page.keyboard.press("ArrowLeft");
    await page.keyboard.type("l");
    await expect(page.getByText("No faults", { exact: true })).toBeVisible();
    await page.keyboard.press("Tab");
    await expect(button(page, "Discard your draft")).toBeFocused();

    await page.getByRole("textbox", { name: "Agent" }).fill("support");
    await page.getByRole("textbox", { name: "Action" }).fill("ticket.get");
    await page.getByRole("textbox", { name: "Payload" }).fill('{"id": 9007199254740993}');
    await button(page, "Try it").click();
    await expect(page.getByRole("region", { name: "Try a call" })).toContainText("Allow by rule reads");
    await expect(page.getByRole("region", { name: "The call" })).toContainText("/tickets/9007199254740993");

    await button(page, "Review and save").click();
    await expect(page.getByText("1 request that a person rejected would be allowed")).toBeVisible();
    await expectFit(page, "Policy");
    await button(page, "Save anyway as version 2").click();
    await expect(page.getByText("Version 2 is in force.")).toBeVisible();
    expect((await server.cli("policy", "show")).text).toMatch(/Bearer crm-hidden-key.*effect: allow }$/s);

    await expect(page.getByRole("list", { name: "Versions" })).toContainText("Saved by admin@example.com");
    await page.getByRole("link", { name: "Version 1" }).click();
    await button(page, "Review a rollback").click();
    await expect(page.getByText("1 request would be treated more strictly")).toBeVisible();
    await expectFit(page, "Policy");
    await button(page, "Roll back as version 3").click();
    await expect(page.getByRole("region", { name: "Changes from version 2" }).locator("del")).toContainText(
      "id: reads",
    );
    expect((await server.cli("policy", "show")).text).toBe(WITH_CREDENTIALS);
    const bodies = await Promise.all(sent.map((body) => Promise.race([body, ""])));
    expect(bodies.join()).toContain("Bearer [redacted]");
    expect(bodies.join()).not.toMatch(/hidden-(key|word|path)/);
  });

  test("a pasted file reads like a clean one, and a credential in a draft never reaches the disk", async ({
    admin: page,
  }) => {
    await visit(page, "/policy");
    await append(page, "# Mine\n");
    await expect.poll(() => onDisk(page)).toContain("# Mine");
    await editorOf(page).evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, "\uFEFFdefault: block\r\n\r\n# Authorization: Bearer typed-hidden-key\r\n");
    await expect(page.getByText("A credential is written out in the draft")).toBeVisible();
    await append(page, "timezone: Nowhere");
    await expect(page.getByText("1 fault", { exact: true })).toBeVisible();

    const asked = page.waitForEvent("dialog").then((dialog) => dialog.accept());
    await visit(page, "/policy");
    await asked;
    await expect(page.getByText("1 fault", { exact: true })).toBeVisible();
    await expect(page.getByText("This tab keeps your draft.")).toBeVisible();
    expect(await onDisk(page)).toContain("# Mine");
    expect(await onDisk(page)).not.toContain("hidden-key");
  });

  test("an auditor reads the masked policy and its history, and can change nothing", async ({
    auditor: page,
    server,
  }) => {
    await server.applyPolicy(`${WITH_CREDENTIALS}default: block\n`);
    await visit(page, "/policy");
    await append(page, "typed");
    await expect(editorOf(page)).toContainText("Bearer [redacted]");
    await expect(editorOf(page)).not.toContainText("typed");
    await expectFit(page, "Policy");
    await page.getByRole("link", { name: "Version 1" }).click();
    await expect(page.getByRole("heading", { name: "Version 1 of the policy" })).toBeVisible();
    await expectFit(page, "Policy");
    await expect(button(page, /rollback|save/i)).toHaveCount(0);
  });
});

test.describe("with a history of decisions", () => {
  const POLICY = "# Ours\r\nmaxPending: 50\r\ntimezone: UTC\r\ndefault: hold\r\n";
  test.use({ policy: POLICY });

  test("a suggestion goes into the draft, which outlives the page and another's save", async ({
    admin: page,
    server,
  }) => {
    const agent = await server.addAgent("support");
    const reviewer = await server.addUser("boss@example.com", "reviewer");
    for (let id = 0; id < 10; id++) {
      await reviewer.approve(await agent.submit({ action: "ticket.get", payload: { id } }));
      await reviewer.approve(await agent.submit({ action: "db.query", payload: { sql: `select ${id}` } }));
    }
    await visit(page, "/policy");
    await expect(page.getByRole("list", { name: "Suggested rules" })).toContainText("Approved 10 times by 1 person");
    await page.getByText("Often decided, but given no rule").click();
    await expect(page.getByText("Its field sql may hold a command or a query")).toBeVisible();
    await expectFit(page, "Policy");
    await button(page, "Add to draft: allow-ticket-get").click();
    await expect(editorOf(page)).toContainText("id: allow-ticket-get");
    expect((await server.cli("policy", "show")).version).toBe(1);

    await expect.poll(() => onDisk(page)).toContain("allow-ticket-get");
    await page.evaluate(() => sessionStorage.clear());
    await visit(page, "/policy");
    await expect(editorOf(page)).toContainText("id: allow-ticket-get");
    await button(page, "Review and save").click();
    await expect(page.getByText("10 requests would be treated more loosely")).toBeVisible();
    await server.applyPolicy(POLICY.replace("50", "60"));
    await button(page, "Save as version 2").click();
    await expect(page.getByText("Version 2 was saved while you were editing")).toBeInViewport();
    await expectFit(page, "Policy");

    await button(page, "Merge into my draft").click();
    await append(page, "# Mine");
    await button(page, "Review and save").click();
    await button(page, "Save as version 3").click();
    await expect(page.getByText("Version 3 is in force.")).toBeVisible();
    const { text } = await server.cli("policy", "show");
    expect(text).toMatch(/^# Ours\r\nmaxPending: 60\r\n.*allow-ticket-get.*# Mine$/s);
    expect(text).not.toMatch(/[^\r]\n/);
    expect((await agent.submit({ action: "ticket.get", payload: { id: 99 } })).status).toBe("approved");
  });
});
