import { getTabState, reportSession } from "@/components/session/store";

export type Fetched<Value> =
  { kind: "new"; value: Value; tag: string | null } | { kind: "same" } | { kind: "failed"; detail: string };

const TIMEOUT_MS = 60_000;

/** Reads one of the inbox's routes. `tag` names the version that the caller has. It never throws. */
export async function fetchLatest<Value>(path: string, tag?: string | null): Promise<Fetched<Value>> {
  try {
    const response = await fetch(path, {
      headers: tag ? { "If-None-Match": tag } : {},
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status === 304) return { kind: "same" };
    if (response.status === 401) {
      // The page itself leads to the sign-in, and knows the way back. But that would lose what was typed.
      if (getTabState().inUse) reportSession("ended");
      else location.reload();
      return { kind: "same" };
    }
    const body = await response.json();
    return response.ok
      ? { kind: "new", value: body, tag: response.headers.get("ETag") }
      : { kind: "failed", detail: body.detail };
  } catch {
    return { kind: "failed", detail: "Holdpoint does not answer. This may be out of date until it does." };
  }
}

/** Runs `work` one at a time. Calls that come meanwhile share one more run, so none is answered with older data. */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let waiting = false;
  return () => {
    if (waiting) return last;
    waiting = true;
    last = last.then(() => {
      waiting = false;
      return work();
    });
    return last;
  };
}
