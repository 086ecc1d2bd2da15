import PostalMime from "postal-mime";
import { onTestFinished, vi } from "vitest";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { watchJobs } from "@/lib/operations/jobs/watch";
import { collectNews } from "@/lib/operations/notify/collect";
import { deliverNext } from "@/lib/operations/notify/deliver";
import { queueDigest } from "@/lib/operations/notify/digest";
import { listChannels } from "@/lib/operations/notify/list";
import { queueReminders } from "@/lib/operations/notify/remind";
import { testChannel } from "@/lib/operations/notify/test";
import * as notifying from "@/lib/server/notifier";
import { driving } from "@/tests/guards/support";
import { CLI, startGate } from "@/tests/support/gate";
import { startHttpTarget, startMailTarget } from "@/tests/support/targets";

export const HOOK_SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
export const TYPES = ["email", "slack", "ntfy", "webhook"];

/** A loopback target whose `answer` a test can change. `taken` are the requests that got a 2xx. */
export async function startReceiver() {
  const receiver = { answer: { status: 200, headers: {}, body: "ok" } as object, taken: [] };
  const target = await startHttpTarget(async (_request, response, received) => {
    const { status = 200, headers = {}, body = "", after = null } = receiver.answer as never;
    await after;
    if (status < 300) receiver.taken.push(received);
    response.writeHead(status, headers).end(body);
  });
  onTestFinished(target.close);
  return Object.assign(receiver, target);
}

/** Does every duty that is due. Where the server notifies by itself too, it waits for what that has begun. */
export async function settle(gate) {
  const { read } = gate.store;
  await sweepDeadlines(gate);
  await watchJobs(gate);
  await collectNews(gate);
  await queueReminders(gate);
  await queueDigest(gate);
  await vi.waitUntil(
    async () => {
      for (const name of await read.dueChannels(gate.now())) while (await deliverNext(gate, name));
      const isIdle = (await read.dueChannels(gate.now())).length === 0;
      return isIdle && (await read.channels()).every(({ lease }) => lease === null);
    },
    { interval: 5, timeout: 30_000 },
  );
}

/**
 * A gate with a channel of each given type, named like it, and a connector `crm`. Every address is a loopback mock
 * that the policy knows only as a secret. What shares a message depends on when the news is collected, so only the
 * test does that, on every node, unless the server is to notify `byItself`.
 */
export async function startChannels(
  engine,
  { policy = "", types = ["webhook"], at = "2099-01-05T09:00:00Z", byItself = false } = {},
) {
  if (!byItself) {
    const notifier = vi.spyOn(notifying, "notifier").mockReturnValue(async () => {});
    onTestFinished(() => notifier.mockRestore());
  }
  const [slack, ntfy, webhook, crm] = await Promise.all([1, 2, 3, 4].map(startReceiver));
  const mailOptions = {};
  const mail = await startMailTarget(mailOptions);
  onTestFinished(mail.close);
  const secrets = {
    SMTP: mail.url,
    SLACK: `${slack.url}/services/T1/B2/a-long-slack-credential`,
    NTFY: `${ntfy.url}/a-long-private-topic`,
    NTFY_TOKEN: "tk_of_the_phone",
    HOOK_URL: `${webhook.url}/hook/?source=gate`,
    HOOK: HOOK_SECRET,
  };
  const settings = {
    email: 'url: "${secret.SMTP}", from: gate@example.com, to: [ops@example.com, lead@example.com]',
    slack: 'url: "${secret.SLACK}"',
    ntfy: 'url: "${secret.NTFY}", token: "${secret.NTFY_TOKEN}"',
    webhook: 'url: "${secret.HOOK_URL}", secret: "${secret.HOOK}"',
  };
  const env = Object.fromEntries(Object.entries(secrets).map(([name, value]) => [`HOLDPOINT_SECRET_${name}`, value]));
  const world = await startGate(engine, { env });
  const { gate, clock } = world;
  clock.advance(Date.parse(at) - clock.now());

  /** `more` is added to the settings of each channel. */
  const apply = (text, chosen = types, more = "") =>
    world.applyPolicy(`
connectors: {crm: {type: http, baseUrl: "${crm.url}"}}
channels:
${chosen.map((type) => `  ${type}: {type: ${type}, ${settings[type]}${more}}`).join("\n")}
${text}`);
  await apply(policy);

  const agent = driving(world.agent);
  const hooks = () => webhook.taken.map(({ body }) => JSON.parse(body));
  const pass = async (ms = 0) => {
    clock.advance(ms);
    await settle(gate);
  };
  let held = 0;
  let read = 0;
  return {
    ...world,
    ...{ slack, ntfy, webhook, crm, mail, mailOptions, secrets, agent, apply, hooks, pass },
    /** Submits a request that equals no other. */
    ask: (action = "deploy", more = {}, wait = 0) => agent.submit({ action, payload: { n: ++held }, ...more }, wait),
    /** Lets that time pass, and gives the titles of the webhooks that have arrived since it was last asked. */
    async news(ms = 0) {
      await pass(ms);
      const titles = hooks()
        .slice(read)
        .map(({ data }) => data.title);
      read += titles.length;
      return titles;
    },
    mails: () => Promise.all(mail.messages.map(({ raw }) => PostalMime.parse(raw))),
    view: async (name = "webhook") => (await listChannels(gate, CLI)).channels.find((channel) => channel.name === name),
    sendTest: (name = "webhook", actor = CLI) => testChannel(gate, actor, { name }),
  };
}
