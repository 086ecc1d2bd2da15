import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { compilePolicy } from "@/lib/policy/compile";
import { policySchema } from "@/lib/policy/json-schema";
import { startGate } from "@/tests/support/gate";
import { WITH_CREDENTIALS } from "./credentials";

const SCHEMA = policySchema();
const validate = new Ajv({ allowUnionTypes: true }).compile(SCHEMA);
const fits = (text) => validate(parse(text, { merge: true, maxAliasCount: -1 }));

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => pattern.test(name))
    .map((name) => readFileSync(`${folder}/${name}`, "utf8"));

function compiles(text) {
  try {
    return Boolean(compilePolicy(text));
  } catch {
    return false;
  }
}

test("the schema accepts every example policy, and every one in the docs", () => {
  const pages = [...filesIn("docs", /\.md$/), readFileSync("README.md", "utf8")];
  const blocks = pages.flatMap((page) => [...page.matchAll(/```yaml\r?\n(.*?)```/gs)].map(([, block]) => block));
  const examples = filesIn("examples", /policy\.yaml$/);
  // Some blocks are tables of cases, or parts that lean on a connector elsewhere.
  const policies = blocks.filter((block) => compiles(block) || /^(rules|actions|channels|jobs|limits):/m.test(block));
  const uncommented = readFileSync("examples/policy.yaml", "utf8").replace(/^( +)# (?= *(- )?\w+:( |$))/gm, "$1");
  expect([examples.length > 3, policies.length > 10]).toEqual([true, true]);
  for (const text of [...examples, ...policies, uncommented, WITH_CREDENTIALS])
    expect(fits(text) ? [] : validate.errors, text).toEqual([]);
});

test.each([
  "defualt: hold",
  "default: allow",
  "maxPending: 0",
  "expireAfter: 5 minutes",
  "breaker: { repeat: 3 }",
  "breaker: of",
  "injection: { classifier: { url: 'https://a.example', modell: m } }",
  "rules: [{ id: a, action: b, efect: allow }]",
  "rules: [{ id: a, action: b, effect: alow }]",
  "rules: [{ action: b, effect: allow }]",
  "rules: [{ id: a, action: [], effect: allow }]",
  "rules: [{ id: a, effect: hold, approvals: two }]",
  "limits: [{ id: a, max: 1, per: week }]",
  "limits: [{ id: a, per: day }]",
  "connectors: { a: { type: http, url: 'https://a.example' } }",
  "connectors: { a: { type: smtp, baseUrl: 'https://a.example' } }",
  "actions: { a: { readonly: true } }",
  "actions: { a: { retry: { atempts: 2 } } }",
  "agents: { a: { ratePerkey: 2 } }",
  "models: { a: { input: 1, ouput: 2 } }",
  "jobs: { a: { agent: a, evry: 1h } }",
  "channels: { a: { type: slack, url: 'https://a.example', events: [request.hold] } }",
  "digest: '7.30'",
])("schema and compiler both refuse %s", (text) => {
  expect([fits(text), compiles(text)]).toEqual([false, false]);
});

test("no key takes just anything, but for an action's example", () => {
  const loose = (schema, path) => {
    if (typeof schema !== "object") return [];
    const { properties = {}, anyOf = [], items, additionalProperties: rest } = schema;
    const isOpenMap = schema.propertyNames && Object.keys(rest ?? {}).length === 0;
    if (Object.keys(schema).length === 0 || isOpenMap) return [path];
    return [
      ...Object.entries(properties).flatMap(([key, inner]) => loose(inner, `${path}/${key}`)),
      ...[...anyOf, items, rest].flatMap((inner) => loose(inner, path)),
    ];
  };
  expect(loose(SCHEMA, "")).toEqual(["/actions/example"]);
});

test("anyone can fetch it", async () => {
  const { api } = await startGate("sqlite");
  expect((await api().get("/policy.schema.json")).body).toEqual(SCHEMA);
});
