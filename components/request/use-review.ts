import { useEffect, useSyncExternalStore } from "react";
import { useLive } from "@/components/inbox/live";
import type { LiveReview, Loaded } from "./live-review";

/** Keeps the request on screen up to date. */
export function useReview(live: LiveReview): Loaded {
  useEffect(() => void live.refresh(), [live]);
  const loaded = useSyncExternalStore(live.subscribe, live.current, live.current);
  // Once nobody needs to decide it, its further steps are routine.
  useLive(live.refresh, { activity: loaded.review?.request.status !== "pending_approval" });
  return loaded;
}
