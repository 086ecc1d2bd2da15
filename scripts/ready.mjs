// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, readIfThere } from "./root.mjs";

const packagesIn = (file) => JSON.parse(readIfThere(file) ?? "{}").packages ?? {};

// npm writes its record of node_modules last, so an interrupted install counts as none.
const installed = packagesIn("node_modules/.package-lock.json");
const isMissing = ([path, { version, optional }]) =>
  path.includes("node_modules/") && !optional && installed[path]?.version !== version;

if (Object.entries(packagesIn("package-lock.json")).some(isMissing)) {
  console.error("Installing the dependencies. This happens once, and takes a minute or two.");
  execSync("npm ci --include=dev --no-audit --no-fund", { cwd: ROOT, stdio: ["ignore", 2, 2] });
}

await import("./build.mjs");

// npm links a command only if its file is there, and the SDK's is built after the install. Without the link,
// `npx holdpoint-agent` would look for a package of that name in the registry.
if (!existsSync(join(ROOT, "node_modules/.bin/holdpoint-agent"))) {
  execSync("npm rebuild holdpoint-sdk --ignore-scripts", { cwd: ROOT, stdio: ["ignore", "ignore", 2] });
}
