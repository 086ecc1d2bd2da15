import { existsSync } from "node:fs";
import type { OpenOptions } from "@/db/open";
import type { Actor } from "@/lib/model/types/identity";
import { closeGate, type Gate, openGate } from "@/lib/records/gate";
import { advanceLogEnd } from "@/lib/records/log-end";
import { localUrl, readSettings } from "@/lib/server/settings";
import { createTransports } from "@/lib/transports/transports";

/**
 * Runs one operation on the database that the environment names, with or without a server on it. Only the commands
 * that set up an installation may `create` it: in the wrong folder, any other would succeed on one that nobody serves.
 */
export async function withGate<Input, Result>(
  operation: (gate: Gate, actor: Actor, input: Input) => Promise<Result>,
  input?: Input,
  { create = false }: OpenOptions = {},
): Promise<Result> {
  const { location, publicUrl, host, port, env, passwords, signingFiles, dataFolder } = readSettings(process.env);
  if (create && "file" in location && !existsSync(location.file))
    console.error(`Creating a new database, ${location.file}. If you meant another one, set HOLDPOINT_DATA.`);
  const gate = await openGate({
    location,
    create,
    passwords,
    signingFiles,
    dataFolder,
    transports: createTransports(env),
    publicUrl: publicUrl ?? (env.PORT && port !== 0 ? localUrl(host, port) : undefined),
  });
  gate.isCommand = true;
  let hasWritten = false;
  gate.store.onCommit(() => {
    hasWritten = true;
  });
  try {
    return await operation(gate, { kind: "cli" }, input as Input);
  } finally {
    // On PostgreSQL the command may be working on a clone, whose entries the folder's own server would then miss.
    if (hasWritten && "file" in location) await advanceLogEnd(gate.store.read, dataFolder).catch(() => {});
    await closeGate(gate);
  }
}
