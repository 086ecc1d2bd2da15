"use client";

import { useEffect, useEffectEvent } from "react";
import type { PageUpdate } from "@/lib/server/handle";

const THROTTLE_MS = 400;
const POLL_MS = 2000;
/** The server speaks every five seconds, so a longer silence means that the stream is cut or held back. */
const SILENCE_MS = 7000;
const REOPEN_MS = 15_000;

const listeners = new Set<(update: PageUpdate) => void>();

/** Calls `updated` whenever there may be news, until the returned function is called. */
function connect(updated: (update: PageUpdate) => void): () => void {
  let stream: EventSource | undefined;
  let openedAt = 0;
  let heardAt = 0;

  function open(): void {
    stream?.close();
    // A browser has six connections to a host for all its tabs, so hidden ones give theirs up.
    if (document.hidden) return;
    openedAt = Date.now();
    stream = new EventSource("/inbox/events");
    stream.onmessage = ({ data }) => {
      heardAt = Date.now();
      if (data !== "alive") updated(data);
    };
    stream.onerror = () => {
      heardAt = 0;
    };
  }

  const poll = setInterval(() => {
    if (document.hidden || Date.now() - heardAt < SILENCE_MS) return;
    updated("changed");
    if (Date.now() - openedAt > REOPEN_MS) open();
  }, POLL_MS);
  document.addEventListener("visibilitychange", open);
  open();

  return () => {
    clearInterval(poll);
    document.removeEventListener("visibilitychange", open);
    stream?.close();
  };
}

let resting = false;
let missed: PageUpdate | null = null;

function tellListeners(update: PageUpdate): void {
  if (resting) {
    if (missed !== "changed") missed = update;
    return;
  }
  missed = null;
  resting = true;
  setTimeout(() => {
    resting = false;
    if (missed) tellListeners(missed);
  }, THROTTLE_MS);
  for (const listener of listeners) listener(update);
}

let disconnect: (() => void) | undefined;

/**
 * Calls back when what waits for people may have changed, and with `activity` also after routine work such as an allowed
 * call. All callers in a tab share one stream; without it they are polled.
 */
export function useLive(callback: () => void, { activity = false } = {}): void {
  const onUpdate = useEffectEvent((update: PageUpdate): void => {
    if (update === "changed" || activity) callback();
  });
  useEffect(() => {
    const listener = (update: PageUpdate): void => onUpdate(update);
    if (listeners.add(listener).size === 1) disconnect = connect(tellListeners);
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) disconnect?.();
    };
  }, []);
}
