import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/model/time";
import { deliverNext } from "@/lib/operations/notify/deliver";
import { beat } from "@/lib/operations/notify/heartbeat";
import { inspectChannels } from "@/lib/operations/notify/inspect";
import { listChannels } from "@/lib/operations/notify/list";
import { until } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startNode } from "@/tests/support/gate";
import { HOOK_SECRET, settle, startChannels, startReceiver } from "./support";

const QUIET = "digest: off\nexpireAfter: never\n";
const JOB = `${QUIET}jobs: {backup: {agent: support, every: 30d}}`;
const idsOf = ({ received }) => received.map(({ headers }) => headers["webhook-id"]);

describe.each(ENGINES)("%s", (engine) => {
  test("a message is tried again under the same id, and a fault that heals breaks nothing", async () => {
    const { webhook, ask, news, view, reviewer } = await startChannels(engine, { policy: QUIET });
    webhook.answer = { status: 500 };
    await ask();
    expect(await news()).toEqual([]);
    expect(await view()).toMatchObject({
      state: "retrying",
      fault: expect.stringMatching(/500 Internal Server Error\.$/),
    });
    webhook.answer = {};
    expect(await news(7 * SECOND)).toHaveLength(1);
    expect(idsOf(webhook)).toEqual([expect.stringMatching(/^msg_[^.]+$/), idsOf(webhook)[0]]);
    for (const { body, headers } of webhook.received) new Webhook(HOOK_SECRET).verify(body, headers as never);
    expect(await view()).toMatchObject({ state: "ok", deliveredEvent: "request.held", waiting: [] });
    expect((await reviewer.get("/audit")).text).not.toContain("channel.broken");
  });

  test("Retry-After holds back the whole channel for as long as it says", async () => {
    const { webhook, agent, ask, news } = await startChannels(engine, { policy: JOB });
    webhook.answer = { status: 429, headers: { "retry-after": "600" } };
    await ask();
    await news();
    webhook.answer = {};
    await agent.start("r", { job: "backup" });
    await agent.finish("r", { exitCode: 1 });
    expect(await news(9 * MINUTE)).toEqual([]);
    expect(await news(MINUTE)).toHaveLength(2);
    expect(webhook.received).toHaveLength(3);
  });

  test("a channel that stays down is broken once, and its message is given up after a day", async () => {
    const { gate, webhook, ask, pass, view, reviewer } = await startChannels(engine, { policy: QUIET });
    webhook.answer = { status: 503 };
    await ask();
    for (const ms of [0, HOUR, HOUR, 21 * HOUR]) await pass(ms);
    expect(await view()).toMatchObject({ state: "broken", lost: 0, waiting: [{ attempts: 4 }] });
    for (const ms of [2 * HOUR, DAY]) await pass(ms);
    expect(await view()).toMatchObject({ state: "broken", lost: 1, waiting: [] });
    expect(webhook.received).toHaveLength(5);
    expect((await reviewer.get("/audit")).text.match(/channel\.broken/g)).toHaveLength(1);
    expect(await inspectChannels(gate, CLI)).toMatchObject([{ check: "channel webhook", result: "failed" }]);
  });

  test("a 410 switches a channel off until a test arrives", async () => {
    const { gate, webhook, ask, news, view, sendTest } = await startChannels(engine, { policy: QUIET });
    webhook.answer = { status: 410 };
    await ask();
    await news();
    await ask();
    await news(HOUR);
    expect(webhook.received).toHaveLength(1);
    expect(await view()).toMatchObject({ state: "gone", lost: 1, waiting: [] });
    webhook.answer = {};
    expect(await sendTest()).toEqual({ ok: true, detail: "The channel webhook answered 200 OK." });
    await ask("after");
    expect(await news()).toEqual(["A test message", "Approval needed: support asks for after"]);
    expect(await inspectChannels(gate, CLI)).toMatchObject([{ result: "ok" }]);
  });

  test("a recovery does not overtake the failure that waits for its retry", async () => {
    const { webhook, agent, news } = await startChannels(engine, { policy: JOB });
    const run = async (name, report) => {
      await agent.start(name, { job: "backup" });
      await agent.finish(name, report);
      return news();
    };
    webhook.answer = { status: 401 };
    await run("bad", { exitCode: 1 });
    webhook.answer = {};
    expect(await run("good", { output: "Saved" })).toEqual(["The job backup failed", "The job backup works again"]);
  });

  test("two nodes send a message once, and take it over only when its lease has lapsed", async () => {
    const { gate, env, clock, webhook, ask, view } = await startChannels(engine, { policy: QUIET, byItself: true });
    const other = await startNode(env, clock);
    await ask();
    await Promise.all([settle(gate), settle(other.gate)]);
    expect(webhook.received).toHaveLength(1);

    let answer: (value?: unknown) => void;
    webhook.answer = { after: new Promise((resolve) => (answer = resolve)) };
    clock.advance(MINUTE);
    await ask();
    await until(() => expect(webhook.received).toHaveLength(2));
    webhook.answer = {};
    expect(await deliverNext(other.gate, "webhook")).toBe(false);
    clock.advance(31 * SECOND);
    await settle(other.gate);
    answer();
    expect(idsOf(webhook).slice(1)).toEqual([idsOf(webhook)[1], idsOf(webhook)[1]]);
    expect(await view()).toMatchObject({ state: "ok", waiting: [] });
  });

  test("the heartbeat leaves once for all nodes, and not while the database takes no writes", async () => {
    const monitor = await startReceiver();
    const policy = `heartbeat: {url: "${monitor.url}/ping/abc?up=1", every: 5m}`;
    const { gate, env, clock, sql } = await startChannels(engine, { policy, types: [] });
    const other = await startNode(env, clock);
    const beats = async (ms) => {
      clock.advance(ms);
      await Promise.allSettled([beat(gate), beat(other.gate)]);
      await settle(gate);
      return monitor.received.length;
    };
    expect([await beats(0), await beats(4 * MINUTE), await beats(MINUTE)]).toEqual([1, 1, 2]);
    expect(monitor.received[0]).toMatchObject({ method: "GET", url: "/ping/abc?up=1" });
    await sql("update state set moved_at = 1");
    expect(await beats(HOUR)).toBe(2);
    monitor.answer = { status: 404 };
    await sql("update state set moved_at = null");
    expect(await beats(0)).toBe(3);
    expect((await listChannels(gate, CLI)).heartbeat).toMatchObject({
      state: "broken",
      target: `${monitor.url}/[redacted]`,
    });
  });
});

