import { expect, onTestFinished, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { maskPolicy } from "@/lib/policy/mask";
import { startHttpTarget } from "@/tests/support/targets";
import { startEditor } from "./support";

const policyFor = (url) => `connectors:
  maps: { type: http, baseUrl: "${url}" }
  other: { type: http, baseUrl: "https://other.example.com" }
actions:
  place.find: { connector: maps, call: "GET /places?api_key=first-hidden-key&format=json" }
  route.add:
    connector: maps
    call: POST /routes?api_key=second-hidden-key
    verify: { call: "GET /routes?access_token=third-hidden-key" }
  echo: { connector: maps, call: GET /echo }
rules:
  - { id: all, action: "*", effect: allow }
`;

async function startMaps() {
  const target = await startHttpTarget((request, response) => response.end(JSON.stringify({ asked: request.url })));
  onTestFinished(target.close);
  return { ...(await startEditor("sqlite", policyFor(target.url))), target };
}

test("F37: a key in an action's call reaches the target, and neither agents nor auditors", async () => {
  const { agent, addUser, as, target } = await startMaps();
  const found = await agent.submit({ action: "place.find", payload: { q: "Ulm" } }, 10);
  const added = await agent.submit({ action: "route.add", payload: {} }, 10);
  await agent.submit({ action: "echo", payload: { api_key: "[redacted]" } }, 10);

  expect([found.status, added.status]).toEqual(["completed", "completed"]);
  expect(target.received.map(({ url }) => url)).toEqual([
    "/places?api_key=first-hidden-key&format=json&q=Ulm",
    "/routes?api_key=second-hidden-key",
    "/routes?access_token=third-hidden-key",
    "/echo?api_key=%5Bredacted%5D",
  ]);
  expect(found.call.url).toBe(`${target.url}/places?api_key=[redacted]&format=json&q=Ulm`);
  const auditor = await addUser("auditor@example.com", "auditor");
  const seen = [found, added, (await auditor.get("/audit/export")).text, await as(auditor.actor).showPolicy()];
  expect(JSON.stringify(seen)).not.toContain("hidden");
});

test("F37: the editor points out a key in a call, keeps it through a save, and does not let it move", async () => {
  const { editor, policy, gate, target } = await startMaps();
  expect((await editor.checkDraft({ text: policy })).showsCredentials).toBe(true);
  const { text } = await editor.showPolicy();
  await editor.applyPolicy({ text: `${text}default: block\n`, base: 1 });
  expect((await gate.store.read.policy()).text).toBe(`${policy}default: block\n`);

  for (const moved of [
    text.replace(target.url, "https://other.example.com"),
    text.replace("place.find: { connector: maps", "place.find: { connector: other"),
    text.replace("GET /echo", '"GET /echo?api_key=[redacted]"'),
  ]) {
    await expect(editor.applyPolicy({ text: moved, base: 2 })).rejects.toMatchObject({
      detail: expect.stringContaining("Type the credential again"),
    });
  }
});

test.each([
  ["apiKey=abcdef", true],
  ["x=1&client_secret=abcdef%2F", true],
  ["key=0123456789abcdef", true],
  ["key=SHOP-12", false],
  ["author=somebody-with-a-long-name", false],
  ["sort_key=created_at_descending", false],
  ["pageToken=first-page", false],
  ["include_token=true", false],
  ["token={resetToken}", false],
])("F37: the parameter %s is masked: %s", (query, isMasked) => {
  const text = `connectors: { a: { type: http, baseUrl: "https://a.example.com" } }
actions: { a: { connector: a, call: "GET /a?${query}" } }`;
  expect(maskPolicy(text, compilePolicy(text)) !== text).toBe(isMasked);
});
