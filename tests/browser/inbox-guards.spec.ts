import {
  approveButton,
  callOn,
  catchAction,
  ESCALATION,
  expectStatuses,
  holdCommands,
  noteField,
  openInbox,
  policyFor,
  readIt,
  rejectButton,
  rowsOn,
  test,
} from "./desk";
import { expect, expectAccessible, PHONE, visit } from "./support";

const WAITS = "pending_approval";

test("case 1: fetching a request's address and every link on its pages decides nothing", async ({
  reviewer: page,
  agent,
  mail,
  server,
}) => {
  const held = await agent.submit(ESCALATION);
  const urls = new Set([
    held.url,
    `${held.url}?decision=approve&digest=${held.digest}`,
    `${server.url}/inbox/review/${held.id}`,
  ]);
  for (const address of ["/", held.url]) {
    await visit(page, address);
    for (const url of await page.locator("a[href]").evaluateAll((links) => links.map((link) => link.href)))
      urls.add(url);
  }
  expect(urls.size).toBeGreaterThan(6);
  for (const url of urls) {
    expect(new URL(url).origin).toBe(server.url);
    for (const method of ["GET", "HEAD"]) {
      expect((await page.request.fetch(url, { method })).status()).toBe(200);
      await (await fetch(url, { method })).text();
    }
  }
  expect(await agent.read(held.id)).toMatchObject({ status: WAITS, decisions: [] });
  await approveButton(page).click();
  await expect.poll(() => mail.messages.length).toBe(1);
});

test("case 2: a request that arrives while a note is typed takes neither the focus nor a key", async ({
  reviewer: page,
  agent,
}) => {
  const held = await holdCommands(agent, "one");
  await visit(page, "/");
  const place = await rowsOn(page).first().boundingBox();
  await noteField(page).click();
  await page.keyboard.type("rather");
  held.push(...(await holdCommands(agent, "two")));
  await expect(rowsOn(page)).toHaveCount(2);
  await page.keyboard.type(" a\nr");

  await expect(noteField(page)).toBeFocused();
  await expect(noteField(page)).toHaveValue("rather a\nr");
  await expect(callOn(page)).toContainText("echo one");
  expect(await rowsOn(page).first().boundingBox()).toEqual(place);
  await expectStatuses(agent, held, [WAITS, WAITS]);
});

test("case 3: the page's route refuses an auditor and an agent's key", async ({
  reviewer,
  auditor,
  agent,
  request,
}) => {
  const held = await holdCommands(agent, "one");
  await openInbox(auditor);
  await expect(callOn(auditor)).toContainText("echo one");
  await expect(approveButton(auditor).or(rejectButton(auditor)).or(noteField(auditor))).toHaveCount(0);
  await auditor.keyboard.press("a");

  await visit(reviewer, "/");
  const replay = await catchAction(reviewer, () => approveButton(reviewer).click());

  expect(await (await replay(auditor.request, {}, "auditor")).text()).toContain("forbidden");
  const bearer = { authorization: `Bearer ${agent.key}` };
  expect(await (await replay(request, bearer)).text()).toContain("unauthenticated");
  for (const path of ["list", "events", "group?agent=support&action=Bash", `review/${held[0].id}`]) {
    expect((await request.get(`/inbox/${path}`, { headers: bearer })).status()).toBe(401);
  }
  await expectStatuses(agent, held, [WAITS]);
  await replay(reviewer.request);
  await expectStatuses(agent, held, ["approved"]);
});

test("case 12: a call that changed after it was shown is shown again instead of sent", async ({
  reviewer: page,
  agent,
  server,
  crm,
  mail,
}) => {
  const held = await agent.submit({ action: "payment.create", payload: { amount: 500 } });
  await visit(page, "/");
  await expect(callOn(page)).toContainText(`${crm.url}/payments`);
  await server.applyPolicy(policyFor(`${crm.url}/v2`, mail.url));
  await noteField(page).fill("Checked.");
  await approveButton(page).click();

  await expect(page.getByRole("alert").filter({ hasText: "Not approved: the call changed" })).toBeVisible();
  await expect(callOn(page)).toContainText(`${crm.url}/v2/payments`);
  await expect(callOn(page)).not.toContainText("XTS");
  await expect(noteField(page)).toHaveValue("Checked.");
  await expectAccessible(page);
  expect(crm.received).toEqual([]);
  await approveButton(page).click();
  await expectStatuses(agent, [held], ["completed"]);
  expect(crm.received).toMatchObject([{ url: "/v2/payments", body: '{"amount":500}' }]);
});

test("case 41: a new request arrives through a stream that gzip does not hold back", async ({
  reviewer: page,
  agent,
}) => {
  // Polling runs on an interval, so without intervals only the stream is left.
  await page.addInitScript(() => Object.assign(window, { setInterval: () => 0 }));
  await page.goto("about:blank");
  const opened = page.waitForResponse("/inbox/events");
  const listed = page.waitForResponse(
    (response) => response.url().includes("/inbox/list") && response.status() === 304,
  );
  await visit(page, "/");
  await listed;
  const stream = await opened;
  expect((await stream.request().allHeaders())["accept-encoding"]).toContain("gzip");
  expect(stream.headers()["content-encoding"]).toBeUndefined();
  await holdCommands(agent, "one");
  await expect(callOn(page)).toContainText("echo one");
});

