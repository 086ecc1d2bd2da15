// Proves that the README's way to start works from a fresh clone of HEAD, on the Node.js that runs this script:
// `npm start` installs, builds and serves, the admin signs in, and an approved call reaches its target once.
// `npm run demo` then serves too.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { agentApi, approveAsFirstAdmin } from "./first-approval.mjs";
import { freshClone, run, withServer } from "./projects.mjs";

const received = [];
const target = createServer(async (request, response) => {
  received.push(`${request.method} ${request.url} ${await text(request)}`);
  response.end();
});
await once(target.listen(0, "127.0.0.1").unref(), "listening");

const POLICY = `
connectors:
  shop: {type: http, baseUrl: "http://127.0.0.1:${target.address().port}"}
actions:
  refund.create: {connector: shop, call: POST /refunds}
`;

const clone = freshClone();
const holdpoint = (...args) => JSON.parse(run(clone, "npx", "holdpoint", ...args, "--json"));
const npmRun = (script) => ["npm", "run", "--silent", script, "--"];

await withServer(clone, npmRun("start"), async ({ url, link }) => {
  writeFileSync(join(clone, "policy.yaml"), POLICY);
  holdpoint("policy", "apply", "policy.yaml");
  const api = agentApi(url, holdpoint("agent", "add", "support").key);
  const held = await api("/requests", { action: "refund.create", payload: { amount: 50 } });
  assert.equal(held.status, "pending_approval");
  assert.deepEqual(received, []);
  await approveAsFirstAdmin(link, async () => {
    assert.equal((await api(`/requests/${held.id}?wait=30`)).status, "completed");
  });
  assert.deepEqual(received, ['POST /refunds {"amount":50}']);
});
await withServer(clone, npmRun("demo"), async ({ url }) => assert.equal((await fetch(`${url}/sign-in`)).status, 200));
console.log(`Node.js ${process.version}: installed, started, signed in, approved a call, and started the demo.`);
