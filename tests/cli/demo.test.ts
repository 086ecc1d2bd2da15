import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "@/tests/api/support";
import { apiClient } from "@/tests/support/client";
import { install } from "./support";

async function expectSampleWeek(admin, demo) {
  const read = async (path) => (await admin.get(path)).body;
  expect((await read("/jobs")).items).toMatchObject([
    { name: "sample-briefing", state: "failed", failedRun: { outcome: "unproven", exitCode: 0 } },
    { name: "sample-inbox-watch", failedRun: null },
    { name: "sample-invoice-sync", state: "failed", failedRun: { fault: "expired_token" } },
    { name: "sample-backup", failedRun: null, tokens: null },
  ]);
  const { insights, decisions, refused, actions, agents } = await read("/usage");
  expect(insights[0]).toMatchObject({ job: "sample-inbox-watch", tokenShare: expect.closeTo(0.5, 1) });
  expect(Math.min(decisions.approved, decisions.rejected)).toBeGreaterThan(0);
  expect(refused.map(({ code }) => code).sort()).toEqual(["decision", "limit", "loop", "rule"]);
  const names = [...actions.map(({ action }) => action), ...agents.map(({ name }) => name)];
  expect(names.filter((name) => !name.startsWith("sample")).sort()).toEqual(["email.send", "ticket.get"]);
  const told = await (await fetch(demo.notifications)).text();
  const times = (type) => told.split(`"type":"${type}"`).length - 1;
  expect(["job.failed", "run.stopped", "job.silent", "gate.was_down"].map(times)).toEqual([2, 1, 0, 0]);
  expect(times("digest")).toBeGreaterThanOrEqual(6);
  const runs = (await read("/runs?agent=sample-devops")).items;
  expect([runs.some(({ tainted }) => tainted), runs.some(({ status }) => status === "stopped")]).toEqual([true, true]);
}

test.each([
  ["approve", "completed", 1],
  ["reject", "rejected", 0],
])(
  "the demo's agent reads a ticket and asks to mail the boss; %s ends as %s with %i mails",
  async (decision, status, mails) => {
    const { serve, run, folder, env } = await install("sqlite");
    const demo = await serve({ TMPDIR: folder }, "demo");
    const caught = async () => (await fetch(demo.mailCatcher)).text();
    await until(() => expect(demo.log()).toContain("asks to mail the boss: pending_approval"));
    const [mail, read] = (await apiClient(demo.url, demo.key).get("/requests")).body.items;
    expect(read).toMatchObject({ action: "ticket.get", status: "completed" });
    expect(mail.call).toMatchObject({ recipients: ["boss@example.com"], subject: "Escalation: ticket #4821" });
    expect(await caught()).toMatch(/catcher: 0$/);

    const data = join(
      folder,
      readdirSync(folder).find((name) => name.startsWith("holdpoint-demo-")),
    );
    const { stdout } = await run(["token", "add", demo.email, "--json"], { env: { HOLDPOINT_DATA: data } });
    const admin = apiClient(demo.url, JSON.parse(stdout).token);
    const waiting = (await admin.get("/requests?status=pending_approval")).body.items;
    expect([...new Set(waiting.map(({ action }) => action))].reverse()).toEqual([
      "email.send",
      "sample.reply.send",
      "sample.reminder.send",
      "sample.payout",
    ]);
    await admin.approve(waiting[0]);
    expect((await admin.get(`/requests/${waiting[0].id}?wait=30`)).body.status).toBe("completed");
    const suggested = await run(["policy", "suggest", "--json"], { env: { HOLDPOINT_DATA: data } });
    expect(JSON.parse(suggested.stdout).suggestions).toMatchObject([{ rule: { action: "sample.order.read" } }]);
    if (decision === "approve") await expectSampleWeek(admin, demo);
    await admin[decision](mail);
    await until(() => expect(demo.log()).toContain(`is told: ${status}`));
    expect((await caught()).split("Subject: Escalation: ticket #4821")).toHaveLength(mails + 1);

    expect((await run(["audit", "verify"], { env: { HOLDPOINT_DATA: data } })).code).toBe(0);
    expect(await demo.kill("SIGINT")).toBe(0);
    expect([existsSync(data), existsSync(env.HOLDPOINT_DATA)]).toEqual([false, false]);
  },
);
