import { useEffect, useSyncExternalStore } from "react";
import { useLive } from "@/components/inbox/live";
import type { Status } from "@/lib/model/types/request";
import type { LiveReview, Loaded } from "./live-review";

/** From these a request moves on without a person, which is routine activity. */
const IN_PROGRESS: Status[] = ["approved", "executing", "outcome_unknown"];

/** Keeps the request on screen up to date. */
export function useReview(live: LiveReview): Loaded {
  useEffect(() => void live.refresh(), [live]);
  const loaded = useSyncExternalStore(live.subscribe, live.current, live.current);
  const isInProgress = loaded.review !== null && IN_PROGRESS.includes(loaded.review.request.status);
  useLive(live.refresh, { activity: isInProgress || loaded.fault !== null });
  // It may have moved on while this status was on its way, when the page still ignored routine activity.
  useEffect(() => {
    if (isInProgress) void live.refresh();
  }, [live, isInProgress]);
  return loaded;
}
