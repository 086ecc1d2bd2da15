import PostalMime from "postal-mime";
import { startHttpTarget, startMailTarget } from "@/tests/support/targets";
import { approveButton } from "./desk";
import { expect, expectFit, PHONE, submitSignIn, test, visit } from "./support";

const BROWSER = { "user-agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/150.0.0.0 Safari/537.36" };

test.use({ env: { HOLDPOINT_SECRET_HOOK: `whsec_${Buffer.alloc(32, 7).toString("base64")}` } });

test("case 1: no link of any channel decides; it leads through sign-in, and a broken channel shows", async ({
  admin,
  newPage,
  server,
}) => {
  let slackAnswer = "ok";
  const mail = await startMailTarget();
  const http = await startHttpTarget((request, response) =>
    response.end(request.url.startsWith("/services/") ? slackAnswer : ""),
  );
  try {
    await visit(admin, "/channels");
    await expect(admin.getByText("No channels yet")).toBeVisible();
    await expectFit(admin, "Channels");

    await server.applyPolicy(`
channels:
  team: {type: slack, url: "${http.url}/services/PRIVATE"}
  mail: {type: email, url: "${mail.url}", from: gate@example.com, to: ops@example.com, events: [request.*, digest]}
  phone: {type: ntfy, url: "${http.url}/PRIVATE", events: [request.held]}
  ops: {type: webhook, url: "${http.url}/hook", secret: "\${secret.HOOK}"}
heartbeat: {url: "${http.url}/PRIVATE"}`);
    const agent = await server.addAgent("support");
    const request = await agent.submit({ action: "deploy", payload: { version: 7 } });
    const posts = () => http.received.filter(({ method }) => method === "POST").map(({ body }) => body);
    await expect.poll(() => posts().length + mail.messages.length).toBe(4);
    for (const text of [...posts(), (await PostalMime.parse(mail.messages[0].raw)).text]) {
      const links = text.match(/https?:\/\/[^\s"|>]+/g);
      expect(new Set(links)).toEqual(new Set([request.url]));
      for (const method of ["GET", "HEAD"]) expect((await fetch(links[0], { method, headers: BROWSER })).ok).toBe(true);
    }
    expect(await agent.read(request.id)).toMatchObject({ status: "pending_approval", decisions: [] });

    await server.addPerson("reviewer@example.com", "reviewer");
    const phone = await newPage();
    await phone.setViewportSize(PHONE);
    await visit(phone, request.url);
    await submitSignIn(phone, "reviewer@example.com");
    await expect(phone).toHaveURL(request.url);
    await expect(async () => {
      await approveButton(phone).click({ timeout: 2000 });
      expect((await agent.read(request.id, 2)).status).toBe("approved");
    }).toPass();

    await visit(admin, "/channels");
    const team = admin.getByRole("region", { name: "team", exact: true });
    await expect(team).toContainText(/Working.*Last delivery\s*request\.held/);
    slackAnswer = '{"ok":false,"error":"channel_not_found"}';
    await team.getByRole("button", { name: "Send a test" }).click();
    await expect(team.getByRole("status")).toContainText(/The test failed.*channel_not_found/);
    await expect(team).toContainText("Broken");
    await expect(admin.getByRole("link", { name: /^Channels/ })).toHaveText("Channels 1");
    await expect(phone.getByRole("button", { name: "More" })).toContainText("1");
    await expectFit(admin, "Channels");
    const doctor = await server.run(["doctor"]);
    expect(doctor).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/failed +channel team: .*channel_not_found/),
    });
    expect((await server.run(["channel", "test", "team"])).code).toBe(1);

    const shown = await (await visit(phone, "/channels")).text();
    expect(shown).toContain("channel_not_found");
    expect(shown + server.log()).not.toContain("PRIVATE");
    await expect(phone.getByRole("button", { name: "Send a test" })).toHaveCount(0);

    slackAnswer = "ok";
    expect(await server.cli("channel", "test", "team")).toMatchObject({ ok: true });
    await expect(team).toContainText("Working");
    await expect(admin.getByRole("link", { name: /^Channels/ })).toHaveText("Channels");
  } finally {
    await Promise.all([mail.close(), http.close()]);
  }
});
