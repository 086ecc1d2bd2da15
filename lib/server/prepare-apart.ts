import type Tinypool from "tinypool";
import { Problem } from "@/lib/model/problem";
import { MINUTE } from "@/lib/model/time";
import type { Apart } from "@/lib/records/apart";
import type { Done, Task } from "./thread";

/** One thread, which starts with the first large text and ends a minute after the last. */
export function threadForLargeBodies(): Apart {
  const filename = new URL("thread.js", import.meta.url).href;
  let pool: Promise<Tinypool> | undefined;
  return async ({ transports }, config, { name }, input) => {
    pool ??= import("tinypool").then(
      (module) => new module.default({ filename, minThreads: 0, maxThreads: 1, idleTimeout: MINUTE }),
    );
    const task: Task = {
      policyText: config.policyText,
      name,
      input,
      agent: input.agent === undefined ? undefined : config.agents.get(input.agent)?.row,
      secrets: transports.secrets(),
    };
    const done: Done = await pool.then((threads) => threads.run(task));
    if ("value" in done) return done.value as never;
    const { code, detail, errors } = done.problem;
    throw new Problem(code, detail, { errors });
  };
}
