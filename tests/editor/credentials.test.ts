import { describe, expect, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { maskPolicy } from "@/lib/policy/mask";
import { unmaskPolicy } from "@/lib/policy/unmask";
import { WITH_CREDENTIALS as TEXT } from "./credentials";

const mask = (text) => maskPolicy(text, compilePolicy(text));
const unmask = (draft, base = TEXT) => unmaskPolicy(draft, base, compilePolicy(base));
const MASKED = mask(TEXT);
const edited = (from, to) => {
  expect(MASKED).toContain(from);
  return MASKED.replace(from, to);
};

describe.each([
  ["LF", TEXT],
  ["CRLF", TEXT.replaceAll("\n", "\r\n")],
  ["CR", TEXT.replaceAll("\n", "\r")],
  ["a BOM", `\uFEFF${TEXT}`],
])("a policy with %s", (_name, text) => {
  test("shows no credential, not even in a comment, and comes back exactly", () => {
    expect(mask(text)).not.toContain("hidden");
    expect(mask(text)).toContain("crm.example.com/v1");
    expect(unmask(mask(text), text)).toBe(text);
  });

  test("keeps every credential through an edit", () => {
    const whole = unmask(mask(text).replace("db.drop", "db.wipe"), text);
    const [before, after] = [compilePolicy(text), compilePolicy(whole)];
    for (const part of ["connectors", "channels", "classifiers"]) expect(after[part]).toEqual(before[part]);
    expect(whole).toContain("Authorization: Bearer crm-hidden-key # crm-hidden-key is also in the safe");
    expect(whole).toContain("old-hidden-key");
    expect(after.rules[0].actions).toEqual(["db.wipe"]);
  });
});

test("another path on the same host keeps the credential, and a new one replaces it", () => {
  const crm = (draft) => compilePolicy(unmask(draft)).connectors.get("crm");
  expect(crm(edited("crm.example.com/v1", "crm.example.com/v2"))).toMatchObject({
    baseUrl: "https://crm.example.com/v2",
    headers: { Authorization: "Bearer crm-hidden-key" },
  });
  const replaced = unmask(edited('Authorization: "Bearer [redacted]" #', "Authorization: Bearer fresh-key #"));
  expect(replaced).toContain("Bearer fresh-key");
  expect(replaced).not.toContain("crm-hidden-key");
});

const ANCHORED = edited('X-Api-Key: "[redacted]"', 'X-Api-Key: &key "[redacted]"').replace("  crm:\n", "  crm: &crm\n");
const withConnector = (line) => ANCHORED.replace("actions:", `  ${line}\nactions:`);

test.each([
  ["another host", edited("crm.example.com", "other.example.com")],
  ["a longer host", edited("crm.example.com", "crm.example.com.other.example")],
  ["another port", edited("crm.example.com", "crm.example.com:8443")],
  ["plain http", edited("https://crm", "http://crm")],
  ["a host from a secret", edited("https://crm.example.com/v1", '"https://crm.example.com${secret.REST}"')],
  ["another mail server", edited("mail.example.com", "other.example.com")],
  ["another classifier", edited("models.example.com", "other.example.com")],
  ["another chat server", edited("chat.example.com", "other.example.com")],
  ["a header that is not masked", edited("X-Api-Key", "X-Note")],
  ["a renamed connector", MASKED.replace("  crm:", "  other:")],
  [
    "an alias in another connector",
    withConnector("b: { type: http, baseUrl: 'https://b.example', headers: { Key: *key } }"),
  ],
  ["a merged connector", withConnector("b: { <<: *crm, baseUrl: 'https://b.example' }")],
  ["a description", ANCHORED.replace("effect: block", "effect: block, description: *key")],
  ["a message about a fault", ANCHORED.replace("effect: block", "effect: *key")],
])("a kept credential cannot go to %s", (_name, draft) => {
  expect(() => unmask(draft)).toThrow(/^line \d+: .*Type the credential again/);
  expect(() => unmask(draft)).not.toThrow(/hidden/);
});

test("a credential that two connectors share by an alias stays with both", () => {
  const text = `connectors:
  a: { type: http, baseUrl: "https://a.example.com", headers: &auth { Token: shared-hidden } }
  b: { type: http, baseUrl: "https://b.example.com", headers: *auth }\n`;
  expect(unmask(`${mask(text)}default: block\n`, text)).toBe(`${text}default: block\n`);
  expect(() => unmask(mask(text).replace("b.example", "c.example"), text)).toThrow(/connectors.b.*another address/);
});

test("a place where the stored text has the very word keeps the word, and gets no credential", () => {
  const other = (value) => `  b: { type: http, baseUrl: "https://b.example", headers: { Key: ${value} } }\nactions:`;
  const base = TEXT.replace("actions:", other('"[redacted]"'));
  const kept = compilePolicy(unmask(`${mask(base)}default: block\n`, base));
  expect(kept.connectors.get("b")).toMatchObject({ headers: { Key: "[redacted]" } });
  expect(() => unmask(ANCHORED.replace("actions:", other("*key")), base)).toThrow(/connectors.b.*Type the credential/);
});

test("a block scalar is masked whole, with a comment on its first line", () => {
  expect(mask(TEXT.replace(">-", ">- # was token: older-hidden-key"))).not.toContain("hidden");
});

test("the word in a condition is only a word, and a reference is not masked", () => {
  const rule = `  - { id: leak, when: "text.contains('[redacted]')", effect: hold } # token: \${secret.CRM_TOKEN}\n`;
  expect(unmask(MASKED + rule)).toContain(rule);
  expect(mask(TEXT + rule)).toContain(rule);
});
