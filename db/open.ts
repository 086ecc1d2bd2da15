import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "@/lib/model/problem";
import type { Engine } from "./engine";
import { unavailable } from "./errors";
import { migrate, readFormat, readMigrations } from "./migrate";

/** A SQLite file, or a PostgreSQL database. Commits to a `throwAway` file do not wait for the disk. */
export type Location = { file: string; throwAway?: boolean } | { url: string };

export interface OpenOptions {
  /** False refuses a database that does not exist or is empty, because that is usually the wrong one. */
  create?: boolean;
}

/** A database in the format that it was found in. */
export interface Unmigrated {
  engine: Engine;
  format: number;
  isCurrent: boolean;
}

/** How long a migration waits for another command, or a server that is stopping, to let go of the database. */
const IN_USE_WAIT_MS = 3000;

/** Names a database for people, without its login. */
export function describeLocation(location: Location): string {
  if ("file" in location) return location.file;
  const url = URL.parse(location.url);
  // A password with an unescaped slash would pass for a host and a path.
  const address = url?.host && /^\/[^@]+$/.test(url.pathname) ? ` ${url.host}${url.pathname}` : "";
  return `the PostgreSQL database${address}`;
}

function cannotOpen(location: Location, error: unknown): Problem {
  if (error instanceof Problem) return error;
  return new Problem("unusable_database", `Cannot open ${describeLocation(location)}: ${unavailable(error).cause}`);
}

function noInstallation(location: Location): Problem {
  const advice =
    "file" in location
      ? "Give this command the server's HOLDPOINT_DATA or HOLDPOINT_DATABASE_URL"
      : "Check HOLDPOINT_DATABASE_URL";
  return new Problem(
    "not_found",
    `There is no Holdpoint installation in ${describeLocation(location)}, so nothing was done. ${advice}. To start a new installation, run \`holdpoint serve\`.`,
  );
}

/** Opens a database and changes nothing in it. Each driver is loaded only when it is used. */
export async function openUnmigrated(location: Location, { create = true }: OpenOptions = {}): Promise<Unmigrated> {
  if (!create && "file" in location && !existsSync(location.file)) throw noInstallation(location);
  let engine: Engine | undefined;
  try {
    engine =
      "url" in location
        ? await (await import("./postgres/engine")).openPostgres(location.url)
        : await (await import("./sqlite/engine")).openSqlite(location.file, location.throwAway);
    const latest = readMigrations(engine.name).length;
    const format = await readFormat(engine.reader, latest);
    if (format === 0 && !create) throw noInstallation(location);
    return { engine, format, isCurrent: format === latest };
  } catch (error) {
    await engine?.close();
    throw cannotOpen(location, error);
  }
}

/**
 * Whether a server of any version is running on the database. SQLite can tell only that some program has the file
 * open, so the caller must have closed it.
 */
export async function hasServer(location: Location): Promise<boolean> {
  try {
    if ("url" in location) return await (await import("./postgres/connect")).hasListener(location.url);
    return (await import("./sqlite/files")).isOpenElsewhere(location.file);
  } catch (error) {
    throw cannotOpen(location, error);
  }
}

function inUseByOlderVersion(location: Location): Problem {
  const user = "file" in location ? "a server or another program has it open" : "a server is running on it";
  return new Problem(
    "unusable_database",
    `An older Holdpoint wrote ${describeLocation(location)}, and ${user}. This version must migrate the database first, which would break that server, so nothing was changed. Stop every server, then try again. Until then \`holdpoint backup\` works, and so do the server's pages.`,
  );
}

/** Opens the database in the current format. It never migrates beneath a running server. */
export async function openEngine(location: Location, options: OpenOptions = {}): Promise<Engine> {
  const deadline = performance.now() + IN_USE_WAIT_MS;
  for (let isFree = false; ; ) {
    const { engine, format, isCurrent } = await openUnmigrated(location, options);
    if (isCurrent) return engine;
    if (format === 0 || isFree) {
      try {
        await migrate(engine);
        return engine;
      } catch (error) {
        await engine.close();
        throw cannotOpen(location, error);
      }
    }
    await engine.close();
    isFree = !(await hasServer(location));
    if (isFree) continue;
    if (performance.now() > deadline) throw inUseByOlderVersion(location);
    // The format is read again, because the other program may be this version, and migrating.
    await sleep(100 + Math.random() * 200);
  }
}
