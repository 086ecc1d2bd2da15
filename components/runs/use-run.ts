import { useEffect, useState } from "react";
import { useLive } from "@/components/inbox/live";
import { coalesce, fetchLatest } from "@/components/request/fetch-latest";
import { withQuery } from "@/components/shared/inputs";
import type { RunView } from "@/lib/model/types/run";
import type { RunName } from "./address";

/** A long transcript is costly to read, and a busy server has news all the time: rest so many times as long. */
const REST_FACTOR = 8;
const MAX_REST_MS = 5000;

/** Keeps one page of a run up to date. `fault` says why the latest attempt to read it failed. */
export function useRun(
  place: RunName & { cursor?: string },
  first: RunView | null,
): { view: RunView | null; fault: string | null } {
  const [view, setView] = useState(first);
  const [fault, setFault] = useState<string | null>(null);
  const [refresh] = useState(() => {
    let tag: string | null = null;
    return coalesce(async () => {
      const began = performance.now();
      const fetched = await fetchLatest<RunView>(withQuery("/runs/read", { ...place }), tag);
      setFault(fetched.kind === "failed" ? fetched.detail : null);
      if (fetched.kind === "new") {
        tag = fetched.tag;
        setView(fetched.value);
      }
      const restMs = Math.min((performance.now() - began) * REST_FACTOR, MAX_REST_MS);
      await new Promise((resolve) => setTimeout(resolve, restMs));
    });
  });
  useEffect(() => void refresh(), [refresh]);
  useLive(refresh, { activity: true });
  return { view, fault };
}
