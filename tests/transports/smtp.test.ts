import net from "node:net";
import PostalMime from "postal-mime";
import { describe, expect, test } from "vitest";
import { until } from "@/tests/api/support";
import { freePort } from "@/tests/support/ports.mjs";
import { listen, type MailTargetOptions, startMailTarget } from "@/tests/support/targets";
import { closing, mail, mailConnector, makeCertificate, resolveNames, transportsWith, trust } from "./fixtures";

const targetWith = async (options?: MailTargetOptions) => closing(await startMailTarget(options));
const login = { user: "agent", pass: "p@ss/w#rd?%41" };

describe("a mail", () => {
  test("arrives as shown, for exactly its recipients, with Bcc in no header", async () => {
    const target = await targetWith();
    const body = "Grüße\n.\n..two dots\n";
    const call = { cc: ["team@example.com"], bcc: ["audit@example.com"], replyTo: ["desk@example.com"] };
    const content = { from: "Support <agent@example.com>", subject: "Ärger #4821", body, html: "<p>Hi</p>" };
    const outcome = await mail(mailConnector(target.url), { ...call, ...content });
    const recipients = ["boss@example.com", "team@example.com", "audit@example.com"];
    expect(outcome).toMatchObject({ kind: "success", fault: null });
    expect(JSON.parse(outcome.result)).toEqual({
      messageId: "<req_1@example.com>",
      accepted: recipients,
      rejected: [],
      response: expect.stringMatching(/^250 /),
    });
    expect(target.messages).toMatchObject([{ from: "agent@example.com", recipients }]);
    expect(target.messages[0].raw).not.toMatch(/audit@|^bcc/im);
    const parsed = await PostalMime.parse(target.messages[0].raw);
    expect(parsed).toMatchObject({
      messageId: "<req_1@example.com>",
      subject: "Ärger #4821",
      replyTo: [{ address: "desk@example.com" }],
    });
    expect([parsed.text.trimEnd(), parsed.html.trimEnd()]).toEqual([body.trimEnd(), "<p>Hi</p>"]);
  });

  test("keeps text as text: no new header, no file, no secret", async () => {
    const target = await targetWith();
    const html = `<img src="file://${import.meta.filename}">`;
    const call = { subject: "Hi\r\nBcc: other@example.com", body: "${secret.A}", html };
    await mail(mailConnector(target.url), call, { HOLDPOINT_SECRET_A: "never-in-a-mail" });
    const parsed = await PostalMime.parse(target.messages[0].raw);
    expect([parsed.bcc, parsed.attachments, parsed.text.trim(), parsed.html.trim()]).toEqual([
      undefined,
      [],
      "${secret.A}",
      html,
    ]);
  });

  test("with an empty body is sent, and one with a line break in an address is not", async () => {
    const target = await targetWith();
    expect((await mail(mailConnector(target.url), { body: "" })).kind).toBe("success");
    const outcome = await mail(mailConnector(target.url), { recipients: ["a@example.com\r\nRSET"] });
    expect(outcome).toMatchObject({ kind: "needs_person", fault: "invalid_call" });
    expect(target.messages).toHaveLength(1);
  });

  test.each([550, 450])("case 25: with one recipient refused by %i is partial and lists both", async (code) => {
    const target = await targetWith({ refuse: { "gone@example.com": code } });
    const outcome = await mail(mailConnector(target.url), { cc: ["gone@example.com"] });
    expect(outcome).toMatchObject({
      kind: "partial",
      fault: "recipients_refused",
      detail: expect.stringContaining("gone@example.com"),
    });
    expect(JSON.parse(outcome.result)).toMatchObject({
      accepted: ["boss@example.com"],
      rejected: [{ address: "gone@example.com", response: `${code} Refused` }],
    });
    expect(target.messages).toMatchObject([{ recipients: ["boss@example.com"] }]);
  });

  test("with every recipient refused lists them all", async () => {
    const target = await targetWith({ refuse: { "boss@example.com": 550, "gone@example.com": 550 } });
    const outcome = await mail(mailConnector(target.url), { cc: ["gone@example.com"] });
    expect(outcome).toMatchObject({ kind: "needs_person", fault: "smtp_550" });
    expect(JSON.parse(outcome.result)).toMatchObject({
      accepted: [],
      rejected: [{ address: "boss@example.com" }, { address: "gone@example.com" }],
    });
  });
});

