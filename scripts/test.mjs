// Runs every test: first vitest, on each database engine at hand, then Playwright on the production build.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { chromium } from "@playwright/test";
import { findBrowser, onPath } from "./browser.mjs";
import { ROOT } from "./root.mjs";

const succeeds = (command) => spawnSync(command, { cwd: ROOT, shell: true, stdio: "inherit" }).status === 0;

if (!findBrowser() && !existsSync(chromium.executablePath())) {
  console.error("Installing a browser for the tests.");
  // In a container, the system's package also brings the libraries that a browser needs.
  const fromSystem =
    process.getuid?.() === 0 &&
    onPath("apt-get") &&
    succeeds("apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium");
  if (!fromSystem && !succeeds("playwright install chromium")) {
    console.error("No browser could be installed. Install Chromium, or name one in HOLDPOINT_TEST_BROWSER.");
    process.exit(1);
  }
}

// The first runner to fail ends the run, so that the last lines of a long log name the failure.
process.exit(succeeds("vitest run") && succeeds("playwright test") ? 0 : 1);
