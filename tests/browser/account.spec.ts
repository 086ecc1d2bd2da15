import { freePort } from "@/tests/support/ports.mjs";
import { startServer } from "@/tests/support/server";
import { expect, expectFit, expectNothingCutOff, PASSWORD, signIn, submitSignIn, test, visit } from "./support";

test("F43: a person changes their password on /account, which signs out their other browser", async ({
  server,
  auditor: page,
  newPage,
  browserErrors,
}) => {
  browserErrors.allow(/401/);
  const other = await newPage();
  await signIn(other, server.url, "auditor@example.com");
  await page.getByRole("link", { name: /Your account/ }).click();
  await expectFit(page, "Your account");
  async function change(current) {
    await page.getByLabel("Current password").fill(current);
    for (const label of ["New password", "Type it again"]) await page.getByLabel(label).fill("a better password");
    await page.getByRole("button", { name: "Change password" }).click();
  }
  await change("a wrong guess");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("current password is wrong");
  await change(PASSWORD);
  await expect(page.getByText("Your password is changed")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("heading", { name: "Your account" })).toBeVisible();
  await expect(other).toHaveURL(`${server.url}/sign-in`);
  await submitSignIn(other, "auditor@example.com", "a better password");
  await expect(other.getByRole("heading", { name: "Inbox" })).toBeAttached();
});

test("F43: a password that is sent before the page's script has loaded stays out of the address", async ({
  auditor: page,
}) => {
  await page.route(/\.js$/, (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
  await page.goto("/account");
  await page.getByLabel("Current password").fill(PASSWORD);
  for (const label of ["New password", "Type it again"]) await page.getByLabel(label).fill("a better password");
  const answered = page.waitForResponse(/\/account/);
  await page.getByRole("button", { name: "Change password" }).click();
  expect(new URL((await answered).url()).search).toBe("");
  await expect(page.getByLabel("Current password")).toBeEmpty();
});

test("F4: a page that is opened at another address than HOLDPOINT_URL moves there, and works", async ({ page }) => {
  const port = await freePort();
  const url = `http://localhost:${port}`;
  const server = await startServer({ env: { PORT: String(port), HOLDPOINT_URL: url } });
  try {
    await server.addPerson("admin@example.com", "admin");
    const agent = await server.addAgent("support");
    const held = await agent.submit({ action: "refund", payload: { amount: 20 } });
    await page.goto(`http://127.0.0.1:${port}/requests/${held.id}`, { waitUntil: "commit" });
    await page.waitForURL(`${url}/sign-in?next=*`);
    await submitSignIn(page, "admin@example.com");
    await page.getByRole("button", { name: "Approve" }).click();
    expect((await agent.read(held.id, 20)).status).toBe("approved");
  } finally {
    // An open page would report the connections that the server drops.
    await page.close();
    await server.stop();
  }
});

test("F51: the header keeps its controls apart with three badges, a long address and large text", async ({
  server,
  page,
}) => {
  const email = "firstname.middlename.lastname@subsidiary.example.com";
  await server.addPerson(email, "admin");
  await signIn(page, server.url, email);
  await page.route("/overview", async (route) => {
    const real = await (await route.fetch()).json();
    await route.fulfill({ json: { ...real, pending: 1200, attention: 12, troubledJobs: 3 } });
  });
  await visit(page, "/agents");
  await expect(page.getByRole("link", { name: /Inbox/ })).toContainText("999+");
  for (const [width, percent] of [
    [1280, 100],
    [1280, 150],
    [1280, 200],
    [800, 100],
    [360, 100],
    [360, 150],
    [360, 200],
  ]) {
    await page.setViewportSize({ width, height: 800 });
    await page.evaluate((size) => document.documentElement.style.setProperty("font-size", `${size}%`), percent);
    const controls = page.getByRole("banner").locator("a:visible:not([href='#main']), button:visible");
    const boxes = await controls.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    const overlaps = (a, b) =>
      a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const where = `${width} px at ${percent}%`;
    expect(
      boxes.filter((a, place) => boxes.slice(place + 1).some((b) => overlaps(a, b))),
      where,
    ).toEqual([]);
    const rem = 16 * (percent / 100);
    // On a phone the tabs have a row of their own, and wrap.
    const rows = width / rem >= 48 ? 1 : 5;
    expect((await page.getByRole("banner").boundingBox()).height, where).toBeLessThanOrEqual(rows * 3.1 * rem);
    await expectNothingCutOff(page);
  }
});
