import { existsSync } from "node:fs";
import type { Actor } from "@/lib/model/types/identity";
import { closeGate, type Gate, openGate } from "@/lib/records/gate";
import { localUrl, readSettings } from "@/lib/server/settings";
import { createTransports } from "@/lib/transports/transports";

/** Runs one operation on the database that the environment names, with or without a server on it. */
export async function withGate<Input, Result>(
  operation: (gate: Gate, actor: Actor, input: Input) => Promise<Result>,
  input?: Input,
): Promise<Result> {
  const { location, publicUrl, host, port, env, passwords, signingFiles } = readSettings(process.env);
  // Run from the wrong folder, `pause` or `audit verify` would succeed on an installation that nobody serves.
  if ("file" in location && !existsSync(location.file))
    console.error(`Creating a new database, ${location.file}. If you meant another one, set HOLDPOINT_DATA.`);
  const gate = await openGate({
    location,
    passwords,
    signingFiles,
    transports: createTransports(env),
    publicUrl: publicUrl ?? (env.PORT && port !== 0 ? localUrl(host, port) : undefined),
  });
  try {
    return await operation(gate, { kind: "cli" }, input as Input);
  } finally {
    await closeGate(gate);
  }
}
