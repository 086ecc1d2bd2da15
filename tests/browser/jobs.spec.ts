import { expect, expectFit, PHONE, test, visit } from "./support";

const POLICY = `
timezone: Europe/Berlin
jobs:
  backup: {agent: assistant, every: 1d}
  briefing:
    {agent: assistant, cron: "0 7 29 2 *", requires: [email.send], description: The morning mail to the team}
  triage: {agent: assistant, every: 15m}
  cleanup: {agent: assistant, every: 1s, grace: 1s}
`;

test("jobs show how they stand and why, lead to their runs, and count in the navigation", async ({ admin, server }) => {
  const page = admin;
  await visit(page, "/jobs");
  await expect(page.getByText("No jobs yet")).toBeVisible();
  await expectFit(page, "Jobs");

  await server.applyPolicy(POLICY);
  const agent = await server.addAgent("assistant");
  const start = (run, job) => agent.send("PUT", `/runs/${run}`, { job });
  const finish = (run, body) => agent.post(`/runs/${run}/finish`, body);
  for (const run of ["t1", "t2", "t3"]) {
    await start(run, "triage");
    const usage = { model: "small", inputTokens: 1000, outputTokens: 200 };
    await agent.post(`/runs/${run}/steps`, { kind: "model", name: "sort", usage });
    await finish(run, { output: { sorted: 12 } });
  }
  await start("t4", "triage");
  const failure = { exitCode: 1, failure: "lasting", fault: "expired_token" };
  await finish("t4", { ...failure, error: "401 <b>Unauthorized</b>", output: "Signing in\u202E" });
  await start("monday", "briefing");
  await agent.submit({ action: "email.send", payload: { to: "boss@example.com" }, run: "monday" });
  await finish("monday", { output: "Three things happened." });

  const job = (name) => page.getByRole("region", { name, exact: true });
  await expect(job("cleanup")).toContainText(/Silent.*Europe\/Berlin, and not started/);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["triage", "cleanup", "backup", "briefing"]);
  await expect(page.getByRole("link", { name: /^Jobs/ })).toHaveText("Jobs 2");
  const desktop = page.viewportSize();
  await page.setViewportSize(PHONE);
  await expect(page.getByRole("button", { name: "More 2" })).toBeVisible();
  await page.setViewportSize(desktop);
  for (const text of ["expired token, exit code 1", "401 <b>Unauthorized</b>", /Signing in.*202E/, "3,600 in the last"])
    await expect(job("triage")).toContainText(text);
  await expect(job("briefing")).toContainText(/Waiting.*29 Feb, 07:00 Europe\/Berlin.*Unknown.*Three things happened/);
  await job("triage").getByText("Runs", { exact: true }).click();
  await expect(job("triage").getByRole("row").nth(1)).toContainText(/t4 Failed.*Unknown/);
  await expectFit(page, "Jobs");

  await expect(job("backup")).toContainText("holdpoint-agent run --job backup -- COMMAND");
  const shownUrl = job("backup").getByRole("figure", { name: "Ping URL" }).locator("pre");
  const oldUrl = await shownUrl.textContent();
  await job("backup").getByRole("button", { name: "Renew the ping URL of backup" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Renew" }).click();
  await expect(shownUrl).not.toHaveText(oldUrl);
  expect((await fetch(oldUrl)).status).toBe(404);
  const newUrl = await shownUrl.textContent();
  await fetch(newUrl, { method: "POST", body: "4 GB saved" });
  await expect(job("backup")).toContainText(/OK.*4 GB saved/);
  expect(server.log()).not.toContain(newUrl.split("/").at(-1));

  await job("briefing")
    .getByRole("link", { name: /^Waiting, / })
    .click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("monday");
  await expect(page.getByText("A request for email.send has yet to end.")).toBeVisible();
  await visit(page, "/audit");
  await expect(page.getByText("noticed that the job cleanup has not started")).toBeVisible();
});

test("F46, F18, F21: many jobs come in pages, and a card says that its output is unchecked or its agent is in a dry run", async ({
  reviewer: page,
  server,
}) => {
  const many = Array.from({ length: 30 }, (_, n) => `  job-${n}: {agent: night, every: 1d}\n`).join("");
  await server.applyPolicy(POLICY + many);
  await server.addAgent("night");
  await server.cli("agent", "set", "night", "--dry-run");
  await visit(page, "/jobs");
  const job = (name) => page.getByRole("region", { name, exact: true });
  await expect(page.getByText("1 to 20 of 34 jobs, any in trouble first.")).toBeVisible();
  await expect(page.getByRole("heading", { level: 2 }).first()).toHaveText("cleanup");
  await expect(job("backup")).toContainText("Its output is unchecked");
  await expect(job("briefing")).not.toContainText("unchecked");
  await page.getByRole("link", { name: "More jobs" }).click();
  await expect(page.getByRole("heading", { level: 2 })).toHaveCount(14);
  await page.getByRole("searchbox").fill("job-7");
  await page.getByRole("button", { name: "Search" }).click();
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["job-7"]);
  await expect(job("job-7")).toContainText(/Dry run.*Its agent night is in a dry run/);
  await expectFit(page, "Jobs");
});

test("an auditor sees the jobs, and no ping URL", async ({ auditor: page, server }) => {
  await server.applyPolicy(POLICY);
  const response = await visit(page, "/jobs");
  await expect(page.getByRole("region", { name: "backup" })).toContainText("shown to reviewers and admins");
  expect(await response.text()).not.toContain("/ping/");
});
