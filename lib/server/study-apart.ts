import type Tinypool from "tinypool";
import { Problem } from "@/lib/model/problem";
import { MINUTE, SECOND } from "@/lib/model/time";
import type { StudyApart } from "@/lib/records/policies/study";

const PATIENCE_MS = 30 * SECOND;

/** A thread for the policy editor, apart from that of large submissions, so that no agent waits for a replay. */
export function threadForStudies(): StudyApart {
  const filename = new URL("thread.js", import.meta.url).href;
  let pool: Promise<Tinypool> | undefined;
  return async (task) => {
    pool ??= import("tinypool").then(
      (module) => new module.default({ filename, name: "runStudy", minThreads: 0, maxThreads: 1, idleTimeout: MINUTE }),
    );
    // The signal ends the thread, which nothing else can do in the middle of a condition.
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      return await (await pool).run(task, { signal });
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new Problem("unavailable", "This took more than 30 seconds and was stopped. Nothing was changed.");
    }
  };
}