describe("a fault", () => {
  const stages = ["greeting", "login", "sender", "recipient", "end"] as const;

  test.each(stages)("at the %s is passing with 4xx and needs a person with 5xx", async (stage) => {
    for (const [code, kind] of [
      [421, "passing"],
      [451, "passing"],
      [554, "needs_person"],
    ] as const) {
      const target = await targetWith({ login, failAt: { stage, code } });
      expect(await mail(mailConnector(target.url))).toMatchObject({ kind, fault: `smtp_${code}` });
      expect([target.connections(), target.messages]).toEqual([1, []]);
    }
  });

  test.each(stages.slice(0, -1))("of a connection lost at the %s is passing", async (dropAt) => {
    const target = await targetWith({ login, dropAt });
    expect(await mail(mailConnector(target.url))).toMatchObject({ kind: "passing", fault: "no_connection" });
    expect([target.connections(), target.messages]).toEqual([1, []]);
  });

  test("of a connection lost in the middle of a long mail is passing", async () => {
    const target = await targetWith({ dropAt: "data" });
    const outcome = await mail(mailConnector(target.url), { body: "line of text\n".repeat(1_000_000) });
    expect(outcome).toMatchObject({ kind: "passing", fault: "no_connection" });
    expect(target.messages).toEqual([]);
  });

  test("case 8b: a connection lost after the final dot is unknown, and the mail is not sent again", async () => {
    const target = await targetWith({ dropAt: "end" });
    expect(await mail(mailConnector(target.url))).toMatchObject({
      kind: "no_answer",
      fault: "connection_lost",
      result: null,
    });
    expect([target.connections(), target.messages.length]).toEqual([1, 1]);
  });

  test.each([
    ["greeting", "passing", "no_connection", 0],
    ["recipient", "passing", "no_connection", 0],
    ["end", "no_answer", "timeout", 1],
  ] as const)("of silence at the %s is %s at the deadline", async (hangAt, kind, fault, delivered) => {
    const target = await targetWith({ hangAt });
    expect(await mail(mailConnector(target.url, { timeoutMs: 1500 }))).toMatchObject({ kind, fault });
    expect(target.messages).toHaveLength(delivered);
    await until(() => expect(target.sockets.size).toBe(0));
  });

  test("of a dead port is passing, and a server that is no mail server needs a person", async () => {
    expect(await mail(mailConnector(`smtp://127.0.0.1:${await freePort()}`))).toMatchObject({
      kind: "passing",
      fault: "no_connection",
    });
    const other = closing(await listen(net.createServer((socket) => socket.write("* OK\0 \x1b[0mIMAP\r\n"))));
    expect(await mail(mailConnector(`smtp://127.0.0.1:${other.port}`))).toMatchObject({
      kind: "needs_person",
      fault: "not_smtp",
    });
  });

  test("is told in one short line, whatever the server said", async () => {
    const server = net.createServer((socket) => socket.write(`554-no\0\x1b\u202e\r\n554 ${"😀".repeat(900)}\r\n`));
    const { detail } = await mail(mailConnector(`smtp://127.0.0.1:${closing(await listen(server)).port}`));
    expect(detail).toMatch(/^mail refused the connection with "554-no 554 \P{C}+$/u);
    expect(detail.length).toBeLessThanOrEqual(500);
  });
});

describe("login and TLS", () => {
  test("a wrong password needs a person and the right one works, also in a probe that sends nothing", async () => {
    const target = await targetWith({ login });
    const connector = mailConnector(`smtp://agent:\${secret.PASS}@127.0.0.1:${target.port}`);
    const [right, wrong] = [{ HOLDPOINT_SECRET_PASS: login.pass }, { HOLDPOINT_SECRET_PASS: "guess" }];
    expect(await transportsWith(right).probe(connector)).toEqual({
      ok: true,
      detail: "mail accepts the login, without TLS.",
    });
    expect(await transportsWith(wrong).probe(connector)).toEqual({ ok: false, detail: expect.stringContaining("535") });
    expect(await mail(connector, {}, wrong)).toMatchObject({ kind: "needs_person", fault: "smtp_535" });
    expect(target.messages).toEqual([]);
    expect((await mail(connector, {}, right)).kind).toBe("success");
  });

  test.each([false, true])("a certificate must be trusted (TLS from the start: %s)", async (implicit) => {
    const certificate = makeCertificate();
    const target = await targetWith({ login, tls: { ...certificate, implicit } });
    expect(await mail(mailConnector(target.url))).toMatchObject({ kind: "needs_person", fault: "bad_certificate" });
    expect(target.logins).toEqual([]);
    trust(certificate);
    expect((await mail(mailConnector(target.url))).kind).toBe("success");
    expect(target.logins).toEqual([{ ...login, secure: true }]);
  });

  test("a login goes to a host that is not loopback only over TLS", async () => {
    resolveNames(true);
    const certificate = makeCertificate("DNS:mail.example.test");
    trust(certificate);
    const [plain, secure] = [await targetWith({ login }), await targetWith({ login, tls: certificate })];
    const remote = (url: string) => mailConnector(url.replace("127.0.0.1", "mail.example.test"));
    expect(await mail(remote(plain.url))).toMatchObject({ kind: "needs_person", fault: "tls_failed" });
    expect((await mail(remote(`${plain.url}?ignoreTLS=true`))).fault).toBe("invalid_connector");
    expect(plain.logins).toEqual([]);
    expect((await mail(remote(secure.url))).kind).toBe("success");
    expect((await mail(remote((await targetWith()).url))).kind).toBe("success");
  });

  test("the URL may demand TLS or decline it, and nothing else", async () => {
    const [plain, selfSigned] = [await targetWith(), await targetWith({ tls: makeCertificate() })];
    expect((await mail(mailConnector(`${plain.url}?requireTLS=true`))).fault).toBe("tls_failed");
    expect((await mail(mailConnector(plain.url.replace("smtp", "smtps")))).fault).toBe("tls_failed");
    expect((await mail(mailConnector(`${selfSigned.url}?tls.rejectUnauthorized=false`))).fault).toBe(
      "invalid_connector",
    );
    expect([plain.messages, selfSigned.messages]).toEqual([[], []]);
    expect((await mail(mailConnector(`${selfSigned.url}?ignoreTLS=true`))).kind).toBe("success");
  });
});
