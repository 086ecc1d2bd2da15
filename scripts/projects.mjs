// Empty projects outside the checkout, for the checks that install Holdpoint's packages. They are removed on exit.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./root.mjs";

const folder = mkdtempSync(join(tmpdir(), "holdpoint-install-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(HOLDPOINT_|npm_(package|lifecycle|config_local))/.test(name)),
);

export const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

export const install = (project, ...sources) =>
  run(project, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", ...sources);

/** Returns the tarball's path. */
export function pack(...args) {
  const printed = run(ROOT, "npm", "pack", "--loglevel=error", "--pack-destination", folder, ...args);
  return join(folder, printed.trim().split("\n").at(-1));
}

export function emptyProject(name) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true }));
  return project;
}

export function freshClone() {
  run(folder, "git", "clone", "--quiet", ROOT, "clone");
  return join(folder, "clone");
}

/** Runs a command that serves for as long as `use` takes, which gets what the server printed. */
export async function withServer(project, [program, ...args], use) {
  const server = spawn(program, [...args, "--json"], {
    cwd: project,
    env: { ...env, PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  try {
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
    await use(JSON.parse(line));
  } finally {
    server.kill();
    await exited;
  }
}
