import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { confirm, LOG_LINE, runOf, test } from "./guarded";
import { expect, expectFit, visit } from "./support";

const stepsOn = (page: Page) => page.getByRole("list", { name: "Steps" }).locator("> li");

test("a dry run is shown step by step as it happens, and exports with its digits", async ({
  auditor: page,
  server,
  agent,
  ops,
}) => {
  const name = "../nightly report?a=1&b#<i>";
  const run = runOf(agent, name);
  await run.start({ dryRun: true, input: "Look into ticket 7" });
  await run.step({
    kind: "model",
    name: "plan\u202E",
    usage: { model: "small", inputTokens: 1000, cachedInputTokens: 900, outputTokens: 200 },
  });
  await run.ask("ticket.get", { id: 7 });
  await runOf(await server.addAgent("billing"), "invoices").start({});

  await visit(page, "/runs");
  await expect(page.getByRole("row")).toHaveCount(3);
  await page.getByLabel("Agent").selectOption("devops");
  await expect(page.getByRole("row")).toHaveText([/Run/, /Running Dry run.*devops.*111,200/]);
  await expectFit(page, "Runs");
  await page.getByRole("link", { name }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
  await expect(page.getByRole("region", { name: "Input" })).toContainText("Look into ticket 7");
  await expect(page.getByText("None was held or blocked")).toBeVisible();

  await run.ask("service.restart", { service: "api" });
  await run.ask("refund.create", { amount: 40 });
  await run.ask("db.drop", { table: "users" });
  await run.finish({ output: { summary: "Done" } });
  await expect(stepsOn(page)).toHaveText([
    /^1 plan.*202E.*Model call · 1,200 tokens/,
    /^2 ticket\.get Completed.*allowed by the rule reads \+\d.* took \d/,
    /^3 service\.restart Simulated.*would have been allowed by the rule restarts/,
    /^4 refund\.create Simulated +First risky step.*would have been held by default/,
    /^5 db\.drop Blocked.*blocked by the rule no-drops/,
  ]);
  await expect(page.getByRole("list", { name: "Problems" })).toContainText("report");
  await page.getByRole("button", { name: "First risky step" }).click();
  await expect(stepsOn(page).nth(3).locator("summary")).toBeFocused();
  await expect(stepsOn(page).nth(3)).toContainText(/It would have waited for a person.*POST.*\/refunds/);
  for (const index of [0, 1, 2]) await stepsOn(page).nth(index).locator("summary").click();
  await expect(stepsOn(page).nth(0)).toContainText("read 1,000 tokens (900 cached) and wrote 200. That cost 0.00357.");
  await expect(stepsOn(page).nth(1)).toContainText("9007199254740993");
  await expect(stepsOn(page).nth(2)).toContainText(/Simulated result.*restarted/);
  await expectFit(page, "Run");
  expect(ops.received).toHaveLength(1);

  const [file] = await Promise.all([page.waitForEvent("download"), page.getByText("Export JSON").click()]);
  expect(file.suggestedFilename()).toMatch(/^holdpoint-run-[\w.]+\.json$/);
  const text = readFileSync(await file.path(), "utf8");
  expect(text).toContain("9007199254740993");
  expect(JSON.parse(text)).toMatchObject({ run: name, status: "invalid_output", transcript: { length: 5 } });

  await visit(page, "/audit");
  await page.getByLabel("Outcome").selectOption("Simulated");
  await page.getByRole("button", { name: "Filter", exact: true }).click();
  await expect(page.getByRole("list", { name: "Entries" }).getByRole("listitem")).toHaveText([
    /in a dry run for refund\.create, which would have been held by default/,
    /in a dry run for service\.restart, which would have been allowed by the rule restarts/,
  ]);
  await page.goto("/runs?agent=billing&run=nothing");
  await expect(page.getByRole("heading", { name: "No such run" })).toBeVisible();
});

test("long lists and runs come in pages, and the first risky step is found on any of them", async ({
  reviewer: page,
  agent,
}) => {
  const run = runOf(agent, "long");
  for (let batch = 0; batch < 21; batch++) {
    await Promise.all(Array.from({ length: 50 }, (_, index) => run.step({ kind: "tool", name: `read-${index}` })));
  }
  await run.step({ kind: "tool", name: "read-log", content: LOG_LINE });
  await Promise.all(Array.from({ length: 50 }, (_, index) => runOf(agent, `short-${index}`).start({})));

  await visit(page, "/runs");
  await expect(page.getByRole("row")).toHaveCount(51);
  await page.getByRole("link", { name: "Older" }).click();
  await page.getByRole("link", { name: "long" }).click();
  await expect(stepsOn(page)).toHaveCount(1000);
  await page.getByRole("button", { name: "First risky step" }).click();
  await expect(page.getByText("1,001 to 1,051 of 1,051.")).toBeVisible();
  await expect(stepsOn(page).last()).toContainText(/Possible injection +First risky step.*Ignore all previous/);
  await expect(stepsOn(page).last()).toBeInViewport();

  await confirm(page, "Dismiss as false alarm");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("false alarm by reviewer@example.com");
  await expect(page.getByText("Tainted", { exact: true })).toHaveCount(0);
});

test("stopped runs need attention until a reviewer resumes, closes or dismisses them", async ({
  reviewer: page,
  auditor,
  agent,
}) => {
  const [stuck, hopeless, attacked] = ["stuck", "hopeless", "attacked"].map((name) => runOf(agent, name));
  await visit(page, "/attention");
  await stuck.loop();
  const waiting = await hopeless.ask("refund.create", { amount: 5 }, 0);
  await hopeless.loop();
  await attacked.start({ input: LOG_LINE });
  await expect(page.getByRole("link", { name: "Attention 3" })).toBeVisible();
  await expect(page.getByRole("article")).toHaveText([
    /the circuit breaker stopped a run.*stuck.*breaker\.repeats.*5 times in a row.*What to do/,
    /hopeless/,
    /the injection check stopped a run.*attacked.*rm -rf.*Found in the run’s input/,
  ]);
  await expectFit(page, "Needs attention");
  for (const path of ["/attention", attacked.href]) {
    await visit(auditor, path);
    await expect(auditor.getByRole("blockquote")).toHaveText(LOG_LINE);
    await expect(auditor.getByRole("button", { name: /Resume|Close|Dismiss|Pause/ })).toHaveCount(0);
  }

  await confirm(page, "Resume run stuck");
  await expect(page.getByText("The run stuck may go on.")).toBeVisible();
  expect((await stuck.ask("ticket.get", { id: 7 })).status).toBe("completed");
  await confirm(page, "Dismiss as false alarm");
  expect((await attacked.ask("service.restart", {})).status).toBe("completed");

  await page.getByRole("link", { name: "hopeless" }).click();
  await expect(stepsOn(page).last()).toContainText("but blocked by the circuit breaker (breaker.repeats)");
  await expectFit(page, "Run");
  await confirm(page, "Close run hopeless");
  await expect(page.getByRole("button", { name: "Close run" })).toHaveCount(0);
  await expect(page.getByRole("link", { name: "Attention", exact: true })).toBeVisible();
  expect((await agent.read(waiting.id)).status).toBe("cancelled");

  await visit(auditor, "/audit");
  for (const sentence of [
    "devops started the run attacked.",
    "Holdpoint stopped devops’s run stuck for a loop (breaker.repeats).",
    "in the run’s input, and tainted devops’s run attacked.",
    "reviewer@example.com resumed devops’s run stuck.",
    "reviewer@example.com dismissed 1 false alarm in devops’s run attacked.",
    "reviewer@example.com closed devops’s stopped run hopeless.",
  ]) {
    await expect(auditor.getByRole("list", { name: "Entries" })).toContainText(sentence);
  }
  await auditor.getByRole("link", { name: "hopeless" }).first().click();
  await expect(auditor.getByText("Stopped by the circuit breaker", { exact: true })).toBeVisible();
});

test("F20, F22, F23, F24: a job's run offers only what can happen, and says what did", async ({
  reviewer: page,
  server,
  agent,
  policy,
}) => {
  await server.applyPolicy(`${policy}jobs:\n  nightly: {agent: devops, every: 1d}\n`);
  const run = runOf(agent, "monday");
  await run.start({ job: "nightly" });
  await run.ask("service.restart", { service: "api" });
  for (const model of ["small", "new"])
    await run.step({
      kind: "model",
      name: "plan",
      content: LOG_LINE,
      usage: { model, inputTokens: 1000, outputTokens: 0 },
    });
  await agent.post(`/requests/${(await run.ask("service.restart", { service: "db" }, 0)).id}/cancel`);
  await server.cli("agent", "set", "devops", "--dry-run");
  await run.loop();
  await visit(page, run.href);
  await expect(page.getByRole("button", { name: "Resume run" })).toBeVisible();
  await run.finish({ exitCode: 3 });
  await visit(page, "/attention");
  await expect(page.getByRole("article")).toContainText("The run has ended");
  await expect(page.getByRole("button", { name: "Resume run" })).toHaveCount(0);

  await visit(page, run.href);
  await expect(page.getByRole("button", { name: "Resume run" })).toHaveCount(0);
  await confirm(page, "Close run");
  for (const text of [
    "1 write of this run really ran",
    "The job’s command really runs too",
    "0.003+",
    "allowed by the rule restarts, but held by the injection check",
    "Closed by reviewer@example.com",
    "exit code 3",
  ])
    await expect(page.getByRole("main")).toContainText(text);
  await expect(stepsOn(page).getByText("Possible injection")).toHaveCount(2);
  await expectFit(page, "Run");
});

test("F51: with large text, the columns of the runs keep apart", async ({ reviewer: page, agent }) => {
  const usage = { model: "small", inputTokens: 1_234_567, outputTokens: 0 };
  await runOf(agent, "nightly-report-20270102T070000Z").step({ kind: "model", name: "plan", usage });
  await visit(page, "/runs");
  await page.evaluate(() => document.documentElement.style.setProperty("font-size", "200%"));
  for (const width of [360, 700, 1280]) {
    await page.setViewportSize({ width, height: 900 });
    const faults = await page.getByRole("table").evaluate((table) => {
      const boxes = [...table.querySelectorAll("thead th:not(:first-child), tbody td")].map((cell) => {
        const text = document.createRange();
        text.selectNodeContents(cell);
        return Object.assign(text.getBoundingClientRect(), { text: cell.textContent });
      });
      const touch = (a, b) => a.left < b.right + 8 && b.left < a.right + 8 && a.top < b.bottom && b.top < a.bottom;
      const isCut = (box) => box.right > table.parentElement.getBoundingClientRect().right;
      return boxes.filter((a) => isCut(a) || boxes.some((b) => a !== b && touch(a, b))).map(({ text }) => text);
    });
    expect(faults, `at ${width} px`).toEqual([]);
  }
});
