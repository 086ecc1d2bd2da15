import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { HOLD_MS, SYSTEM_TIME } from "./clock";
import { replaceFile } from "./replace-file";

// A process that starts during a jump of the system clock has no good reading of its own. So a server leaves its
// time in the data folder together with the machine's uptime, from which a command or the next server can count on.

const reading = z.object({ boot: z.string(), uptime: z.number(), time: z.number() });

const clockFile = (folder: string): string => join(folder, "clock.json");

/** Uptimes can be compared only within one boot, and only Linux names the boot. */
const readBootId = (): Promise<string> => readFile("/proc/sys/kernel/random/boot_id", "utf8");

/** Best effort: without the file, a process starts from the system clock. */
export async function shareTime(folder: string, now: () => number): Promise<void> {
  try {
    const boot = await readBootId();
    await replaceFile(clockFile(folder), JSON.stringify({ boot, uptime: SYSTEM_TIME.uptime(), time: now() }));
  } catch {
    // The server warns of a folder that it cannot write when it records the end of the log.
  }
}

/** The time by the clock of a server that runs on this machine, or did a moment ago. */
export async function readSharedTime(folder: string): Promise<number | undefined> {
  try {
    const { boot, uptime, time } = reading.parse(JSON.parse(await readFile(clockFile(folder), "utf8")));
    if (boot !== (await readBootId())) return undefined;
    const ageMs = SYSTEM_TIME.uptime() - uptime;
    return ageMs >= 0 && ageMs < HOLD_MS ? time + ageMs : undefined;
  } catch {
    return undefined;
  }
}
