import { randomUUID } from "node:crypto";
import { type Location, openStore, type Store } from "@/db/store";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import { iso } from "@/lib/model/time";
import type { Connector } from "@/lib/model/types/call";
import type { Provider } from "@/lib/model/types/sign-in";
import type { Transports } from "@/lib/transports/transports";
import type { Apart } from "./apart";
import { Changes } from "./changes";
import type { SigningFiles } from "./checkpoints/files";
import { acceptRestoredLog } from "./checkpoints/give-up";
import { SteadyClock } from "./clock";
import { readSharedTime } from "./clock-file";
import { ConfigCache } from "./config";
import type { FairSemaphore } from "./guards/fair-semaphore";
import { KeyRates } from "./guards/rate";
import type { StudyApart } from "./policies/study";
import type { Slot } from "./requests/work";
import { recoverFromBackup } from "./restore";

/** All that an operation works with. */
export interface Gate {
  store: Store;
  config: ConfigCache;
  changes: Changes;
  transports: Transports;
  rates: KeyRates;
  /** Bounds this node's calls to each classifier. */
  classifierPermits: Map<string, FairSemaphore>;
  /** Takes room for a call if the connector has some and nothing waits for it. Only a server has workers. */
  reserve?(connector: Connector): Slot | undefined;
  /** Logs an error that reaches no caller. Only a server has a log. */
  logError?(error: unknown): void;
  /** Does chores on another thread. The built server has one. */
  choreApart?: Apart;
  /** Works on a policy's draft on another thread. The built server has one. */
  studyApart?: StudyApart;
  now(): number;
  /** What `now` reads, unless the gate was given a clock of its own. */
  clock?: SteadyClock;
  /** Without a slash at the end. */
  publicUrl: string;
  /** A command's environment need not have the server's secrets. */
  isCommand?: boolean;
  /** This process, as the owner of leases. */
  node: string;
  /** Keys the tags of masked credentials. It is the same on every node. */
  maskKey: string;
  /** The ways in which people sign in. Only a server and `doctor` know the provider. */
  passwords: boolean;
  provider?: Provider;
  signingFiles?: SigningFiles;
  /** Holds what must outlive a replaced database, on either engine. */
  dataFolder?: string;
}

export interface GateOptions extends Partial<Pick<Gate, "passwords" | "provider" | "signingFiles" | "dataFolder">> {
  location: Location;
  /** False refuses a database that does not exist yet. */
  create?: boolean;
  transports: Transports;
  /** The address last served, if none is given. */
  publicUrl?: string;
  now?: () => number;
}

export async function openGate({
  location,
  create,
  transports,
  publicUrl,
  now: givenNow,
  passwords = true,
  provider,
  signingFiles,
  dataFolder,
}: GateOptions): Promise<Gate> {
  const clock = givenNow ? undefined : new SteadyClock(dataFolder ? await readSharedTime(dataFolder) : undefined);
  const now = givenNow ?? (clock as SteadyClock).now;
  const store = await openStore(location, { create });
  try {
    const state = await store.read.state();
    if (state.movedAt !== null) {
      throw new Problem(
        "unusable_database",
        `This installation moved to another database at ${iso(state.movedAt)}. Set HOLDPOINT_DATABASE_URL to that one. If the move was cut short and that database is empty, run \`holdpoint restore\` on this one's file.`,
      );
    }
    if (state.seq > 0) clock?.resumeFrom(state.at);
    if (state.backupAt !== null) {
      await store.write((tx) => recoverFromBackup(tx, now()));
      if ("file" in location) await acceptRestoredLog(store, signingFiles, now());
    }
    return {
      store,
      config: new ConfigCache(store, now),
      changes: new Changes(store, state.seq),
      transports,
      rates: new KeyRates(),
      classifierPermits: new Map(),
      now,
      clock,
      publicUrl: publicUrl ?? state.publicUrl ?? "http://127.0.0.1:3000",
      node: randomUUID(),
      maskKey: sha256(`mask ${state.cookieSecret}`),
      passwords,
      provider,
      signingFiles,
      dataFolder,
    };
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function closeGate(gate: Gate): Promise<void> {
  await gate.transports.close();
  await gate.store.close();
}
