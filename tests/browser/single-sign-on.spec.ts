import { startProvider } from "@/tests/support/provider";
import { startBehindProxy } from "@/tests/support/proxy";
import { startServer } from "@/tests/support/server";
import { test as base, expect, expectFit, signIn, visit } from "./support";

const person = (name, more = {}) => ({ email: `${name}@example.com`, email_verified: true, ...more });

const test = base.extend<{ accounts; provider }>({
  accounts: async ({ browserName: _ }, use) =>
    use({
      reviewer: person("Reviewer"),
      unverified: person("reviewer", { email_verified: false }),
      namesake: person("reviewer"),
      stranger: person("stranger"),
      lead: person("lead", { groups: ["staff", "gate-admins"] }),
      member: person("member", { groups: ["staff"] }),
    }),
  provider: async ({ accounts }, use) => {
    const provider = await startProvider(accounts);
    await use(provider);
    await provider.close();
  },
  server: async ({ provider }, use) => {
    const server = await startServer({ env: { ...provider.env, HOLDPOINT_OIDC_NAME: "Example ID" } });
    await use(server);
    await server.stop();
  },
});

const leave = (page) => page.getByRole("link", { name: /^Continue with/ }).click();
const refusal = (page) => page.getByRole("main").getByRole("alert");
const signOutButton = (page) => page.getByRole("button", { name: "Sign out" });

async function signOn(page, account, from = "/sign-in") {
  // An open page would notice that its session is gone, and leave by itself.
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(from);
  await leave(page);
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Log in" }).click();
}

test("an invited person gets in through the provider, and everyone else is told why not", async ({
  server,
  provider,
  page,
  browserErrors,
}) => {
  // A page may still ask for news in the moment in which its session ends.
  browserErrors.allow(/status of 401.*\/(inbox|overview)/);
  await server.addPerson("admin@example.com", "admin");
  await server.cli("user", "add", "reviewer@example.com", "--role", "reviewer");
  await page.goto("/sign-in");
  await expectFit(page, "Sign in");
  await leave(page);
  await expect(refusal(page)).toContainText("cannot reach your provider");

  provider.register(server.url);
  await leave(page);
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(refusal(page)).toContainText("was cancelled");
  await signOn(page, "unverified");
  await expect(refusal(page)).toContainText("has not verified");
  await signOn(page, "stranger", "/audit");
  await expect(refusal(page)).toContainText("Ask an admin to invite you");
  await expect(page).toHaveURL(/next=%2Faudit/);
  await expectFit(page, "Sign in");
  await page.getByRole("link", { name: "Use another account" }).click();
  await expect(page.getByLabel("Account")).toBeVisible();
  await page.goto("/api/auth/callback/oidc?code=made-up&state=made-up");
  await expect(refusal(page)).toContainText("You were not signed in");

  const answered = page.waitForRequest(/callback\/oidc/);
  await signOn(page, "reviewer", "/audit");
  await expect(page).toHaveURL(`${server.url}/audit`);
  await expect(page.getByRole("main")).toContainText("refused a single sign-on as stranger@example.com");
  expect([...provider.state.authorizations.at(-1).keys()]).toEqual(
    expect.arrayContaining(["code_challenge", "state", "nonce"]),
  );
  expect((await page.request.get("/api/auth/session")).status()).toBe(404);

  await signOutButton(page).click();
  await expect(page).toHaveURL(/sign-in/);
  await page.goto((await answered).url());
  await expect(refusal(page)).toContainText("took too long, or began in another tab");
  await signOn(page, "namesake");
  await expect(refusal(page)).toContainText("another identity");

  await signOn(page, "reviewer");
  await expect(signOutButton(page)).toBeVisible();
  await page.goto("about:blank");
  await server.cli("user", "revoke", "reviewer@example.com");
  await page.goto("/people");
  await leave(page);
  await expect(refusal(page)).toContainText("was revoked");

  provider.register(server.url, { client_secret: "another secret" });
  await signOn(page, "reviewer");
  await expect(refusal(page)).toContainText("the cause in the server’s log");
  expect(server.log()).toMatch(/"code":"provider_fault".*invalid_client/);

  provider.state.isDown = true;
  await signIn(page, server.url, "admin@example.com");
  for (const code of ["provider_down", "provider_refused", "unverified", "stale", "other_identity", "revoked"])
    expect(server.log()).toContain(`"code":"${code}"`);
  expect(server.log()).not.toMatch(/a secret with|\n\s+at /);
});

const behindProxy = test.extend({
  server: async ({ provider }, use) => {
    const server = await startBehindProxy("https", {
      ...provider.env,
      HOLDPOINT_OIDC_SCOPES: "groups",
      HOLDPOINT_OIDC_ADMIN_GROUPS: "gate-admins",
      HOLDPOINT_OIDC_REVIEWER_GROUPS: "staff",
      HOLDPOINT_PASSWORD_SIGN_IN: "off",
    });
    provider.register(server.url);
    await use(server);
    await server.stop();
  },
  // The proxy's certificate was made a moment ago, by this test.
  ignoreHTTPSErrors: true,
});

behindProxy(
  "case 40: behind a proxy and without passwords, groups give and take roles",
  async ({ server, accounts, page }) => {
    expect(server.link).toBeUndefined();
    await page.goto("/welcome?token=any");
    await expect(page.getByRole("main")).toContainText("Passwords are switched off");
    await page.goto("/sign-in");
    await expect(page.getByLabel("Password")).toHaveCount(0);
    await expectFit(page, "Sign in");

    const agent = await server.addAgent("support");
    const held = await agent.submit({ action: "refund", payload: { amount: 20 } });
    await signOn(page, "member", held.url);
    await expect(page).toHaveURL(`${server.url}/requests/${held.id}`);
    await page.getByRole("button", { name: "Approve", exact: true }).click();
    expect((await agent.read(held.id, 20)).decisions).toMatchObject([{ by: "member@example.com" }]);

    accounts.member.groups = [];
    await signOn(page, "member");
    await expect(refusal(page)).toContainText("no longer in a group");

    await signOn(page, "lead", "/people");
    await expect(signOutButton(page)).toBeVisible();
    await visit(page, "/people");
    await expect(page.getByRole("main")).toContainText("Left their groups");
    await expect(page.getByLabel("Role of lead@example.com")).toBeDisabled();
    await page.getByLabel("Email").fill("auditor@example.com");
    await page.getByRole("button", { name: "Invite" }).click();
    await expect(page.getByRole("main")).toContainText("auditor@example.com can now sign in with single sign-on");
    await expectFit(page, "People");
  },
);
