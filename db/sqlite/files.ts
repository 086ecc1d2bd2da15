import { closeSync, mkdirSync, openSync, readFileSync, readSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { Problem } from "@/lib/model/problem";

/** The header's "write version": 1 with a rollback journal, 2 with a write-ahead log. */
const JOURNAL_BYTE = 18;
/** Where the header has `user_version`, which holds the file's generation. */
const GENERATION_OFFSET = 60;

/** Closing any descriptor drops every lock that this process holds on the file, so its users share one. */
const descriptors = new Map<string, { descriptor: number; users: number }>();

export function isBusy(error: unknown): boolean {
  return error instanceof Database.SqliteError && error.code.startsWith("SQLITE_BUSY");
}

/** Every connection in WAL mode holds a shared lock for as long as it is open, and the system ends it with a crash. */
export function isOpenElsewhere(file: string): boolean {
  const client = new Database(file, { timeout: 0, fileMustExist: true });
  try {
    client.exec("pragma locking_mode = exclusive; begin exclusive; commit");
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  } finally {
    client.close();
  }
}

function identify(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.dev}:${stats.ino}`;
}

/**
 * A database's files as the system sees them. SQLite goes on writing to files that were deleted, and applies a
 * write-ahead log to whichever file lies beside it. Both would lose data without an error.
 *
 * The file's generation rises each time that a server empties the log into it. That tells the file from its older
 * copies, also from one that was written over it and so has its inode.
 */
export class DatabaseFiles {
  readonly #file: string;
  readonly #log: string;
  /** Holds the generation of the file that the log belongs to. */
  readonly generationFile: string;
  readonly #identity: string;
  readonly #shared: { descriptor: number; users: number };
  readonly #header = Buffer.alloc(GENERATION_OFFSET + 4);
  #logIdentity: string | undefined;
  #folderChangedAt: number | undefined;
  #generation = 0;

  /** Creates the file for its owner alone; SQLite gives the journal files the same mode. */
  constructor(file: string) {
    this.#file = file;
    this.#log = `${file}-wal`;
    this.generationFile = `${file}-generation`;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    this.#shared = descriptors.get(identify(file) ?? "") ?? { descriptor: openSync(file, "a+", 0o600), users: 0 };
    // By its path, like every later check: on Windows, some versions of Node.js give `fstat` another device than `stat`.
    this.#identity = identify(file) as string;
    descriptors.set(this.#identity, this.#shared);
    this.#shared.users++;
    try {
      this.#requireOwnLog();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  hasLog(): boolean {
    return (statSync(this.#log, { throwIfNoEntry: false })?.size ?? 0) > 0;
  }

  #readGeneration(): number {
    readSync(this.#shared.descriptor, this.#header.fill(0), 0, this.#header.length, 0);
    return this.#header.readInt32BE(GENERATION_OFFSET);
  }

  /** Refuses a backup or an older copy that was put beside the log of a crashed database. */
  #requireOwnLog(): void {
    // The header is read last, because another process changes it before it writes either of these.
    const hasLog = this.hasLog();
    const expected = identify(this.generationFile) ? Number(readFileSync(this.generationFile, "utf8")) : 0;
    this.#generation = this.#readGeneration();
    const isOlder = this.#generation < expected;
    if (hasLog && (isOlder || this.#header[JOURNAL_BYTE] === 1)) {
      const exception = isOlder ? ` If you put the -wal file back too, delete ${this.generationFile} instead.` : "";
      throw new Problem(
        "unusable_database",
        `${this.#file} is a backup or an older copy, but ${this.#log} belongs to the database that it replaced. Stop every server, then move the -wal and -shm files away.${exception}`,
      );
    }
    if (isOlder) rmSync(this.generationFile, { force: true });
  }

  /** Whether these are still the files that were opened. `seenGeneration` gives the one that SQLite works with. */
  areInPlace(seenGeneration: () => number): boolean {
    // Linux gives a file whose times were read a new, exact time at its next write, which that commit must then sync.
    // So the files are looked up only when their folder has changed, as it does when one is deleted or replaced.
    const folderChangedAt = statSync(dirname(this.#file), { throwIfNoEntry: false })?.ctimeMs;
    if (!folderChangedAt || folderChangedAt !== this.#folderChangedAt) {
      const log = identify(this.#log);
      this.#logIdentity ??= log;
      if (log !== this.#logIdentity || identify(this.#file) !== this.#identity) return false;
      this.#folderChangedAt = folderChangedAt;
    }
    const generation = this.#readGeneration();
    if (generation < this.#generation || (generation > this.#generation && generation > seenGeneration())) return false;
    this.#generation = generation;
    return true;
  }

  /** Call it once SQLite has closed the file. */
  close(): void {
    if (--this.#shared.users > 0) return;
    descriptors.delete(this.#identity);
    closeSync(this.#shared.descriptor);
  }
}
