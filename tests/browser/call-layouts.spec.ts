import { approveButton, callOn, ESCALATION, rowsOn, test } from "./desk";
import { expect, expectAccessible, expectNothingCutOff, PHONE, visit } from "./support";

const LAYOUTS = [
  {
    request: {
      action: "email.send",
      payload: {
        ...ESCALATION.payload,
        cc: "team@example.com",
        bcc: ["quiet@example.net"],
        replyTo: "else@example.org",
        html: "<p>Other words</p>",
      },
    },
    shows: [
      "Holdpoint sends it",
      /From\s*agent@example/,
      /Cc\s*team@/,
      /Bcc\s*quiet@/,
      /Reply-To\s*else@/,
      "<p>Other words</p>",
      "three days",
    ],
  },
  {
    request: {
      action: "gmail.send",
      payload: { ...ESCALATION.payload, cc: "boss@exаmple.com", attachments: ["payroll.csv"] },
    },
    shows: [
      "E-mail The agent runs this itself",
      /To\s*boss@/,
      "domain is not ASCII",
      /Other fields.*attachments.*payroll\.csv/,
    ],
  },
  {
    request: {
      action: "Bash",
      payload: { command: "cd build\nmake clean", timeout: 5000 },
      context: { cwd: "/srv/app" },
    },
    shows: ["Shell command", "2 lines", "make clean", /timeout\s*5000/, /Context\s*cwd\s*\/srv\/app/],
  },
  {
    request: { action: "shell", payload: { command: ["bash", "-lc", "make clean"], workdir: "/srv" } },
    shows: ["Shell command", "A list of arguments", "bash -lc 'make clean'", /workdir\s*\/srv/],
  },
  {
    request: { action: "Bash", payload: { command: "diff --git a b; rm -r build", ...ESCALATION.payload } },
    shows: ["Shell command", "$diff --git a b; rm -r build", /Other fields.*boss@/],
  },
  {
    request: {
      action: "Edit",
      payload: { file_path: "/a.py", old_string: "keep\nx = 1", new_string: "keep\nx = 2", replace_all: true },
    },
    shows: ["File edit", "/a.py", /replace_all\s*true/],
    removed: ["x = 1"],
    added: ["x = 2"],
  },
  {
    request: {
      action: "MultiEdit",
      payload: {
        path: "/b.py",
        edits: [
          { old_str: "a", new_str: "b" },
          { old_str: "c", new_str: "", everywhere: true },
        ],
      },
    },
    shows: [/Change 2 of 2.*everywhere\s*true/],
    removed: ["a", "c"],
    added: ["b"],
  },
  {
    request: { action: "Write", payload: { file_path: "/c.txt", content: "one\ntwo" } },
    shows: ["/c.txt"],
    added: ["one", "two"],
  },
  {
    request: { action: "apply_patch", payload: { patch: "@@ -1 +1 @@\n-old\n+new" } },
    shows: ["@@ -1 +1 @@"],
    removed: ["-old"],
    added: ["+new"],
  },
  {
    request: { action: "refund.create", payload: { order: { id: "A&B" } } },
    shows: ["POST", "/refunds?source=desk", /order\[id\]\s*A&B/],
  },
  {
    request: { action: "trip.book", payload: { legs: [{ from: "TXL", seats: [1, 2] }], remark: "one\ntwo", none: {} } },
    shows: [/legs.*from\s*TXL\s*seats\s*\[1, 2\]/, /remark\s*one\stwo/, "{}"],
  },
];

test("each kind of call has its layout, with every field and the raw text", async ({ reviewer: page, agent }) => {
  test.slow();
  for (const { request, shows, removed = [], added = [] } of LAYOUTS) {
    await page.setViewportSize({ width: 1280, height: 800 });
    await visit(page, `/?request=${(await agent.submit(request)).id}`);
    for (const text of shows) await expect(callOn(page)).toContainText(text);
    await expect(callOn(page).locator("del")).toHaveText(removed);
    await expect(callOn(page).locator("ins")).toHaveText(added);
    await expectAccessible(page);
    await page.setViewportSize(PHONE);
    await expectNothingCutOff(page);
    await page.getByRole("button", { name: "Raw text" }).click();
    await expect(callOn(page)).toContainText(JSON.stringify(request.payload));
  }
});

test("a long edit starts at its change, with the unchanged lines one click away", async ({ reviewer: page, agent }) => {
  const same = `first line\n${"same\n".repeat(80)}`;
  await agent.submit({ action: "Edit", payload: { path: "/a", old_str: `${same}old`, new_str: `${same}new` } });
  await expect(callOn(page).locator("ins")).toBeInViewport();
  await expect(callOn(page)).toContainText("77 unchanged lines are not shown");
  await page.getByRole("button", { name: "Show unchanged lines" }).click();
  await expect(callOn(page)).toContainText("first line");
});

