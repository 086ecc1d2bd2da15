import { expect, PASSWORD, signIn, submitSignIn, test, visit } from "./support";

test("the first-run link creates the admin once, and opening it changes nothing", async ({ server, page, newPage }) => {
  for (const method of ["GET", "HEAD"]) expect((await fetch(server.link, { method })).status).toBe(200);
  await visit(page, server.link);
  await page.getByLabel("Email").fill("admin@example.com");
  for (const label of ["Password", "Type it again"]) await page.getByLabel(label).fill("too short");
  await page.getByRole("button", { name: "Create admin" }).click();
  await expect(page.locator("input:invalid").first()).toHaveAttribute("name", "password");

  await page.getByLabel("Password").fill("ten chars.");
  await page.getByLabel("Type it again").fill("ten chars,");
  await page.getByRole("button", { name: "Create admin" }).click();
  await expect(page.locator("input:invalid")).toHaveAttribute("name", "again");
  await page.getByLabel("Show what I type").check();
  await expect(page.getByLabel("Password")).toHaveAttribute("type", "text");
  await page.getByLabel("Type it again").fill("ten chars.");
  await page.getByRole("button", { name: "Create admin" }).click();
  await expect(page).toHaveURL("/");
  await expect(page.getByRole("banner")).toContainText("admin@example.com · admin");

  const latecomer = await newPage();
  await latecomer.goto(server.link);
  await expect(latecomer.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
  await signIn(latecomer, server.url, "admin@example.com", "ten chars.");
});

test("a wrong password keeps the address, logs nothing, and is throttled in the end", async ({ server, page }) => {
  await server.addPerson("reviewer@example.com", "reviewer");
  await visit(page, "/sign-in");
  const refusal = page.locator("form").getByRole("alert");
  for (let tries = 0; tries < 5; tries++) {
    await submitSignIn(page, "reviewer@example.com", "not the password");
    await expect(page.getByLabel("Password")).toHaveValue("");
    await expect(refusal).toHaveText("The e-mail address or the password is wrong.");
    await expect(page.getByLabel("Email")).toHaveValue("reviewer@example.com");
  }
  await submitSignIn(page, "reviewer@example.com", PASSWORD);
  await expect(refusal).toContainText("Too many attempts. Try again in");
  expect(server.log()).not.toMatch(/CredentialsSignin|\n\s+at /);
});

test("signing in leads back to the page that was asked for", async ({ server, page }) => {
  await server.addPerson("auditor@example.com", "auditor");
  await page.goto("/audit?agent=support&outcome=failed");
  await expect(page).toHaveTitle("Sign in · Holdpoint");
  await submitSignIn(page, "auditor@example.com");
  await expect(page).toHaveURL("/audit?agent=support&outcome=failed");
});

test("the way back never leaves the site", async ({ server, page }) => {
  await server.addPerson("auditor@example.com", "auditor");
  // The same server under another name is another origin.
  const foreign = `localhost:${new URL(server.url).port}`;
  await visit(page, "/sign-in");
  await page.getByLabel("Email").fill("auditor@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.locator("[name=next]").evaluate((input: HTMLInputElement, next) => {
    input.value = next;
  }, `//${foreign}/agents`);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page).toHaveURL("/");

  const wayBack = async (next) =>
    (await page.request.get("/sign-in", { params: { next }, maxRedirects: 0 })).headers().location;
  for (const start of ["http://", "//", "/\\", "/\t/", "/.//", "/a/..//", "javascript:"]) {
    expect(await wayBack(`${start}${foreign}/agents`), start).toBe("/");
  }
  expect(await wayBack("/agents")).toBe("/agents");
});

test("signing out ends the session on the server, so a copy of the cookie is worthless", async ({ reviewer }) => {
  await visit(reviewer, "/agents");
  const cookies = await reviewer.context().cookies();
  expect(cookies.length).toBeGreaterThan(0);
  for (const cookie of cookies) {
    expect(cookie).toMatchObject({
      name: expect.stringMatching(/^holdpoint-\w{8}\./),
      httpOnly: true,
      sameSite: "Lax",
    });
  }
  await reviewer.getByRole("button", { name: "Sign out" }).click();
  await expect(reviewer).toHaveURL("/sign-in");

  await reviewer.context().addCookies(cookies);
  await reviewer.goto("/agents");
  await expect(reviewer).toHaveURL("/sign-in?next=%2Fagents");
});

test("without a session no page or download gives anything away", async ({ server }) => {
  await server.addAgent("confidential");
  for (const path of ["/agents", "/people", "/audit", "/attention", "/audit/export?format=csv"]) {
    const reply = await fetch(server.url + path, { redirect: "manual" });
    expect(reply.headers.get("location"), path).toMatch(/^\/sign-in\?next=/);
    expect(await reply.text()).not.toContain("confidential");
  }
  expect(await (await fetch(`${server.url}/overview`)).text()).toBe("");
});

test("pages carry a strict content security policy and cannot be framed", async ({ admin, browserErrors }) => {
  const nonces = new Set();
  const paths = ["/welcome", "/agents", "/people", "/audit", "/attention", "/nowhere"];
  for (const path of paths) {
    const reply = await admin.request.get(path);
    const policy = reply.headers()["content-security-policy"];
    expect(policy).toContain("frame-ancestors 'none'");
    expect(policy).not.toContain("unsafe-");
    expect(reply.headers()["x-frame-options"]).toBe("DENY");
    expect(reply.headers()["x-powered-by"]).toBeUndefined();
    const [, nonce] = /'nonce-([^']+)'/.exec(policy);
    for (const tag of (await reply.text()).match(/<script[^>]*>/g)) expect(tag).toContain(`nonce="${nonce}"`);
    nonces.add(nonce);
  }
  expect(nonces.size).toBe(paths.length);

  browserErrors.allow(/inline event handler/);
  const breach = admin.waitForEvent("console", (message) => message.type() === "error");
  await admin.evaluate(() => {
    document.body.setAttribute("onclick", "document.body.dataset.ran = 'yes'");
    document.body.click();
  });
  expect((await breach).text()).toContain("Content Security Policy");
  await expect(admin.locator("body")).not.toHaveAttribute("data-ran");
});
