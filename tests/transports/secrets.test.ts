import { describe, expect, test } from "vitest";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import { freePort } from "@/tests/support/ports.mjs";
import { type HttpHandler, startHttpTarget, startMailTarget } from "@/tests/support/targets";
import { closing, httpCall, httpConnector, mail, mailConnector, post, transportsWith, WRITE } from "./fixtures";

const TOKEN = "tok_Zx81-dummy/value+42";
const env = { HOLDPOINT_SECRET_CRM: TOKEN };
const headers = { Authorization: "Bearer ${secret.CRM}" };
const targetWith = async (handler?: HttpHandler) => closing(await startHttpTarget(handler));

describe("a reference", () => {
  test("reads only its own variable, and an unset or empty one stops the call", async () => {
    const target = await targetWith();
    const connector = httpConnector(`${target.url}/\${secret.PATH}`, {
      headers: { ...headers, Again: "${secret.CRM}" },
    });
    const transports = transportsWith({ CRM: "x", PATH: "x", HOLDPOINT_SECRET_PATH: "" });
    expect(transports.missingSecrets(connector)).toEqual(["HOLDPOINT_SECRET_PATH", "HOLDPOINT_SECRET_CRM"]);
    const detail = expect.stringContaining("HOLDPOINT_SECRET_PATH and HOLDPOINT_SECRET_CRM");
    expect(await transports.send(connector, httpCall(connector), WRITE)).toMatchObject({
      kind: "needs_person",
      fault: "missing_secret",
      detail,
    });
    expect(await transports.probe(connector)).toEqual({ ok: false, detail });
    expect(target.connections()).toBe(0);
    expect(transportsWith({ ...env, HOLDPOINT_SECRET_PATH: "v1" }).missingSecrets(connector)).toEqual([]);
  });

  test("is filled in for the connector and never for the call", async () => {
    const target = await targetWith();
    const connector = httpConnector("${secret.URL}/v1", { headers });
    const call = httpCall(connector, "/${secret.CRM}", {
      body: "${secret.CRM}",
      headers: { "X-Own": "${secret.CRM}" },
    });
    await transportsWith({ HOLDPOINT_SECRET_CRM: "$&${secret.URL}", HOLDPOINT_SECRET_URL: target.url }).send(
      connector,
      call,
      WRITE,
    );
    expect(target.received).toMatchObject([
      { url: "/v1/${secret.CRM}", body: "${secret.CRM}", headers: { authorization: "Bearer $&${secret.URL}" } },
    ]);
    expect(target.received[0].headers).not.toHaveProperty("x-own");
  });

  test("whose value has changed is sent with the new one", async () => {
    const target = await targetWith();
    const connector = httpConnector(target.url, { headers });
    const changing = { ...env };
    const transports = transportsWith(changing);
    await transports.send(connector, httpCall(connector), WRITE);
    changing.HOLDPOINT_SECRET_CRM = "renewed-token";
    await transports.send(connector, httpCall(connector), WRITE);
    expect(target.received.map((each) => each.headers.authorization)).toEqual([
      `Bearer ${TOKEN}`,
      "Bearer renewed-token",
    ]);
  });

  test.each([
    ["CRM", "hidden\n"],
    ["CRM", "hidden\r\nX-Other: 1"],
    ["CRM", "hidden€"],
    ["URL", "hidden"],
    ["URL", "ftp://127.0.0.1:PORT/hidden"],
    ["URL", "http://127.0.0.1:PORT/hidden value"],
    ["URL", "http://127.0.0.1:PORT/?key=hidden"],
  ])("to %s with the unusable value %j needs a person, who is told the variable alone", async (name, value) => {
    const target = await targetWith();
    const variable = `HOLDPOINT_SECRET_${name}`;
    const secrets = { ...env, HOLDPOINT_SECRET_URL: target.url, [variable]: value.replace("PORT", `${target.port}`) };
    const outcome = await post(httpConnector("${secret.URL}", { headers }), secrets);
    expect(outcome).toMatchObject({
      kind: "needs_person",
      fault: "invalid_connector",
      detail: expect.stringContaining(variable),
    });
    expect(outcome.detail).not.toContain("hidden");
    expect(target.connections()).toBe(0);
  });
});

describe("an echo", () => {
  test("case 36: the target gets the token intact, and the outcome does not hold it", async () => {
    const target = await targetWith((request, response) => {
      const location = `/login?token=${encodeURIComponent(TOKEN)}`;
      response.writeHead(302, { location }).end(JSON.stringify({ got: request.headers.authorization }));
    });
    const { result } = await post(httpConnector(target.url, { headers }), env);
    expect(target.received[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
    expect(result).toBe('{"status":302,"body":{"got":"Bearer [redacted]"},"location":"/login?token=[redacted]"}');
  });

  test("of a credential typed into the policy, or of another connector's secret, is redacted", async () => {
    const target = await targetWith((request, response) => response.end(`${request.headers.authorization}, ${TOKEN}`));
    const { result } = await post(
      httpConnector(target.url, { headers: { Authorization: "Bearer typed-in-token" } }),
      env,
    );
    expect(JSON.parse(result).body).toBe("Bearer [redacted], [redacted]");
  });

  test("of a URL's password, its Basic form or the token in its path is redacted", async () => {
    const target = await targetWith((request, response) =>
      response.end(`${request.headers.authorization} p@ss1 ${request.url}`),
    );
    const url = `http://bot:p%40ss1@127.0.0.1:${target.port}/hook/0123456789abcdefgh`;
    const { result } = await post(httpConnector("${secret.URL}"), { HOLDPOINT_SECRET_URL: url });
    expect(target.received[0].headers.authorization).toBe(`Basic ${btoa("bot:p@ss1")}`);
    expect(JSON.parse(result).body).toBe("Basic [redacted] [redacted] [redacted]/payments");
  });

  test("of the password inside a Basic secret is redacted", async () => {
    const target = await targetWith((_request, response) => response.end("wrong password hunter22"));
    const connector = httpConnector(target.url, { headers: { Authorization: "Basic ${secret.LOGIN}" } });
    const { result } = await post(connector, { HOLDPOINT_SECRET_LOGIN: btoa("bot:hunter22") });
    expect(JSON.parse(result).body).toBe("wrong password [redacted]");
  });

  test("across the 4 MiB limit leaves no half behind", async () => {
    const target = await targetWith((_request, response) => response.end(".".repeat(MAX_BODY_BYTES - 15) + TOKEN));
    const { result } = await post(httpConnector(target.url), env);
    expect(result.slice(-32)).toBe('...[redacted]","truncated":true}');
  });

  test("in a mail server's refusal is redacted, also where the detail is cut", async () => {
    const login = { user: "agent", pass: "pw1" };
    const text = `No ${btoa("\0agent\0pw1")} pw1 ${".".repeat(410)}${TOKEN} ${".".repeat(99)}`;
    const target = closing(await startMailTarget({ login, failAt: { stage: "login", code: 535, text } }));
    const outcome = await mail(mailConnector("${secret.SMTP}"), {}, { ...env, HOLDPOINT_SECRET_SMTP: target.url });
    expect(outcome.detail).toContain("535 No");
    expect(JSON.stringify(outcome)).not.toMatch(/pw1|tok_|YWdlbnQ|GFnZW50/);
  });

  test("of a secret host by the network's own error does not happen", async () => {
    const { detail } = await post(httpConnector("${secret.URL}"), {
      HOLDPOINT_SECRET_URL: `http://127.0.0.1:${await freePort()}`,
    });
    expect(detail).toBe("There is no working connection to crm (ECONNREFUSED); nothing was delivered.");
  });
});