test("markup stays text and invisible characters are named, wherever an agent's text appears", async ({
  reviewer: page,
  agent,
}) => {
  const text = '<img src=x id=planted><a href="/planted">pay</a>\u202e\u200b 👩‍💻';
  const payloads = [
    { to: text, subject: text, body: text, html: text, [text]: text },
    { command: text },
    { path: text, old_str: text, new_str: `${text}!` },
    { list: [text, { [text]: `${text}\n` }] },
  ];
  for (const payload of payloads) {
    const { id } = await agent.submit({ action: "<b id=planted>exec</b>", payload, reason: text, context: { text } });
    await visit(page, `/?request=${id}`);
    for (const raw of [false, true]) {
      if (raw) await page.getByRole("button", { name: "Raw text" }).click();
      await expect(callOn(page)).toContainText("<img src=x id=planted>");
      await expect(callOn(page).locator("mark").first()).toHaveText("U+202E U+200B");
      await expect(callOn(page)).toContainText("👩‍💻");
      await expect(page.locator('#planted, [href="/planted"]')).toHaveCount(0);
      expect(await page.locator("main").textContent()).not.toMatch(/[\u202e\u200b]/);
    }
  }
});

test("case 13: the list, the page and the target have the same digits and order", async ({
  reviewer: page,
  agent,
  crm,
}) => {
  const payload = '{"id":9007199254740993,"2":10.50,"1":1e2}';
  const held = await agent.submit(`{"action":"payment.create","payload":${payload}}`);
  await expect(rowsOn(page)).toContainText("id: 9007199254740993, 2: 10.50, 1: 1e2");
  await expect(callOn(page).locator("dd")).toContainText(["9007199254740993", "10.50", "1e2"]);
  await approveButton(page).click();
  await expect.poll(() => crm.received.map(({ body }) => body)).toEqual([payload]);
  await visit(page, held.url);
  await expect(page.getByRole("region", { name: "Result" })).toContainText("9007199254740995");
});

test("case 15: all of a 200 KB mail is reachable on a phone, and its preview says that it is one", async ({
  reviewer: page,
  agent,
}) => {
  const body = `${"x".repeat(5000)}\n${"A line of the report.\n".repeat(9000)}THE-END`;
  await agent.submit({ action: "email.send", payload: { ...ESCALATION.payload, bcc: "quiet@example.net", body } });
  await page.setViewportSize(PHONE);
  await rowsOn(page).click();
  await expect(callOn(page).getByText("quiet@example.net").first()).toBeInViewport();
  await expect(callOn(page)).toContainText(
    `Shortened to the start and the end of ${body.length.toLocaleString("en")} characters`,
  );
  await page.getByRole("button", { name: "Show all" }).click();
  expect((await callOn(page).innerText()).includes(body)).toBe(true);
  await expectNothingCutOff(page);
  await expect(approveButton(page)).toBeInViewport();
});

const HUGE = {
  "one string": () => ({ text: `${"word ".repeat(830_000)}THE-END` }),
  "one list": () => ({ list: [...Array(2_000_000).fill(0), "THE-END"] }),
  "invisible characters": () => ({ text: `${"\u200bx\u202e".repeat(590_000)}THE-END` }),
  "one edit": () => ({ path: "/a", old_str: "a\n".repeat(600_000), new_str: `${"b\n".repeat(600_000)}THE-END` }),
};

for (const [name, make] of Object.entries(HUGE)) {
  test(`4 MiB of ${name} draw a bounded page, with the end and the other fields in reach`, async ({
    reviewer: page,
    agent,
  }) => {
    await visit(page, (await agent.submit({ action: "store", payload: { ...make(), last: "field" } })).url);
    await expect(callOn(page)).toContainText(/last\s*field/);
    const showAll = page.getByRole("button", { name: "Show all" });
    if (await showAll.isVisible()) await showAll.click();
    expect(await page.locator("*").count()).toBeLessThan(6000);
    await page.getByRole("button", { name: "Last part" }).click();
    await expect(callOn(page)).toContainText("THE-END");
    await page.getByLabel("This is part").fill("2");
    await expect(callOn(page)).not.toContainText("THE-END");
    await approveButton(page).click();
    await expect(page.getByText("Approved by")).toBeVisible();
  });
}

test("sixty levels of nesting fit a phone", async ({ reviewer: page, agent }) => {
  await page.setViewportSize(PHONE);
  const held = await agent.submit(`{"action":"store","payload":${'{"level":'.repeat(60)}"bottom"${"}".repeat(60)}}`);
  await visit(page, held.url);
  await expect(callOn(page).getByText("bottom")).toBeVisible();
  await expectNothingCutOff(page);
});
