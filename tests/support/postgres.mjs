import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";
import { freePort } from "./ports.mjs";

/** Debian keeps the server's programs off the PATH, in a folder for each version. */
function findPrograms() {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => b - a) : [];
  const folders = [...versions.map((version) => join(debian, version, "bin")), ...process.env.PATH.split(delimiter)];
  return folders.find((folder) => ["initdb", "pg_ctl", "postgres"].every((name) => existsSync(join(folder, name))));
}

/** A throw-away server on loopback; null if PostgreSQL is not installed. `settings` are more options for it. */
export async function startPostgres(settings = "") {
  const programs = findPrograms();
  if (!programs) return null;
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const run = (name, ...args) =>
    execFileSync(join(programs, name), ["-D", folder, ...args], { ...user, cwd: folder, stdio: "pipe" });
  const port = await freePort();
  run("initdb", "--username=holdpoint", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync");
  const options = `-h 127.0.0.1 -p ${port} -k ${folder} -c max_connections=300 ${settings}`;
  const start = () => run("pg_ctl", "start", "--wait", "--log", join(folder, "log"), "-o", options);
  /** As in a crash: no checkpoint, and no goodbye to the clients. */
  const halt = () => run("pg_ctl", "stop", "--mode=immediate");
  start();
  return {
    url: `postgres://holdpoint@127.0.0.1:${port}/postgres`,
    folder,
    start,
    halt,
    remove() {
      if (existsSync(join(folder, "postmaster.pid"))) halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function query(url, text, values = undefined) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(text, values).finally(() => client.end());
}

/** Returns the URL of a new, empty database on that server. */
export async function createDatabase(serverUrl) {
  const url = new URL(serverUrl);
  url.pathname = `holdpoint_${randomUUID().replaceAll("-", "")}`;
  await query(serverUrl, `create database ${url.pathname.slice(1)}`);
  return url.href;
}
