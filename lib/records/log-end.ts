import { readdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import type { Queries } from "@/db/queries/queries";
import type { StateRow } from "@/db/rows";
import { sha256 } from "@/lib/model/secrets";
import { replaceFile } from "./replace-file";

const logEnd = z.object({ seq: z.int(), hash: z.string(), at: z.int() });

/**
 * The newest audit entry that a node has seen committed. It is kept in the data folder, where it outlives the
 * replacement of the database by an older copy. It is written after the commit, so a crash leaves it behind the log
 * and never ahead.
 */
export type LogEnd = z.infer<typeof logEnd>;

const FILE_NAME = /^log-end-\w+\.json$/;

/** Each installation has a file of its own. All copies of a database share its cookie secret, and no others do. */
function logEndFile(folder: string, { cookieSecret }: StateRow): string {
  return join(folder, `log-end-${sha256(cookieSecret).slice(0, 16)}.json`);
}

/** A file that is missing or cannot be read proves nothing about the log. */
export async function readLogEnd(folder: string, state: StateRow): Promise<LogEnd | undefined> {
  try {
    return logEnd.parse(JSON.parse(await readFile(logEndFile(folder, state), "utf8")));
  } catch {
    return undefined;
  }
}

export function writeLogEnd(folder: string, state: StateRow): Promise<void> {
  const { seq, hash, at } = state;
  return replaceFile(logEndFile(folder, state), `${JSON.stringify({ seq, hash, at })}\n`);
}

/** Whether the folder has served other installations, and never this one. */
export async function servedOnlyOthers(folder: string, state: StateRow): Promise<boolean> {
  const names = (await readdir(folder)).filter((name) => FILE_NAME.test(name));
  return names.length > 0 && !names.includes(basename(logEndFile(folder, state)));
}

/** Whether the log has lost this entry, and records no restore that accounts for the loss. */
export async function isRolledBack(q: Queries, state: StateRow, end: LogEnd): Promise<boolean> {
  if (end.seq === 0 || end.hash === state.hash) return false;
  const [entry] = await q.entries({ after: end.seq - 1, before: end.seq + 1 }, "oldest", 1);
  if (entry?.hash === end.hash) return false;
  // The log's times never fall, so a restore with a later time came after the lost entry: another node, or a command,
  // has dealt with the loss. To do so again would stop an installation that has been resumed.
  const first = await q.firstSeqFrom(end.at + 1);
  if (first === undefined) return true;
  return (await q.firstEntriesOf({ first, last: state.seq }, ["backup.restored"], 1)).length === 0;
}

/** The end that the folder has recorded, if the log has been rolled back since. */
export async function findLostEnd(q: Queries, folder: string | undefined): Promise<LogEnd | undefined> {
  const end = folder === undefined ? undefined : await readLogEnd(folder, await q.state());
  // The state is read again, so that it is no older than the file.
  return end && (await isRolledBack(q, await q.state(), end)) ? end : undefined;
}

/** For a command that has just recorded a restore. */
export async function forgetLostEnd(q: Queries, folder: string | undefined): Promise<void> {
  if (folder !== undefined && (await findLostEnd(q, folder))) await rm(logEndFile(folder, await q.state()));
}

/** For a command that has written. It leaves an end that the log has lost for the next server to find. */
export async function advanceLogEnd(q: Queries, folder: string): Promise<void> {
  const end = await readLogEnd(folder, await q.state());
  const state = await q.state();
  if (end && end.seq < state.seq && !(await isRolledBack(q, state, end))) await writeLogEnd(folder, state);
}
