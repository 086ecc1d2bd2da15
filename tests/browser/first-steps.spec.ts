import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { alterDatabase, expect, expectFit, test, visit } from "./support";

const firstRequest = (page) => page.getByRole("figure", { name: "First request" }).locator("pre").innerText();
const runInShell = async (command, env = {}) =>
  JSON.parse((await promisify(execFile)("sh", ["-c", command], { env: { ...process.env, ...env } })).stdout);

test("F52: the first-run steps remember their agent after a reload", async ({ admin: page }) => {
  await visit(page, "/");
  await page.getByLabel("Agent name").fill("first");
  await page.keyboard.press("Enter");
  const key = await page.getByRole("figure", { name: "Agent key" }).locator("pre").innerText();
  await visit(page, "/");
  await expect(page.locator("[aria-current=step]")).toContainText("Put the key of first in HOLDPOINT_KEY");
  await expectFit(page, "Inbox");
  const command = (await firstRequest(page)).replace("wait=55", "wait=0");
  expect((await runInShell(command, { HOLDPOINT_KEY: key })).status).toBe("pending_approval");
});

test("F52, F47: a scope typed with commas is a list, and its sample call is within it", async ({
  server,
  admin: page,
}) => {
  await visit(page, "/agents");
  await page.getByLabel("Agent name").fill("scoped");
  await page.getByText("Scope, dry run and expiry").click();
  await page.getByLabel("Actions it may ask for").fill("it's.*, refund.create");
  await page.getByRole("button", { name: "Add agent" }).click();
  expect(await runInShell(await firstRequest(page))).toMatchObject({ action: "it's.sample", status: "simulated" });
  expect(JSON.stringify(await server.cli("agent", "list"))).toContain(`["it's.*","refund.create"]`);
});

test("F52, F40: /people says when a link has expired, and who made a token", async ({ server, admin: page }) => {
  await server.cli("user", "add", "late@example.com", "--role", "reviewer");
  await visit(page, "/people");
  const people = page.getByRole("list", { name: "People" });
  await expect(people).toContainText(/No password yet.*Their link expires/);
  alterDatabase(server, "update credentials set expires_at = 1 where kind = 'password'");
  await page.getByLabel("Acts as").selectOption("late@example.com");
  await page.getByRole("button", { name: "Create token" }).click();
  await expect(page.getByRole("list", { name: "API tokens" })).toContainText(/late@example.com.*by admin@example.com/);
  await expect(people).toContainText(/Link expired.*Reset their password to get a new link/);
});

test("F46: /agents shows 2,000 agents a page at a time, and finds one by part of its name", async ({
  server,
  auditor: page,
}) => {
  alterDatabase(
    server,
    `with recursive n(i) as (select 1000 union all select i + 1 from n where i < 2999)
      insert into agents (name, scope, dry_run, paused, created_at) select 'Agent-' || i, '[]', 0, 0, 1 from n`,
  );
  const response = await visit(page, "/agents");
  expect((await response.body()).length).toBeLessThan(300_000);
  const rows = page.getByRole("list", { name: "Agents" }).getByRole("listitem");
  await expect(rows).toHaveCount(50);
  await page.getByRole("link", { name: "Next page" }).click();
  await expect(rows.first()).toContainText("Agent-1050");
  await page.getByLabel("Part of a name").fill("agent-2777");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveCount(1);
  await expectFit(page, "Agents");
});

test("F50: a command that a page offers runs in a clone as it stands", async ({ server, admin: page }) => {
  await server.applyPolicy("jobs: {report: {agent: night, every: 1d}}");
  const { key } = await server.addAgent("night");
  await visit(page, "/jobs");
  const command = await page.locator("pre", { hasText: "--job report" }).textContent();
  expect(command).toContain(" npx holdpoint-agent run ");
  const env = { ...process.env, HOLDPOINT_KEY: key };
  const { stdout } = await promisify(execFile)("sh", ["-c", command.replace("COMMAND", "echo 3 tickets")], { env });
  expect(stdout).toBe("3 tickets\n");
});
