"use client";

import { useSyncExternalStore } from "react";
import type { Refusal } from "@/components/shared/answers";

/** What the forms of one tab share with the notices under its header. */
interface TabState {
  sessionEnded: boolean;
  /** Something was typed or sent on this page, so the page must not leave for the sign-in by itself. */
  inUse: boolean;
  /** The latest refusal, with the note that was sent along. */
  refused: { problem: Refusal; note?: string } | null;
  /** The problems that a form is showing in its own place. */
  shownInPlace: readonly object[];
}

const INITIAL: TabState = { sessionEnded: false, inUse: false, refused: null, shownInPlace: [] };

let state = INITIAL;
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function getTabState(): TabState {
  return state;
}

export function setTabState(changes: Partial<TabState>): void {
  state = { ...state, ...changes };
  for (const listener of listeners) listener();
}

/** Takes note of what the server has just said of the session. A new sign-in outdates a refusal for the lack of one. */
export function reportSession(session: "active" | "ended"): void {
  const sessionEnded = session === "ended";
  if (sessionEnded === state.sessionEnded) return;
  const isOutdated = !sessionEnded && state.refused?.problem.code === "unauthenticated";
  setTabState({ sessionEnded, refused: isOutdated ? null : state.refused });
}

export function useTabState<Value>(select: (state: TabState) => Value): Value {
  return useSyncExternalStore(
    subscribe,
    () => select(state),
    () => select(INITIAL),
  );
}
