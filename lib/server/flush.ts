import type { Gate } from "@/lib/records/gate";

export const FLUSH_MS = 400;

/**
 * Returns the task that empties SQLite's write-ahead log into the main file once the audit log has stood still for a
 * round. People copy that file alone, and SQLite itself would wait until the log has grown to 64 MB.
 */
export function flushWhenIdle({ store }: Gate): () => Promise<void> {
  let lastSeq: number | undefined;
  return async () => {
    const { seq } = await store.read.state();
    if (seq === lastSeq) await store.engine.flush();
    lastSeq = seq;
  };
}