test("a channel that hangs holds up no other", async () => {
  const { slack, webhook, ask } = await startChannels("sqlite", { types: ["slack", "webhook"], byItself: true });
  let answer: (value?: unknown) => void;
  slack.answer = { after: new Promise((resolve) => (answer = resolve)) };
  await ask();
  await until(() => expect([slack.received.length, webhook.taken.length]).toEqual([1, 1]));
  expect(slack.taken).toEqual([]);
  answer();
});

test("the server itself sends the news, the reminder, the digest and the heartbeat", async () => {
  const monitor = await startReceiver();
  const policy = `expireAfter: 8h\ndigest: "16:30"\nheartbeat: {url: "${monitor.url}", every: 5m}`;
  const { ask, clock, hooks, view } = await startChannels("sqlite", { policy, byItself: true });
  const sent = (...types) =>
    until(async () => expect([hooks().map(({ type }) => type), (await view()).waiting]).toEqual([types, []]));
  await ask();
  await sent("request.held");
  clock.advance(7 * HOUR + MINUTE);
  await sent("request.held", "request.expiring");
  clock.advance(30 * MINUTE);
  await sent("request.held", "request.expiring", "digest");
  await until(() => expect(monitor.received).not.toEqual([]));
});

test("a redirect is not followed, and breaks the channel", async () => {
  const { webhook, crm, sendTest, view } = await startChannels("sqlite");
  webhook.answer = { status: 307, headers: { location: crm.url } };
  expect(await sendTest()).toMatchObject({ ok: false, detail: expect.stringMatching(/not followed\.$/) });
  expect(crm.received).toEqual([]);
  expect((await view()).state).toBe("broken");
});

test("mail is retried after a 4xx, and a recipient that is refused shows without the others getting it twice", async () => {
  const { mail, mailOptions, ask, pass, view } = await startChannels("sqlite", { types: ["email"], policy: QUIET });
  Object.assign(mailOptions, { failAt: { stage: "sender", code: 451 }, refuse: { "lead@example.com": 550 } });
  await ask();
  await pass();
  expect((await view("email")).state).toBe("retrying");
  Object.assign(mailOptions, { failAt: undefined });
  for (const ms of [MINUTE, HOUR]) await pass(ms);
  expect(mail.messages).toMatchObject([{ recipients: ["ops@example.com"] }]);
  expect(await view("email")).toMatchObject({
    state: "broken",
    fault: expect.stringContaining("refused lead@example.com"),
  });
});

test("a secret that is missing or of the wrong form is named, and nothing leaves", async () => {
  const { webhook, applyPolicy, sendTest, view } = await startChannels("sqlite");
  const signedWith = (name) =>
    applyPolicy(`channels: {webhook: {type: webhook, url: "${webhook.url}", secret: "\${secret.${name}}"}}`);
  await signedWith("UNSET");
  expect(await view()).toMatchObject({ state: "broken", fault: "Set HOLDPOINT_SECRET_UNSET, and restart Holdpoint." });
  expect((await sendTest()).ok).toBe(false);
  await signedWith("SLACK");
  expect((await sendTest()).detail).toMatch(
    /its secret is not whsec_ followed by base64; check HOLDPOINT_SECRET_SLACK/,
  );
  expect(webhook.received).toEqual([]);
});

test("only an admin sends a test, and only to a channel of the policy", async () => {
  const { sendTest, reviewer, addUser, webhook } = await startChannels("sqlite");
  await expect(sendTest("webhook", reviewer.actor)).rejects.toMatchObject({ code: "forbidden" });
  await expect(sendTest("other")).rejects.toThrow("The policy has no channel other. It has webhook.");
  expect(webhook.received).toEqual([]);
  expect((await sendTest("webhook", (await addUser("admin@example.com", "admin")).actor)).ok).toBe(true);
});
