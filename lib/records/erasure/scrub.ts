import { setTimeout as sleep } from "node:timers/promises";
import type { Gate } from "@/lib/records/gate";

/** How long to wait for readers to let go of the write-ahead log. */
const PATIENCE_MS = 2000;

/** Takes the erased bytes out of the database's files. False if a reader was in the way. */
export async function scrub({ store }: Gate): Promise<boolean> {
  for (const until = performance.now() + PATIENCE_MS; !(await store.engine.scrub()); await sleep(20))
    if (performance.now() > until) return false;
  return true;
}
