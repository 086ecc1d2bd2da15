import { isDeepStrictEqual } from "node:util";
import { merge } from "node-diff3";
import { Problem } from "@/lib/model/problem";
import type { Merge } from "@/lib/model/types/policy";
import { listEntries } from "./entries";
import { Source } from "./source";

/** Neither a BOM nor the kind of line break is a change. */
function splitLines(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

/** Each entry, and each of its settings, under a key of its own. Undefined if the text is no YAML. */
function readValues(text: string): Map<string, unknown> | undefined {
  try {
    const values = new Map<string, unknown>();
    for (const [entry, settings] of listEntries(new Source(text).value)) {
      values.set(entry, true);
      for (const [key, value] of settings) values.set(`${entry}\n${key}`, value);
    }
    return values;
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

/**
 * The draft with what others have saved since its base. Lines know nothing of rules: where similar rules were moved,
 * a merge without a conflict can still put a line into the wrong one. So every setting of the result is checked too.
 */
export function mergePolicies(draft: string, base: string, saved: string): Merge {
  const [ours, original, theirs] = [draft, base, saved].map(readValues);
  if (!ours || !original || !theirs) return { conflict: "Your draft is not valid YAML yet." };
  const { conflict, result } = merge(splitLines(draft), splitLines(base), splitLines(saved));
  if (conflict) return { conflict: "You both changed the same or neighbouring lines." };
  const text = result.join(saved.includes("\r\n") ? "\r\n" : "\n");
  const merged = readValues(text);
  if (!merged) return { conflict: "Together, the changes would not be valid YAML." };
  for (const key of new Set([...ours.keys(), ...theirs.keys(), ...merged.keys()])) {
    const changed = [ours.get(key), theirs.get(key)].filter((value) => !isDeepStrictEqual(value, original.get(key)));
    const wanted = changed.length > 0 ? changed : [original.get(key)];
    if (wanted.some((value) => !isDeepStrictEqual(value, merged.get(key))))
      return { conflict: `The ${key.split("\n")[0]} would not come out as both of you meant it.` };
  }
  return { text };
}
