import { isDeepStrictEqual } from "node:util";
import { shorten } from "@/lib/model/json";
import type { PolicyChange } from "@/lib/model/types/policy";
import { listEntries, type Settings } from "./entries";
import { type Masks, masksOf } from "./mask";
import type { Policy } from "./policy";

const MAX_DETAILS = 8;
const MAX_VALUE_LENGTH = 120;
const REMOVALS_FIRST: PolicyChange["kind"][] = ["removed", "changed", "added"];
const GUARD = /^(setting |settings of the agent \S+ )(breaker|injection)\b/;
const LIMIT_MAX = /^(limit .+ max|settings of the agent \S+ limits\..+)$/;

function showValue(value: unknown, masks: Masks): string {
  if (value === undefined) return "not set";
  const replacer = (_key: string, part: unknown): unknown =>
    typeof part === "string" ? (masks.get(part.trim()) ?? part) : typeof part === "bigint" ? Number(part) : part;
  const text = typeof value === "object" ? JSON.stringify(value, replacer) : String(replacer("", value));
  return shorten(text.replace(/\s+/g, " "), MAX_VALUE_LENGTH);
}

/** What a new value brings about that neither a replay nor a glance at the text shows. */
function warnOf(setting: string, value: unknown, masks: Masks, isRollback: boolean): string | undefined {
  if (LIMIT_MAX.test(setting) && Number(value) === 0) return "A limit of 0 stops everything that it counts.";
  if (GUARD.test(setting) && value === "off") return "This switches a guard off.";
  if (isRollback && [value].flat().some((part) => typeof part === "string" && masks.has(part.trim())))
    return "This brings back the credential that was typed into that version. It may have been replaced for a reason.";
  return undefined;
}

/** Every entry that the draft adds, removes or changes, with its credentials masked. The gravest come first. */
export function listChanges(current: Policy, draft: Policy, isRollback: boolean): PolicyChange[] {
  const [older, newer] = [listEntries(current.file), listEntries(draft.file)];
  const masks = new Map([...masksOf(current), ...masksOf(draft)]);

  function compare(entry: string, before: Settings | undefined, after: Settings): PolicyChange | [] {
    const keys = [...new Set([...(before?.keys() ?? []), ...after.keys()])].filter(
      (key) => key !== "id" && !isDeepStrictEqual(before?.get(key), after.get(key)),
    );
    if (before && keys.length === 0) return [];
    const details = keys.slice(0, MAX_DETAILS).map((key) => {
      const [from, to] = [showValue(before?.get(key), masks), showValue(after.get(key), masks)];
      const change = !before ? to : from === to ? `${to} (another value)` : `${from} → ${to}`;
      return key ? `${key}: ${change}` : change;
    });
    if (keys.length > MAX_DETAILS) details.push(`and ${keys.length - MAX_DETAILS} more`);
    const warnings = keys.flatMap((key) => warnOf(`${entry} ${key}`, after.get(key), masks, isRollback) ?? []);
    return { kind: before ? "changed" : "added", entry, details, warnings: [...new Set(warnings)] };
  }

  const removed = [...older.keys()].filter((entry) => !newer.has(entry));
  const rank = ({ kind, warnings }: PolicyChange): number => (warnings.length > 0 ? -1 : REMOVALS_FIRST.indexOf(kind));
  return [
    ...removed.map((entry): PolicyChange => ({ kind: "removed", entry, details: [], warnings: [] })),
    ...[...newer].flatMap(([entry, after]) => compare(entry, older.get(entry), after)),
  ].sort((one, other) => rank(one) - rank(other));
}
