import { expect, onTestFinished, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { maskPolicy } from "@/lib/policy/mask";
import { unmaskPolicy } from "@/lib/policy/unmask";
import { startGate } from "@/tests/support/gate";
import { startHttpTarget } from "@/tests/support/targets";

const KEY = "hidden+key/4821&more";
const SENT = encodeURIComponent(KEY);

const policyWith = (query, url = "https://maps.example.com") => `
connectors:
  maps: {type: http, baseUrl: "${url}", query: {${query}}}
actions:
  place.find: {connector: maps, call: "GET /places?lang=en"}
  place.filter: {connector: maps, call: "GET /places?{field}=1"}
  place.add: {connector: maps, call: POST /places, verify: {call: "GET /places/1"}}
rules:
  - {id: all, action: "*", effect: allow}
`;

async function start(value, env = { HOLDPOINT_SECRET_MAPS: KEY }) {
  const target = await startHttpTarget((_request, response, { url }) => response.end(JSON.stringify({ echo: url })));
  onTestFinished(target.close);
  const gate = await startGate("sqlite", { policy: policyWith(`api_key: "${value}"`, target.url), env });
  const ask = async (action, payload) => (await gate.agent.post("/requests?wait=10", { action, payload })).body;
  return { ...gate, target, ask, sent: () => target.received.map(({ url }) => url) };
}

test.each([
  ["a secret", "${secret.MAPS}", "${secret.MAPS}", undefined],
  ["a typed key", KEY, "[redacted]", {}],
])("%s in a connector's query reaches the target and nobody else", async (_name, value, shown, env) => {
  const { ask, sent, target, reviewer } = await start(value, env);
  const found = await ask("place.find", { q: "${secret.MAPS}" });
  const added = await ask("place.add", { name: "Harbour" });
  expect([found.status, added.status]).toEqual(["completed", "completed"]);
  expect(sent()).toEqual([
    `/places?lang=en&q=%24%7Bsecret.MAPS%7D&api_key=${SENT}`,
    `/places?api_key=${SENT}`,
    `/places/1?api_key=${SENT}`,
  ]);
  expect(added.call.url).toBe(`${target.url}/places?api_key=${shown}`);
  const headers = { authorization: `Bearer ${reviewer.token}` };
  const log = await (await fetch(new URL("/api/v1/audit/export", found.url), { headers })).text();
  expect(log).toContain("api_key=[redacted]");
  expect(JSON.stringify([found, added, log])).not.toContain("hidden");
});

test("a payload cannot set the connector's parameter", async () => {
  const { ask, sent } = await start("${secret.MAPS}");
  for (const [action, payload] of [
    ["place.find", { API_KEY: "mine" }],
    ["place.add", { api_key: "mine" }],
    ["place.filter", { field: "api_key" }],
  ]) {
    expect((await ask(action, payload)).cause.code).toBe("invalid_payload");
  }
  await ask("place.filter", { field: "open" });
  expect(sent()).toEqual([`/places?open=1&api_key=${SENT}`]);
});

test("nothing is sent while the query's secret is unset", async () => {
  const { ask, sent } = await start("${secret.MAPS}", {});
  const { status, cause } = await ask("place.find", {});
  expect([status, sent()]).toEqual(["failed", []]);
  expect(JSON.stringify(cause)).toContain("HOLDPOINT_SECRET_MAPS");
});

test("a typed key is masked in the policy's text, and kept through an edit", () => {
  const text = policyWith(`api_key: "${KEY}"`);
  const masked = maskPolicy(text, compilePolicy(text));
  expect(masked).not.toContain("hidden");
  expect(unmaskPolicy(masked.replace("lang=en", "lang=de"), text, compilePolicy(text))).toContain(KEY);
});

test("a query takes credentials only", () => {
  expect(() => compilePolicy(policyWith('appid: "${secret.MAPS}"'))).not.toThrow();
  expect(() => compilePolicy(policyWith("format: json"))).toThrow(/belongs in the action's call/);
  expect(() => compilePolicy(policyWith('key: "${secrets.MAPS}"'))).toThrow(/malformed reference/);
});
