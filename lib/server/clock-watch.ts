import type { Logger } from "pino";
import { SECOND } from "@/lib/model/time";
import { shareTime } from "@/lib/records/clock-file";
import type { Gate } from "@/lib/records/gate";

const SHARE_MS = 15 * SECOND;

/** Returns the task that logs each jump of the system clock once, and shares this server's time with commands. */
export function watchClock({ clock }: Gate, folder: string, logger: Logger): () => Promise<void> {
  let wasIgnoring = false;
  let shared = { at: -Infinity, steps: 0 };
  return async () => {
    if (!clock) return;
    const stepMs = clock.ignoredStepMs();
    if (stepMs !== undefined && !wasIgnoring)
      logger.warn({ stepMs }, "the system clock has jumped; Holdpoint follows it only if that lasts for a minute");
    wasIgnoring = stepMs !== undefined;
    if (performance.now() - shared.at < SHARE_MS && shared.steps === clock.steps) return;
    shared = { at: performance.now(), steps: clock.steps };
    await shareTime(folder, clock.now);
  };
}
