import { describe, expect, onTestFinished, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { findUnboundSecrets } from "@/lib/policy/secret-bindings";
import { ENGINES } from "@/tests/support/engines";
import { startHttpTarget } from "@/tests/support/targets";
import { startEditor } from "./support";

const TOKEN = "crm-token-0123456789";

const policyFor = (url) => `connectors:
  crm: { type: http, baseUrl: "${url}", headers: { Authorization: "Bearer \${secret.CRM}" } }
actions:
  ticket.get: { connector: crm, call: GET /tickets }
rules:
  - { id: reads, action: ticket.get, effect: allow }
`;

async function startWithTargets(engine) {
  const [crm, other] = [await startHttpTarget(), await startHttpTarget()];
  onTestFinished(crm.close);
  onTestFinished(other.close);
  const world = await startEditor(engine, policyFor(crm.url), { HOLDPOINT_SECRET_CRM: TOKEN });
  const call = () => world.agent.submit({ action: "ticket.get", payload: {} }, 10);
  return { ...world, crm, other, call };
}

describe.each(ENGINES)("the origins of secrets on %s", (engine) => {
  test("F38: a session sends a secret to a new origin only with its value, which is not stored", async () => {
    const { editor, crm, other, call, reviewer, gate } = await startWithTargets(engine);
    const moved = { text: policyFor(other.url), base: 1 };
    expect((await editor.checkDraft(moved)).warnings).toEqual([
      { line: 2, message: expect.stringContaining(`CRM is not set up to go to ${other.url}`) },
    ]);
    expect((await editor.previewDraft(moved)).unboundSecrets).toMatchObject([{ name: "CRM", origin: other.url }]);
    for (const secrets of [undefined, { CRM: "" }, { CRM: TOKEN.slice(0, -1) }, { OTHER: TOKEN }])
      await expect(editor.applyPolicy({ ...moved, secrets })).rejects.toMatchObject({ code: "forbidden" });
    await call();
    expect([crm.received.length, other.received.length]).toEqual([1, 0]);

    await editor.applyPolicy({ ...moved, secrets: { CRM: TOKEN } });
    await call();
    expect(other.received[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
    const log = (await reviewer.get("/audit/export")).text;
    expect(log).toContain(`"secretsSentTo":["CRM ${other.url}"]`);
    expect(log + (await gate.store.read.policy()).text).not.toContain(TOKEN);
  });

  test("F38: a rollback undoes a page's removal of a secret, but not the command line's move", async () => {
    const { editor, other, applyPolicy } = await startWithTargets(engine);
    await editor.applyPolicy({ text: "default: block", base: 1 });
    expect((await editor.rollBackPolicy({ version: 1, base: 2 })).version).toBe(3);

    await applyPolicy(policyFor(other.url));
    await expect(editor.rollBackPolicy({ version: 1, base: 4 })).rejects.toMatchObject({ code: "forbidden" });
    expect((await editor.rollBackPolicy({ version: 1, base: 4, secrets: { CRM: TOKEN } })).version).toBe(5);
  });
});

test("F38: a session cannot set up a secret that the server will get only later", async () => {
  const { editor, crm } = await startWithTargets("sqlite");
  const text = policyFor(crm.url).replace("secret.CRM", "secret.LATER");
  await expect(editor.applyPolicy({ text, base: 1, secrets: { LATER: "a guess" } })).rejects.toMatchObject({
    code: "forbidden",
    detail: expect.stringContaining("holdpoint policy apply"),
  });
});

test("F38: a refusal does not quote a typed-in password that stands before a secret", async () => {
  const mail =
    'connectors: { mail: { type: smtp, url: "smtp://me:hidden-word@${secret.HOST}", from: me@example.com } }';
  const { editor, applyPolicy } = await startEditor("sqlite", mail);
  const rollback = { text: (await editor.showPolicy()).text, base: 1 };
  await applyPolicy("default: block");
  const preview = await editor.previewDraft(rollback);
  expect(preview.unboundSecrets).toMatchObject([{ name: "HOST" }]);
  expect(JSON.stringify([preview, await editor.checkDraft(rollback)])).not.toContain("hidden");
});

test("F38: a condition on an answer sees neither a secret that the target echoes nor its cookie", async () => {
  const crm = await startHttpTarget(({ headers }, response) =>
    response.writeHead(200, { "x-echo": headers.authorization, "set-cookie": "session=abc" }).end("{}"),
  );
  onTestFinished(crm.close);
  const { agent, editor } = await startEditor("sqlite", policyFor(crm.url), { HOLDPOINT_SECRET_CRM: TOKEN });
  const conditions = [
    ["headers['x-echo'].startsWith('Bearer crm')", "completed"],
    ["'set-cookie' in headers", "completed"],
    ["headers['x-echo'] == 'Bearer [redacted]'", "failed"],
  ];
  for (const [index, [condition, status]] of conditions.entries()) {
    const text = policyFor(crm.url).replace("GET /tickets", `GET /tickets, refusedWhen: "${condition}"`);
    await editor.applyPolicy({ text, base: index + 1 });
    expect((await agent.submit({ action: "ticket.get", payload: { index } }, 10)).status, condition).toBe(status);
  }
});

const TRUSTED = compilePolicy(
  `connectors:
  crm: { type: http, baseUrl: "https://crm.example.com/v1", headers: { Authorization: "Bearer $A" } }
  own: { type: http, baseUrl: "$URL", query: { key: "$B" } }
  bot: { type: http, baseUrl: "https://bots.example.com/bot$C" }
  mail: { type: smtp, url: "smtp://me:$D@mail.example.com", from: me@example.com }
  tool: { type: mcp, command: [tool], env: { TOKEN: "$E" } }`.replace(/\$([A-Z]+)/g, "${secret.$1}"),
);

const unbound = (text) =>
  findUnboundSecrets(compilePolicy(text.replace(/\$([A-Z]+)/g, "${secret.$1}")), [TRUSTED]).map(({ name }) => name);
const http = (settings) => `connectors: { x: { type: http, ${settings} } }`;
const smtp = (url) => `connectors: { x: { type: smtp, url: "${url}", from: me@example.com } }`;

test.each([
  ["another host", http('baseUrl: "https://other.example.com", headers: { Authorization: "$A" }'), "A"],
  ["another port", http('baseUrl: "https://crm.example.com:8443", headers: { Authorization: "$A" }'), "A"],
  ["plain http", http('baseUrl: "http://crm.example.com", headers: { Authorization: "$A" }'), "A"],
  ["a host that a secret names", http('baseUrl: "$URL", headers: { Authorization: "$A" }'), "A"],
  ["a host's name", http('baseUrl: "https://$A.example.com"'), "A"],
  ["a longer host", http('baseUrl: "$URL.example.com"'), "URL"],
  ["a path at its own origin", http('baseUrl: "https://crm.example.com/notes/$A"'), "A"],
  ["another path at its own origin", http('baseUrl: "https://bots.example.com/notes/$C"'), "C"],
  ["a parameter at its own origin", http('baseUrl: "$URL", query: { text: "$B" }'), "B"],
  ["an ordinary header at its own origin", http('baseUrl: "https://crm.example.com", headers: { Title: "$A" }'), "A"],
  ["a host, after a command had it", http('baseUrl: "https://crm.example.com", headers: { Token: "$E" }'), "E"],
  ["another mail server", smtp("smtp://me:$D@other.example.com"), "D"],
  ["a mail server's login", smtp("$URL@other.example.com"), "URL"],
  ["an MCP server", 'connectors: { x: { type: mcp, url: "https://other.example.com", headers: { Key: "$A" } } }', "A"],
  ["a channel's address", 'channels: { x: { type: slack, url: "https://other.example.com/?a=$A" } }', "A"],
  ["a channel's token", 'channels: { x: { type: ntfy, url: "https://other.example.com/t", token: "$A" } }', "A"],
  ["a signature", 'channels: { x: { type: webhook, url: "https://other.example.com", secret: "$A" } }', "A"],
  [
    "a mail channel",
    'channels: { x: { type: email, url: "smtp://me:$D@other.example.com", from: a@example.com, to: b@example.com } }',
    "D",
  ],
  ["the heartbeat", 'heartbeat: { url: "https://other.example.com/$A" }', "A"],
  ["the classifier", 'injection: { classifier: { url: "https://other.example.com", model: m, apiKey: "$A" } }', "A"],
  [
    "an agent's classifier",
    'agents: { a: { injection: { classifier: { url: "https://other.example.com", model: m, apiKey: "$A" } } } }',
    "A",
  ],
])("F38: a secret is not set up to go to %s", (_name, text, secret) => {
  expect(unbound(text)).toEqual([secret]);
});

test.each([
  ["another path and header", http('baseUrl: "https://CRM.example.com:443/v2", headers: { X-Api-Key: "$A" }')],
  ["a path after a secret address", http('baseUrl: "$URL/v2", query: { key: "$B" }')],
  ["a channel on its mail server", smtp("smtp://me:$D@mail.example.com?requireTLS=true")],
  ["the address that it is itself", 'channels: { x: { type: slack, url: "$SLACK" } }\nheartbeat: { url: "$MONITOR" }'],
])("F38: a secret may go to %s", (_name, text) => {
  expect(unbound(text)).toEqual([]);
});
