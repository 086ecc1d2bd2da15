// Proves that the packed SDK works outside the checkout: alone, in an example against a server, and in TypeScript.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { emptyProject, install, pack, run, withServer } from "./projects.mjs";
import { ROOT, readIfThere } from "./root.mjs";

const project = emptyProject("sdk");
const node = (...args) => run(project, process.execPath, ...args);

const tarball = pack("--workspace", "sdk");
install(project, tarball);
assert.deepEqual(
  readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith(".")),
  ["holdpoint-sdk"],
);
node("--input-type=module", "-e", 'import { Holdpoint } from "holdpoint-sdk"');
assert.match(run(project, join(project, "node_modules/.bin/holdpoint-agent"), "--help"), /^Usage/);

// A peer's version never blocks an install. Only the adapter that needs another version refuses, and names it.
const newer = emptyProject("newer");
install(newer, "ai@7", "zod");
install(newer, tarball);
const refusal = `import "holdpoint-sdk";
import { withHoldpoint } from "holdpoint-sdk/ai";
try { withHoldpoint(); } catch (error) { console.log(error.message); }`;
assert.match(
  run(newer, process.execPath, "--input-type=module", "-e", refusal),
  /cannot guard an agent on ai 7.*ai@\^6/,
);

const { packages } = JSON.parse(readIfThere("package-lock.json"));
const peers = [...Object.keys(JSON.parse(readIfThere("sdk/package.json")).peerDependencies), "@types/node"];
install(project, ...peers.map((name) => `${name}@${packages[`node_modules/${name}`].version}`));
cpSync(join(ROOT, "tests/sdk/fixtures/consumer.mts"), join(project, "consumer.mts"));
const strictly = "--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node".split(" ");
node(join(ROOT, "node_modules/typescript/bin/tsc"), ...strictly, "consumer.mts");

cpSync(join(ROOT, "examples/devops-agent"), project, { recursive: true });
const bin = join(ROOT, "dist/holdpoint.js");
node(bin, "policy", "apply", "policy.yaml");
const { key } = JSON.parse(node(bin, "agent", "add", "devops", "--json"));
await withServer(project, [bin, "serve"], ({ url }) => {
  const printed = run(
    project,
    "env",
    `HOLDPOINT_URL=${url}`,
    `HOLDPOINT_KEY=${key}`,
    process.execPath,
    "main.mjs",
    "web",
  );
  assert.equal(printed, "Scaled web to 4.\nReport: Scaled.\n");
});
assert.match(node(bin, "audit", "export"), /"ending":"succeeded"/);
console.log(
  "Installed the SDK: loaded it alone and beside ai 7, type-checked a consumer, and ran an example through the gate.",
);
