// Proves that both ways to install Holdpoint elsewhere work: the packed tarball, and a git URL of this checkout's HEAD.
// Each gets an empty project, in which one request goes from an agent through the pages to its approval.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { agentApi, approveAsFirstAdmin } from "./first-approval.mjs";
import { emptyProject, install, pack, run, withServer } from "./projects.mjs";
import { ROOT } from "./root.mjs";

const PAGES = "attention runs jobs usage grants channels audit agents people policy".split(" ");

async function approveOneRequest(project, { url, link }, key) {
  const api = agentApi(url, key);
  const held = await api("/requests", { action: "server.restart", payload: { host: "web-1" } });
  assert.equal(held.status, "pending_approval");
  // A large body goes to the second thread, which is a file of its own in the package.
  const large = await api("/requests", { action: "file.read", payload: { text: "x".repeat(100_000) } });
  assert.equal(large.status, "approved");
  await approveAsFirstAdmin(link, async (page) => {
    assert.equal((await api(`/requests/${held.id}?wait=30`)).status, "approved");
    for (const path of [...PAGES, `requests/${held.id}`]) {
      assert.equal((await page.goto(`${url}/${path}`)).status(), 200, path);
    }
  });
  assert.ok(existsSync(join(project, "data", "holdpoint.db")));
}

const USE_TEST_KIT = `
  import { startTestGate } from "holdpoint/testing";
  const gate = await startTestGate();
  console.log((await gate.submit({ action: "server.restart", payload: {} })).status);
  await gate.stop();`;

async function check(name, source) {
  const project = emptyProject(name);
  install(project, source);
  const bin = join(project, "node_modules", ".bin", "holdpoint");
  run(project, bin, "policy", "apply", "node_modules/holdpoint/examples/policy.yaml");
  const { key } = JSON.parse(run(project, bin, "agent", "add", "ops", "--json"));
  await withServer(project, [bin, "serve"], (served) => approveOneRequest(project, served, key));
  assert.equal(JSON.parse(run(project, bin, "audit", "verify", "--json")).ok, true);
  assert.equal(
    run(project, process.execPath, "--input-type=module", "--eval", USE_TEST_KIT).trim(),
    "pending_approval",
  );
  console.log(`Installed from ${name}: served, signed in, approved and verified.`);
}

await import("./check-sdk-install.mjs");
await check("tarball", pack());
await check(
  "git",
  `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}#${run(ROOT, "git", "rev-parse", "HEAD").trim()}`,
);
