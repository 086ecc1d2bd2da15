import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "@/tests/sdk/programs";
import { createInstallation } from "@/tests/support/server";

test.each([
  ["npm", "start", "--silent", "--"],
  ["npx", "holdpoint", "serve"],
])("F50: SIGTERM to `%s %s` stops the server cleanly", async (program, ...args) => {
  const { env, remove } = createInstallation({ PORT: "0" });
  onTestFinished(remove);
  const npm = spawn(program, [...args, "--json"], { cwd: ROOT, env });
  // The log ends when the last process that writes to it has exited.
  const log = text(npm.stderr);
  const { url } = JSON.parse((await once(createInterface(npm.stdout), "line"))[0]);
  expect((await fetch(`${url}/api/v1/health`)).status).toBe(200);
  npm.kill("SIGTERM");
  expect(await log).toContain("finishing the calls in flight");
  await expect(fetch(`${url}/api/v1/health`)).rejects.toThrow();
});
