"use client";

import { type ReactNode, useEffect, useEffectEvent, useRef, useSyncExternalStore } from "react";

const TYPING_MS = 500;
const SHORTCUTS = ["j", "k", "a", "r", "n"] as const;

type Shortcut = (typeof SHORTCUTS)[number];

/** Kept in the browser, since it is a matter of the keyboard or the speech input in use there. */
const OFF = "holdpoint.shortcuts-off";

const areOn = (): boolean => localStorage.getItem(OFF) === null;

function subscribe(changed: () => void): () => void {
  addEventListener("storage", changed);
  return () => removeEventListener("storage", changed);
}

function turn(on: boolean): void {
  if (on) localStorage.removeItem(OFF);
  else localStorage.setItem(OFF, "yes");
  // The browser tells only the other tabs.
  dispatchEvent(new Event("storage"));
}

export function useShortcutsOn(): boolean {
  return useSyncExternalStore(subscribe, areOn, () => true);
}

export function ShortcutSwitch({ className }: { className: string }): ReactNode {
  const on = useShortcutsOn();
  return (
    <label className={`flex cursor-pointer items-center gap-1.5 ${className}`}>
      <input type="checkbox" checked={on} onChange={() => turn(!on)} className="size-4 accent-accent" />
      Shortcuts
    </label>
  );
}

/** Single-key shortcuts. They ignore modifiers, fields, open menus, and letters in the middle of a word typed astray. */
export function useShortcuts(handlers: Partial<Record<Shortcut, (event: KeyboardEvent) => void>>): void {
  const typedAt = useRef(Number.NEGATIVE_INFINITY);
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const { key, timeStamp, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || key?.length !== 1) return;
    if ((target as Element).closest("input:not([type=checkbox]), textarea, select, [contenteditable]")) return;
    if (!areOn() || document.querySelector("dialog[open], :popover-open")) return;
    const shortcut = SHORTCUTS.find((name) => name === key);
    if (!shortcut || timeStamp - typedAt.current < TYPING_MS) {
      // Space scrolls and presses buttons, so it alone starts no word.
      if (key !== " ") typedAt.current = timeStamp;
    } else if (handlers[shortcut]) {
      event.preventDefault();
      handlers[shortcut](event);
    }
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}

/** A key's hint. Controls name their key with `aria-keyshortcuts`, so it stays out of their name. */
export function Key({ name, className = "" }: { name: string; className?: string }): ReactNode {
  if (!useShortcutsOn()) return null;
  return (
    <kbd
      aria-hidden
      data-key={name}
      className={`inline-block min-w-4.5 rounded-sm border border-current/35 px-1 text-center font-mono text-[0.6875rem] leading-4 font-normal before:content-[attr(data-key)] max-md:hidden ${className}`}
    />
  );
}
