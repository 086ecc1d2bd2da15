import type Tinypool from "tinypool";
import { type Packed, Problem, unpack } from "@/lib/model/problem";
import { MINUTE, SECOND } from "@/lib/model/time";
import type { Apart } from "@/lib/records/apart";
import { MASK_TEXT } from "@/lib/records/credentials/masker";
import type { StudyApart } from "@/lib/records/policies/study";
import type { Task } from "./thread";

const PATIENCE_MS = 30 * SECOND;
/** With the usual room for young objects, a thread keeps about 50 MB more. */
const resourceLimits = { maxYoungGenerationSizeMb: 6 };

/** One thread for an export of thread.ts. It starts with the first task and ends a minute after the last. */
function threadFor(name: "default" | "runStudy"): (task: object, signal?: AbortSignal) => Promise<Packed> {
  const filename = new URL("thread.js", import.meta.url).href;
  let pool: Promise<Tinypool> | undefined;
  return async (task, signal) => {
    pool ??= import("tinypool").then(
      (module) =>
        new module.default({ filename, name, minThreads: 0, maxThreads: 1, idleTimeout: MINUTE, resourceLimits }),
    );
    return (await pool).run(task, { signal });
  };
}

/** Masking has a thread of its own, so that no agent waits while a person reads a large content. */
export function threadForChores(): Apart {
  const [forMasks, forOthers] = [threadFor("default"), threadFor("default")];
  return async ({ transports }, config, { name }, input) => {
    const run = name === MASK_TEXT.name ? forMasks : forOthers;
    const task: Task = {
      policyText: config.policyText,
      name,
      input,
      agent: input.agent === undefined ? undefined : config.agents.get(input.agent)?.row,
      secrets: transports.secrets(),
    };
    return unpack(await run(task)) as never;
  };
}

/** The policy editor has a thread of its own, so that no agent waits for a replay. */
export function threadForStudies(): StudyApart {
  const run = threadFor("runStudy");
  return async (task) => {
    // The signal ends the thread, which nothing else can do in the middle of a condition.
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      return await run(task, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new Problem("unavailable", "This took more than 30 seconds and was stopped. Nothing was changed.");
    }
  };
}
