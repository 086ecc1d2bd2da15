import { setImmediate } from "node:timers/promises";
import { counted } from "@/lib/messages/text";
import { PARTS, partsOf } from "@/lib/model/erasure";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/model/time";
import type { Part } from "@/lib/model/types/erasure";
import type { RetentionCut } from "@/lib/model/types/policy";
import { isReport } from "@/lib/records/erasure/erase";
import type { Gate } from "@/lib/records/gate";

/** How many audit entries' contents are counted in one turn of the event loop. */
const ENTRIES_PER_SLICE = 5000;

type Retention = Record<Part, number>;
type Counts = RetentionCut["atOnce"];

/** What retention erases by the time `at`, if each of these parts is kept for so long. */
async function countDue({ store }: Gate, keep: [Part, number][], at: number): Promise<Counts> {
  const q = store.read;
  const end = (await q.state()).seq + 1;
  const ends = new Map<Part, number>();
  for (const [part, keepMs] of keep) ends.set(part, (await q.firstSeqFrom(at - keepMs + 1)) ?? end);
  const last = Math.max(...ends.values()) - 1;
  /** Contents of this name go if they, or their request's last entry, lie before this entry. */
  const dueBefore = (name: string): number => Math.max(0, ...partsOf(name).map((part) => ends.get(part) ?? 0));
  const counts = { contents: 0, requests: 0 };
  for (let first = 1; first <= last; first += ENTRIES_PER_SLICE) {
    const slice = { first, last: Math.min(first + ENTRIES_PER_SLICE - 1, last) };
    const owned = await q.countEndedContents(slice, dueBefore);
    const loose = await q.looseContents(slice);
    counts.contents += owned.contents;
    counts.contents += loose.filter(({ name, entry }) => isReport(entry) && entry.seq < dueBefore(name)).length;
    counts.requests += owned.requests;
    await setImmediate();
  }
  return counts;
}

/** With its unit spelled out, since `3m` can be taken for months. */
function describePeriod(ms: number): string {
  const units = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE, second: SECOND });
  const [unit, size] = units.find(([, size]) => ms % size === 0) ?? ["millisecond", 1];
  return counted(ms / size, unit);
}

function describeCounts({ contents, requests }: Counts): string {
  return `${counted(contents, "content")} (of ${requests > 0 ? counted(requests, "request") : "runs and jobs"})`;
}

function describeErasure(atOnce: Counts, withinHour: Counts): string {
  if (withinHour.contents === 0) return "Nothing that is stored is that old yet.";
  if (atOnce.contents === 0) return `That erases ${describeCounts(withinHour)} for good within the hour.`;
  const more = withinHour.contents - atOnce.contents;
  const later = more > 0 ? `, and ${counted(more, "more content")} within the hour` : "";
  return `That erases ${describeCounts(atOnce)} for good at once${later}.`;
}

/**
 * What a shorter retention would erase of what is stored; null if nothing is kept for less long. The coming hour
 * counts too, or a slip such as `3m` would pass unasked for as long as every request is younger than that.
 */
export async function measureRetentionCut(gate: Gate, from: Retention, to: Retention): Promise<RetentionCut | null> {
  const shorter = PARTS.filter((part) => to[part] < from[part]).map((part): [Part, number] => [part, to[part]]);
  if (shorter.length === 0) return null;
  const now = gate.now();
  const [atOnce, withinHour] = [await countDue(gate, shorter, now), await countDue(gate, shorter, now + HOUR)];
  const periods = shorter.map(([part, keepMs]) => `${part} for ${describePeriod(keepMs)}`).join(" and ");
  return { atOnce, withinHour, summary: `This policy keeps ${periods}. ${describeErasure(atOnce, withinHour)}` };
}
