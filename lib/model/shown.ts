import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Problem } from "./problem";

/** The values that a page showed of what it asks to change. A command showed nothing, and leaves them out. */
export const shownValues = z.record(z.string(), z.unknown()).optional();

export type ShownValues = z.output<typeof shownValues>;

/** Refuses a change unless each value is still the one that was shown. Call it inside the write. */
export function requireAsShown(shown: ShownValues, current: Record<string, [value: unknown, ifChanged: string]>): void {
  if (!shown) return;
  const changes = Object.entries(current).flatMap(([name, [value, ifChanged]]) =>
    isDeepStrictEqual(shown[name], value) ? [] : ifChanged,
  );
  if (changes.length > 0) throw new Problem("stale_view", changes.join(" "));
}
