import type Tinypool from "tinypool";
import type { AgentRow } from "@/db/rows";
import { Problem } from "@/lib/model/problem";
import { MINUTE } from "@/lib/model/time";
import type { Gate } from "@/lib/records/gate";
import type { Prepared, Task } from "./thread";

/** One thread, which starts with the first large submission and ends a minute after the last. */
export function threadForLargeBodies(): NonNullable<Gate["prepareApart"]> {
  const filename = new URL("thread.js", import.meta.url).href;
  let pool: Promise<Tinypool> | undefined;
  return async (config, submitted) => {
    pool ??= import("tinypool").then(
      (module) => new module.default({ filename, minThreads: 0, maxThreads: 1, idleTimeout: MINUTE }),
    );
    const task: Task = {
      policyText: config.policyText,
      agent: config.agents.get(submitted.agent)?.row as AgentRow,
      submitted,
    };
    const prepared: Prepared = await pool.then((threads) => threads.run(task));
    if ("submission" in prepared) return prepared.submission;
    const { code, detail, errors } = prepared.problem;
    throw new Problem(code, detail, { errors });
  };
}
