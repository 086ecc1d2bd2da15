import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/model/time";
import { backup } from "@/lib/operations/installation/backup";
import { restore } from "@/lib/operations/installation/restore";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { readSettings } from "@/lib/server/settings";
import { until } from "@/tests/api/support";
import { ENGINES, envFor } from "@/tests/support/engines";
import { CLI, startNode } from "@/tests/support/gate";
import { settle, startChannels } from "./support";

const QUIET = "digest: off\nexpireAfter: never\n";
const ALLOWING = `${QUIET}rules: [{id: all, action: "*", effect: allow}]\n`;
const HELD = "Approval needed: support asks for deploy";

describe.each(ENGINES)("%s", (engine) => {
  test("the first of 500 held requests goes out at once, and all of them make a handful of messages", async () => {
    const { ask, news, hooks } = await startChannels(engine, { policy: QUIET });
    await ask();
    expect(await news()).toEqual([HELD]);
    for (let round = 0; round < 10; round++) {
      await Promise.all(Array.from({ length: round === 0 ? 49 : 50 }, () => ask()));
      await news(30 * SECOND);
    }
    await news(HOUR);
    expect(hooks().length).toBeLessThanOrEqual(5);
    expect(hooks().reduce((sum, { data }) => sum + data.count, 0)).toBe(500);
    expect(hooks().at(-1).data.text).toMatch(/And \d+ more\.\n500 requests wait in all\.$/);
  });

  test("a trickle is one message in half an hour, and after a quiet time the next goes out at once", async () => {
    const { ask, news, hooks } = await startChannels(engine, { policy: QUIET });
    for (let round = 0; round < 30; round++) {
      await ask();
      await news(10 * MINUTE);
    }
    expect(hooks().length).toBeLessThanOrEqual(10 + 4);
    await news(HOUR);
    expect(hooks().reduce((sum, { data }) => sum + data.count, 0)).toBe(30);
    await ask();
    expect(await news()).toEqual([HELD]);
  });

  test("what is decided before its message leaves is left out, and delays nothing", async () => {
    const { ask, news, reviewer, webhook } = await startChannels(engine, { policy: QUIET });
    webhook.answer = { status: 503, headers: { "retry-after": "60" } };
    const first = await ask("first");
    await news();
    webhook.answer = {};
    const [second] = [await ask("second"), await ask("third")];
    await Promise.all([reviewer.reject(first), reviewer.approve(second)]);
    expect(await news(2 * MINUTE)).toEqual(["Approval needed: support asks for third"]);
  });

  test("case 22: a rejected call that is sent again and again causes no new notification", async () => {
    const { agent, news, reviewer } = await startChannels(engine, { policy: `${QUIET}breaker: {repeats: off}` });
    const submit = () => agent.submit({ action: "deploy", payload: {}, run: "task" });
    const request = await submit();
    expect(await news()).toEqual([HELD]);
    await reviewer.reject(request, "Not today");
    for (let round = 0; round < 5; round++) expect((await submit()).status).toBe("rejected");
    expect(await news(HOUR)).toEqual([]);
  });

  test("a held request is recalled once before it expires, and a decided one is not", async () => {
    const { ask, news, reviewer, hooks } = await startChannels(engine, { policy: "digest: off\nexpireAfter: 8h" });
    const [request, decided] = [await ask(), await ask()];
    await news();
    await reviewer.reject(decided);
    await news(MINUTE);
    expect(await news(7 * HOUR - 2 * MINUTE)).toEqual([]);
    expect(await news(2 * MINUTE)).toEqual(["Expires soon: support asks for deploy"]);
    expect(hooks().at(-1)).toMatchObject({ type: "request.expiring", data: { url: request.url } });
    expect(await news(50 * MINUTE)).toEqual([]);
    expect(await news(10 * MINUTE)).toEqual(["1 request expired and did not run"]);
  });

  test("a connector alerts once for each cause until a success re-arms it, and retries that heal send nothing", async () => {
    const actions = "actions: {pay: {connector: crm, call: POST /pay, retry: {firstDelay: 1h}}}";
    const { ask, agent, news, crm } = await startChannels(engine, { policy: ALLOWING + actions });
    const pay = async (status) => {
      crm.answer = { status };
      await ask("pay", {}, 30);
      return news();
    };
    expect(await pay(401)).toEqual(["Needs attention: the connector crm, http_401"]);
    expect(await pay(401)).toEqual([]);
    expect(await pay(500)).toEqual(["Needs attention: the connector crm, http_500"]);
    expect(await pay(200)).toEqual([]);
    expect(await pay(401)).toEqual(["Needs attention: the connector crm, http_401"]);

    crm.answer = { status: 429 };
    const { id } = await ask("pay");
    await until(async () => expect((await agent.read(id)).cause.code).toBe("retry"));
    crm.answer = {};
    expect(await news(2 * HOUR)).toEqual([]);
    expect((await agent.read(id, 30)).status).toBe("completed");
    expect(await news()).toEqual([]);
  });

  test("a limit is near once and reached once in each window", async () => {
    const limits = "limits: [{id: mails, action: mail, max: 5, per: day}]";
    const { ask, news, hooks } = await startChannels(engine, { policy: ALLOWING + limits });
    const [NEAR, REACHED] = [["The limit mails is nearly reached"], ["The limit mails is reached"]];
    for (let day = 0; day < 2; day++) {
      const told = [];
      for (let count = 0; count < 7; count++) told.push(await ask("mail").then(() => news()));
      expect(told).toEqual([[], [], [], NEAR, REACHED, [], []]);
      await news(DAY);
    }
    expect(hooks()[0].data.text).toBe("It allows 5 requests per day; 4 used by support.");
  });

  test("a refusal by a limit is told with room left, again after its window, and for each run", async () => {
    const limits = `actions: {pay: {cost: payload.amount}}
limits: [{id: spend, count: cost, max: 100, per: 1h, shared: true}, {id: short, count: steps, max: 1, per: run}]`;
    const { ask, agent, news } = await startChannels(engine, { policy: ALLOWING + limits });
    const pay = (amount) => ask("pay", { payload: { amount } }).then(() => news());
    const REACHED = ["The limit spend is reached"];
    expect([await pay(10), await pay(95), await pay(96)]).toEqual([[], REACHED, []]);
    await news(HOUR);
    expect(await pay(101)).toEqual(REACHED);
    const step = (run) => agent.post(`/runs/${run}/steps`, { kind: "node", name: "think" }).then(() => news());
    expect([await step("a"), await step("a"), await step("b")].map(({ length }) => length)).toEqual([1, 0, 1]);
  });

  test("a stopped run is told with a link to it", async () => {
    const { agent, news, hooks, url } = await startChannels(engine, { policy: ALLOWING });
    for (let round = 0; round < 8; round++) await agent.submit({ action: "look", payload: {}, run: "a&b" });
    expect(await news(MINUTE)).toEqual(["A run of support was stopped"]);
    expect(hooks()[0].data.url).toBe(`${url}/runs?agent=support&run=a%26b`);
  });

  test("a new channel hears nothing of the past, and a channel only its own events", async () => {
    const { ask, apply, news, pass, slack } = await startChannels(engine, { policy: QUIET, types: [] });
    await ask("before");
    await apply(QUIET, ["slack"]);
    await ask("between");
    await apply(QUIET, ["slack", "webhook"]);
    expect(await news()).toEqual([]);
    expect(slack.taken.map(({ body }) => JSON.parse(body).text.split("\n")[0])).toEqual([
      "Approval needed: support asks for between",
    ]);
    await ask();
    expect(await news(MINUTE)).toEqual([HELD]);
    await apply(QUIET, ["slack", "webhook"], ", events: [job.*]");
    await ask();
    await pass(HOUR);
    expect(await news()).toEqual([]);
  });

  test("a restore sends nothing that the backup had unsent, and all that comes after", async () => {
    const policy = `${QUIET}jobs: {backup: {agent: support, every: 30d}}`;
    const { gate, agent, folder, ask, news, hooks, webhook, env, clock, stop } = await startChannels(engine, {
      policy,
    });
    webhook.answer = { status: 401 };
    await agent.start("r", { job: "backup" });
    await agent.finish("r", { exitCode: 1 });
    await ask();
    await news();
    const file = join(folder, "copy.db");
    await ask("not yet collected");
    await backup(gate, CLI, { file });
    await stop();
    webhook.answer = {};

    const next = { ...env, HOLDPOINT_DATA: join(folder, "restored"), ...(await envFor(engine)) };
    await restore(readSettings(next).location, { file });
    const restored = await startNode(next, clock);
    await settle(restored.gate);
    clock.advance(HOUR);
    await settle(restored.gate);
    expect(hooks()).toEqual([]);
    await setPaused(restored.gate, CLI, { paused: false });
    await restored.api(agent.key).submit({ action: "deploy", payload: {} });
    await settle(restored.gate);
    expect(hooks()).toMatchObject([{ type: "request.held" }]);
  });
});