test("case 41: with the stream cut, the inbox catches up by polling", async ({
  reviewer: page,
  agent,
  browserErrors,
}) => {
  browserErrors.allow(/inbox\/events/);
  await page.route("/inbox/events", (route) => route.abort());
  await visit(page, "/");
  for (const [index, word] of ["one", "two"].entries()) {
    await holdCommands(agent, word);
    await expect(rowsOn(page)).toHaveCount(index + 1);
  }
});

test("the stream of a revoked person ends, and the page leaves for the sign-in", async ({
  reviewer: page,
  server,
  browserErrors,
}) => {
  browserErrors.allow(/401/);
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  const stream = await fetch(`${server.url}/inbox/events`, { headers: { cookie } });
  await server.cli("user", "revoke", "reviewer@example.com");
  expect(await stream.text()).toContain("data: changed");
  await expect(page).toHaveURL(/sign-in/);
});

test("a double click, a held key or a quick second key decides only the request that was seen", async ({
  reviewer: page,
  agent,
}) => {
  const held = await holdCommands(agent, "one", "two", "three", "four", "five");
  await visit(page, "/");
  await approveButton(page).click();
  await expect(callOn(page)).toContainText("echo two");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(page.getByText("A quick repeat was ignored")).toBeVisible();

  for (const [key, next] of [
    ["r", "three"],
    ["Enter", "four"],
  ]) {
    await readIt(page);
    await page.keyboard.down(key);
    await expect(callOn(page)).toContainText(`echo ${next}`);
    await readIt(page);
    await page.keyboard.down(key);
    await page.keyboard.up(key);
  }

  // The second key is pressed from inside the page, the moment that the next request is there.
  await page.evaluate(() => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector("article")?.textContent?.includes("echo five")) return;
      observer.disconnect();
      setTimeout(() => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true })));
    });
    observer.observe(document.body, { subtree: true, childList: true });
  });
  await page.keyboard.press("a");
  await expect(callOn(page)).toContainText("echo five");
  await readIt(page);
  for (const combination of ["Control+a", "Alt+a", "Meta+a", "Shift+A"]) await page.keyboard.press(combination);
  await page.keyboard.type("bar");
  await readIt(page);
  await expectStatuses(agent, held, ["approved", "rejected", "approved", "approved", WAITS]);
});

test("on a phone, a second tap on a row does not land on the button that takes its place", async ({
  reviewer: page,
  agent,
}) => {
  const held = await holdCommands(agent, "one");
  await page.setViewportSize(PHONE);
  await visit(page, "/");
  await page.locator("[aria-keyshortcuts=a]").evaluate((button: HTMLElement) => {
    new ResizeObserver(() => button.offsetParent && button.click()).observe(button);
  });
  await rowsOn(page).click();
  await expect(page.getByText("A quick repeat was ignored")).toBeVisible();
  await readIt(page);
  await page.keyboard.press("r");
  await expectStatuses(agent, held, ["rejected"]);
});

test("when someone else decides, it says who, and nothing moves under the pointer", async ({
  reviewer: page,
  agent,
  server,
}) => {
  const boss = await server.addUser("boss@example.com", "admin");
  const held = await holdCommands(agent, "one", "two", "three");
  await visit(page, "/");
  await rowsOn(page).nth(1).click();
  await noteField(page).fill("Half a thought");
  await rowsOn(page).nth(2).hover();
  const places = () =>
    Promise.all([rowsOn(page).last(), approveButton(page), callOn(page)].map((at) => at.boundingBox()));
  const before = await places();

  await boss.reject(held[0]);
  await boss.reject(held[1]);
  await expect(page.getByText("Rejected by boss@example.com")).toBeVisible();
  await expect(page.getByText("No longer waits")).toHaveCount(2);
  expect(await places()).toEqual(before);
  await expect(noteField(page)).toBeFocused();
  await expect(approveButton(page)).toBeDisabled();
  await expectAccessible(page);

  await page.getByRole("button", { name: "Move on" }).click();
  await expect(callOn(page)).toContainText("echo three");
  await expect(rowsOn(page)).toHaveCount(1);
  await expectStatuses(agent, held, ["rejected", "rejected", WAITS]);
});

test("a decision that gets no answer says so, and keeps the request and the note", async ({
  reviewer: page,
  agent,
  browserErrors,
}) => {
  browserErrors.allow(/ERR_FAILED/);
  const held = await holdCommands(agent, "one");
  await visit(page, "/");
  await noteField(page).fill("No.");
  await page.route("/", (route) => route.abort(), { times: 1 });
  await rejectButton(page).click();
  await expect(page.getByText("Holdpoint did not answer")).toBeVisible();
  await rejectButton(page).click();
  await expectStatuses(agent, held, ["rejected"]);
  expect((await agent.read(held[0].id)).decisions[0].note).toBe("No.");
});
