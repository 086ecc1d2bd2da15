import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Redactor } from "@/lib/transports/redactor";
import { createTransports } from "@/lib/transports/transports";

const SEEDED = { seed: 36, numRuns: 300 };

function knowing(...secrets: string[]) {
  const redactor = new Redactor();
  redactor.learn(secrets);
  return redactor;
}

const redact = (secret: string, json: string) => createTransports({ HOLDPOINT_SECRET_A: secret }).redact(json);
const jsonEscape = (text: string) => JSON.stringify(text).slice(1, -1).replaceAll("/", "\\/");
const htmlEscape = (text: string) =>
  text.replace(/[&<>"']/g, (sign) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#039;" })[sign]);

const SPELLINGS: Record<string, (text: string) => string> = {
  "as it is": String,
  "JSON-escaped": jsonEscape,
  "JSON-escaped twice": (text) => jsonEscape(jsonEscape(text)),
  "\\u-escaped": (text) => text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  "percent-encoded": encodeURIComponent,
  "percent-encoded twice": (text) => encodeURIComponent(encodeURIComponent(text)),
  "percent-encoded in every byte": (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&"),
  "form-encoded": (text) => new URLSearchParams({ a: text }).toString().slice(2),
  "HTML-escaped": htmlEscape,
  "as HTML numbers": (text) => text.replace(/./gsu, (sign) => `&#x${sign.codePointAt(0).toString(16)};`),
  "as JSON in a URL in HTML": (text) => htmlEscape(encodeURIComponent(jsonEscape(text))),
  "in hex": (text) => Buffer.from(text).toString("hex"),
  "in upper-case hex": (text) => Buffer.from(text).toString("hex").toUpperCase(),
  "in base64": (text) => Buffer.from(text).toString("base64"),
  "in base64, percent-encoded": (text) => encodeURIComponent(Buffer.from(text).toString("base64")),
  "in base64, wrapped": (text) =>
    Buffer.from(text)
      .toString("base64")
      .replace(/.{5}(?=.)/g, "$&\r\n"),
};

const awkward = fc.constantFrom(..."aZ09 \"'\\/+=&<>%;#_-é😀", "%41", "\\n", "&amp;");
const secrets = fc.string({ unit: awkward, minLength: 4, maxLength: 30 }).map((middle) => `sk${middle}Q7`);

describe("a secret is removed, and the text around it kept,", () => {
  test.each(Object.entries(SPELLINGS))("%s", (_name, spell) => {
    const property = fc.property(secrets, (secret) => {
      const text = `50%25 &lt; \\" é\n${spell(secret)}\nand ${spell(secret)}.`;
      expect(knowing(secret).text(text)).toBe('50%25 &lt; \\" é\n[redacted]\nand [redacted].');
    });
    fc.assert(property, SEEDED);
  });

  test.each(["base64", "base64url"] as const)("inside longer %s at any alignment", (encoding) => {
    const property = fc.property(secrets, fc.nat(5), fc.nat(5), (secret, before, after) => {
      const around = (middle: Buffer) =>
        Buffer.concat([Buffer.alloc(before), middle, Buffer.alloc(after)]).toString(encoding);
      // With zero bytes around it, any character but A would hold bits of the secret.
      expect(knowing(secret).text(around(Buffer.from(secret)))).toMatch(/^A*\[redacted\]A*=*$/);
    });
    fc.assert(property, SEEDED);
  });

  test.each(Object.entries(SPELLINGS))("when a cut goes through it %s", (_name, spell) => {
    const secret = 'sk_live/"4é2 <x>😀+0123456789';
    const bytes = Buffer.from(spell(secret));
    for (let length = 1; length <= bytes.length; length++) {
      const text = `got ${".".repeat(1000)}${bytes.subarray(0, length)}`;
      expect(knowing(secret).cutText(text)).toMatch(/^got \.+\[redacted\]$/);
    }
  });

  test("F38: and the end of a cut text does not tell whether a guess at its first characters was right", () => {
    const answerTo = (guess: string) => knowing("sk_live_0123456789").cutText(`${".".repeat(1000)}${guess}`);
    expect(answerTo("sk_live_0")).toBe(answerTo("sk_live_7"));
  });

  test("when it holds escapes of its own and is escaped again", () => {
    const secret = "sk\\n%0a&amp;aaaaQ7";
    expect(knowing(secret).text(SPELLINGS["as JSON in a URL in HTML"](secret))).toBe("[redacted]");
  });

  test("when it overlaps another", () => {
    expect(knowing("first-shared", "shared-second").text("(first-shared-second)")).toBe("([redacted])");
  });
});

describe("in JSON", () => {
  test("a secret goes from strings, keys and numbers, and all else keeps its digits and order", () => {
    const json = '{"2":10.50,"1":["\\u00312345678",12345678,9007199254740993],"12345678":1,"3132333435363738":2}';
    expect(redact("12345678", json)).toBe(
      '{"2":10.50,"1":["[redacted]","[redacted]",9007199254740993],"[redacted]":1,"[redacted] 2":2}',
    );
  });

  test("text that is no exact JSON becomes a string without the secret", () => {
    expect(JSON.parse(redact("dummy-token", '{"a":"\\u0064ummy-token","a":1}'))).toBe('{"a":"[redacted]","a":1}');
  });

  test("a value without a secret stays as it is", () => {
    const transports = createTransports({ HOLDPOINT_SECRET_A: "sk_dummy_token", HOLDPOINT_SECRET_B: "", OTHER: "a" });
    const property = fc.property(fc.json({ stringUnit: "binary" }), (json) => transports.redact(json) === json);
    fc.assert(property, SEEDED);
  });

  test("a secret under 8 characters goes only as a whole word, and one under 4 only from strings", () => {
    expect(redact("test", '{"test":"latest tests, a test."}')).toBe('{"[redacted]":"latest tests, a [redacted]."}');
    expect(redact("4821", "[4821,148210]")).toBe('["[redacted]",148210]');
    expect(redact("1", '{"1":1,"a":"1","b":"t_101"}')).toBe('{"1":1,"a":"[redacted]","b":"t_101"}');
    expect(redact("true", "[true]")).toBe("[true]");
  });

  test("the token of a whole header value and the password of a login go on their own", () => {
    expect(redact("Bearer dummy-token\n", '"dummy-token"')).toBe('"[redacted]"');
    expect(redact("bot:long-password", '"bot long-password"')).toBe('"bot [redacted]"');
    expect(redact("https://crm.example.com/v1", '"crm.example.com /v1"')).toBe('"crm.example.com /v1"');
  });
});
