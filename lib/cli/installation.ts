import { resolve } from "node:path";
import * as z from "zod";
import { describeLocation, hasServer } from "@/db/open";
import { parseInput } from "@/lib/model/input";
import { acceptRestored } from "@/lib/operations/audit/accept-restored";
import { backup, backupOlderFormat } from "@/lib/operations/installation/backup";
import { markRestored } from "@/lib/operations/installation/mark-restored";
import { migrateTo } from "@/lib/operations/installation/migrate-to";
import { restore } from "@/lib/operations/installation/restore";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { getOverview } from "@/lib/operations/requests/overview";
import { databaseUrl, readSettings } from "@/lib/server/settings";
import type { Output } from "./output";
import { withGate } from "./with-gate";

export async function pause(_: string, { agent }: { agent?: unknown }): Promise<Output> {
  const paused = await withGate(setPaused, { paused: true, agent });
  const { location } = readSettings(process.env);
  const serverRunning = await hasServer(location);
  const database = describeLocation(location);
  const server = serverRunning
    ? `A server is running on ${database}.`
    : `No server is running on ${database}. If your gate is up, it uses another database and is NOT paused: give this command its HOLDPOINT_DATA or HOLDPOINT_DATABASE_URL.`;
  return {
    json: { ...paused, serverRunning },
    text: `Paused ${paused.agent ?? "everything"}: new requests are blocked, and approved ones do not start.\n${server}`,
  };
}

export async function resume(_: string, { agent }: { agent?: unknown }): Promise<Output> {
  const json = await withGate(setPaused, { paused: false, agent });
  const { paused, pausedAgents } = await withGate(getOverview);
  const still = paused ? "everything" : pausedAgents.map(({ name }) => name).join(", ");
  return { json, text: `Resumed${json.agent ? ` ${json.agent}` : ""}.${still ? ` Still paused: ${still}.` : ""}` };
}

export async function backupCommand(file: string): Promise<Output> {
  const input = { file: resolve(file) };
  const json = (await backupOlderFormat(readSettings(process.env).location, input)) ?? (await withGate(backup, input));
  if (json.warning) console.error(json.warning);
  return { json, text: `Wrote ${json.file}. Audit entries: ${json.entries}.` };
}

async function finishRestore({ entries }: { entries: number }): Promise<Output> {
  await withGate(acceptRestored);
  const { paused, attention } = await withGate(getOverview);
  return {
    json: { entries, paused, attention },
    text: `Restored, and paused. Requests that need attention: ${attention}.\nRevoke again whoever was revoked since the backup, then run: holdpoint resume`,
  };
}

export async function restoreCommand(file: string): Promise<Output> {
  return finishRestore(await restore(readSettings(process.env).location, { file }));
}

export async function markRestoredCommand(): Promise<Output> {
  return finishRestore(await withGate(markRestored));
}

export async function migrateToCommand(url: string): Promise<Output> {
  const json = await withGate(migrateTo, parseInput(z.object({ url: databaseUrl }), { url }));
  return {
    json,
    text: `Moved, with ${json.entries} audit entries. Set HOLDPOINT_DATABASE_URL to the new database and start Holdpoint again.`,
  };
}
