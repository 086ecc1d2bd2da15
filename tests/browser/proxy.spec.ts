import { startBehindProxy } from "@/tests/support/proxy";
import { test as base, expect, submitSignIn, visit } from "./support";

for (const scheme of ["http", "https"]) {
  const test = base.extend({
    server: async ({ env }, use) => {
      const server = await startBehindProxy(scheme, env);
      await use(server);
      await server.stop();
    },
    // The proxy's certificate was made a moment ago, by this test.
    ignoreHTTPSErrors: true,
  });

  test(`case 40: behind an ${scheme} proxy, sign-in, Approve, sign-out and links use the public origin`, async ({
    server,
    page,
  }) => {
    const origins = new Set();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await server.addPerson("admin@example.com", "admin");
    const agent = await server.addAgent("support");
    const held = await agent.submit({ action: "refund", payload: { amount: 20 } });

    await page.goto(held.url);
    await submitSignIn(page, "admin@example.com");
    await expect(page).toHaveURL(`${server.url}/requests/${held.id}`);
    await page.getByRole("button", { name: "Approve" }).click();
    expect((await agent.read(held.id, 20)).decisions).toMatchObject([{ decision: "approve", by: "admin@example.com" }]);

    const session = (await page.context().cookies()).find(({ name }) => name.endsWith(".session"));
    expect([session.secure, session.name.startsWith("__Host-")]).toEqual([scheme === "https", scheme === "https"]);

    await visit(page, "/people");
    await page.getByLabel("Email").fill("reviewer@example.com");
    await page.getByRole("button", { name: "Invite" }).click();
    await expect(page.getByRole("figure")).toContainText(`${server.url}/welcome?token=`);
    await visit(page, "/agents");
    await page.getByLabel("Agent name").fill("billing");
    await page.getByRole("button", { name: "Add agent" }).click();
    await expect(page.getByRole("figure", { name: "First request" })).toContainText(`${server.url}/api/v1/requests`);

    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page).toHaveURL(`${server.url}/sign-in`);
    expect((await page.context().cookies()).map(({ name }) => name)).not.toContain(session.name);
    expect([...origins]).toEqual([server.url]);
    expect(server.log()).not.toMatch(/\n\s+at /);
  });
}
