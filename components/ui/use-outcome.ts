import { useState } from "react";

/**
 * Keeps what an operation answered, for a message about it, only as long as the page's data bears it out. Once
 * `stillHolds` has been true and turns false, the value is dropped for good.
 */
export function useOutcome<Value>(
  stillHolds: (value: Value) => boolean,
): [outcome: Value | null, setOutcome: (value: Value | null) => void] {
  const [kept, setKept] = useState<{ value: Value; hasHeld: boolean } | null>(null);
  const holds = kept !== null && stillHolds(kept.value);
  // The answer can arrive just before the data that goes with it.
  if (kept && holds !== kept.hasHeld) setKept(holds ? { ...kept, hasHeld: true } : null);
  return [holds ? kept.value : null, (value) => setKept(value === null ? null : { value, hasHeld: false })];
}
