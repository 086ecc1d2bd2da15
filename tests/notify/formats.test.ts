import fc from "fast-check";
import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { ntfyBody, slackBody, webhookBody } from "@/lib/messages/formats";
import { fit, inert } from "@/lib/messages/text";
import { messageFor } from "@/lib/messages/wording";
import { getOverview } from "@/lib/operations/requests/overview";
import { CLI } from "@/tests/support/gate";
import { HOOK_SECRET, startChannels, TYPES } from "./support";

const SENDING = "actions: {deploy: {connector: crm, call: POST /deploy}}";

/** All that reached a channel, as text. Mail is decoded first. */
async function received(world, type) {
  if (type === "email") return (await world.mails()).map(({ subject, text }) => `${subject}\n${text}`).join("\n");
  return world[type].received.map(({ body }) => body).join("\n");
}

test("a held request reaches each kind of channel in its own form, with a link to that request", async () => {
  const world = await startChannels("sqlite", { types: TYPES });
  const request = await world.ask("email.send");
  await world.pass();
  const title = "Approval needed: support asks for email.send";

  const [mail] = await world.mails();
  expect(world.mail.messages).toMatchObject([{ recipients: ["ops@example.com", "lead@example.com"] }]);
  expect(mail).toMatchObject({ subject: `[Holdpoint] ${title}`, from: { address: "gate@example.com" } });
  expect(mail.text.split("\n")).toContain(request.url);

  const [slack] = world.slack.received;
  expect(slack.url).toBe("/services/T1/B2/a-long-slack-credential");
  expect(JSON.parse(slack.body).blocks.map(({ text }) => [text.type, text.text])).toEqual([
    ["plain_text", title],
    ["plain_text", expect.stringMatching(/^Nothing runs until a person approves it\. It expires at 6 Jan 2099/)],
    ["mrkdwn", `<${request.url}|Open in Holdpoint>`],
  ]);

  const [ntfy] = world.ntfy.received;
  expect(ntfy).toMatchObject({ method: "POST", url: "/", headers: { authorization: "Bearer tk_of_the_phone" } });
  expect(JSON.parse(ntfy.body)).toMatchObject({
    topic: "a-long-private-topic",
    title,
    click: request.url,
    priority: 4,
  });

  const [{ url, body, headers }] = world.webhook.received;
  expect(url).toBe("/hook/?source=gate");
  expect(new Webhook(HOOK_SECRET).verify(body, headers as never)).toMatchObject({
    type: "request.held",
    timestamp: expect.stringMatching(/^2099-01-05T/),
    data: { title, url: request.url, count: 1, items: [{ id: request.id, agent: "support", action: "email.send" }] },
  });
  expect(() => new Webhook(HOOK_SECRET).verify(`${body} `, headers as never)).toThrow(/No matching signature/);
});

describe.each(TYPES)("%s", (type) => {
  test("case 36: a token in an action is in no notification, and reaches the target intact", async () => {
    const world = await startChannels("sqlite", { types: [type], policy: SENDING });
    const token = "Bearer dummy-4f9a7c";
    const words = { payload: { command: `curl -H '${token}'` }, reason: token, context: { cwd: token } };
    const request = await world.ask("deploy", words);
    await world.ask(`use ${world.secrets.NTFY_TOKEN}`);
    await world.pass();
    world.crm.answer = { status: 401, body: `${token} is not valid` };
    await world.reviewer.approve(request, token);
    await world.agent.read(request.id, 30);
    await world.pass(10_000);

    expect(world.crm.received[0].body).toContain(token);
    const text = await received(world, type);
    expect(text).toMatch(/use \[redacted\].*Needs attention|Needs attention.*use \[redacted\]/s);
    for (const hidden of ["dummy", "curl", "not valid", ...Object.values(world.secrets)])
      expect(text).not.toContain(hidden);
  });

  test("a name that an agent chose is no link, mention or header", async () => {
    const world = await startChannels("sqlite", { types: [type] });
    await world.ask("<!channel> <https://evil.example|*ok*> @here =?utf-8?q?x?=");
    await world.pass();
    const text = type === "webhook" ? world.hooks()[0].data.title : await received(world, type);
    expect(text).toContain("https[:]//evil[.]example|*ok*");
    expect(text).toContain("[@]here =[?]utf-8?q?x?=");
    expect(text).not.toContain("evil.example");
    if (type === "slack") expect(text.match(/<[^|>]*/g)).toEqual([expect.stringContaining(`<${world.url}/requests/`)]);
  });
});

test("case 35: a long payload gives a short message with a link, and Slack's 200 with ok false shows", async () => {
  const { gate, agent, slack, ask, pass, view } = await startChannels("sqlite", { types: ["slack"] });
  slack.answer = { status: 200, body: '{"ok":false,"error":"invalid_blocks"}' };
  const request = await ask("deploy", { payload: { text: "x".repeat(10_000) } });
  await pass();
  expect(slack.received[0].body.length).toBeLessThan(1000);
  expect(slack.received[0].body).toContain(request.url);
  expect(await view("slack")).toMatchObject({
    state: "broken",
    fault: "The channel slack answered 200, but did not take the message. Slack's error is invalid_blocks.",
    waiting: [{ event: "request.held", attempts: 1 }],
  });
  expect(await getOverview(gate, CLI)).toMatchObject({ brokenChannels: 1, pending: 1 });
  expect((await agent.read(request.id)).status).toBe("pending_approval");

  slack.answer = { status: 200, body: '{"ok":true}' };
  await pass(400_000);
  expect(await view("slack")).toMatchObject({ state: "ok", fault: null, waiting: [] });
});

test("names that are no address stay as they are", () => {
  for (const name of ["email.send", "Bash", "mcp__files__read_file", "run:42", "v1.2"]) expect(inert(name)).toBe(name);
  expect(["evil.com", "www.evil.test", "10.0.0.1"].map(inert)).toEqual([
    "evil[.]com",
    "www[.]evil[.]test",
    "10[.]0[.]0[.]1",
  ]);
});

test("a text is cut only when it does not fit, and between characters", () => {
  expect(["ab😀", "ab😀c"].map((text) => fit(text, 4))).toEqual(["ab😀", "ab…"]);
});

test("whatever a job printed, each message is within its service's limits after escaping", () => {
  const piece = fc.oneof(
    fc.constantFrom("&", "<", "😀", '"', "\n", "\0", "ü"),
    fc.string({ unit: "binary", minLength: 1 }),
  );
  const check = (text, times) => {
    const output = text.repeat(times);
    const job = { event: "job.succeeded", count: 1, job: "j", agent: "a", run: "r", detail: "Done.", output };
    const held = {
      event: "request.held",
      count: 1,
      waiting: 1,
      items: [{ id: "1", agent: "a", action: "&".repeat(128) }],
    };
    for (const notice of [job, held]) {
      const message = messageFor(notice as never, { publicUrl: "http://gate.test", timezone: "UTC" });
      for (const { type, text } of JSON.parse(slackBody(message)).blocks) {
        expect(text.text.length).toBeLessThanOrEqual(type === "header" ? 150 : 3000);
        if (text.type === "plain_text") expect(text.text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)/);
      }
      expect(Buffer.byteLength(JSON.parse(ntfyBody(message)).message)).toBeLessThanOrEqual(4096);
      expect(Buffer.byteLength(webhookBody(message, "2099-01-05T09:00:00Z"))).toBeLessThan(20_000);
    }
  };
  fc.assert(fc.property(piece, fc.integer({ min: 1, max: 9000 }), check), { seed: 35, numRuns: 40 });
});
