import { destination, type Logger, pino } from "pino";
import type { RequestRow } from "@/db/rows";
import { Problem } from "@/lib/model/problem";
import { SECOND } from "@/lib/model/time";

export interface Log {
  logger: Logger;
  /** Logs a fault. One that lasts, such as a lost database, is logged every ten seconds and not for each request. */
  fault(error: unknown): void;
  /** Logs ids, names and codes; never a content. */
  changed(rows: RequestRow[]): void;
}

const REPEAT_MS = 10 * SECOND;

/** JSON lines on standard error. */
export function createLog(level: string): Log {
  const stream = destination({ dest: 2, sync: true, maxLength: 1 << 20 });
  // The log may share a full disk with the database, and must not take the server down with it.
  stream.on("error", () => {});
  const logger = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    stream,
  );
  // Readers and the writer meet one fault under different words, and in turns.
  const logged = new Set<string>();
  return {
    logger,
    fault(error) {
      const known = error instanceof Problem;
      const text = known ? String(error.cause ?? error.message) : ((error as Error)?.stack ?? String(error));
      if (logged.has(text)) return;
      logged.add(text);
      setTimeout(() => logged.delete(text), REPEAT_MS).unref();
      logger.error(
        { code: known ? error.code : "internal", error: text },
        known && error.toJSON().status === 503 ? "the database cannot be used" : "fault",
      );
    },
    changed(rows) {
      for (const { id, agent, action, status, code, connector, attempts, attention } of rows) {
        if (attention)
          logger.warn({ request: id, agent, action, status, connector, attempts, fault: attention }, "needs attention");
        else logger.debug({ request: id, agent, action, status, code, attempts }, "request changed");
      }
    },
  };
}
