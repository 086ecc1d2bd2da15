import { Cron } from "croner";
import { DAY, MINUTE, SECOND } from "@/lib/model/time";
import type { Schedule } from "@/lib/model/types/job";

/** How long before its time a start still counts for it. */
const EARLY_MS = 2 * MINUTE;

/** A time of the schedule. The two differ only for one that the clocks show twice. */
interface Slot {
  first: number;
  last: number;
}

/** When starts are expected, in milliseconds since 1970. Null means never again. */
export interface Timetable {
  /** The first expected start after a moment at which nothing started. */
  after(at: number): number | null;
  /** The start that is expected once there has been one at this moment. */
  afterStart(at: number): number | null;
}

/** Throws what the cron library has to say about a pattern that it cannot read. */
export function timetableOf(schedule: Schedule): Timetable {
  if ("everyMs" in schedule) {
    const after = (at: number): number => at + schedule.everyMs;
    return { after, afterStart: after };
  }
  const slotAfter = slotFinder(schedule.cron, schedule.timezone);
  return {
    after: (at) => slotAfter(at)?.last ?? null,
    afterStart(at) {
      const next = slotAfter(at);
      const following = next && slotAfter(next.first);
      if (!next || !following) return next?.last ?? null;
      // On a tight schedule, a start belongs to the time that is nearer.
      const isEarly = next.first - at <= Math.min(EARLY_MS, (following.first - next.first) / 2);
      return (isEarly ? following : next).last;
    },
  };
}

/**
 * Schedulers disagree about clock changes: a skipped time runs an hour later, at the change or not at all, and a
 * repeated one runs on either pass or both. So the pattern is read on the wall clock, and only what they all do is
 * expected: nothing for a skipped time, and one start by the second pass of a repeated one.
 */
function slotFinder(pattern: string, timezone: string): (at: number) => Slot | null {
  // As in crontab, the two day fields are alternatives only when neither begins with a star.
  const [, , day, , weekday] = pattern.trim().split(/\s+/);
  const domAndDow = [day, weekday].some((field) => field?.startsWith("*"));
  // `sloppyRanges` reads a step from a start value, as in `7/20`, up to the end of its field.
  const cron = new Cron(pattern, { utcOffset: 0, mode: "5-part", domAndDow, sloppyRanges: true });
  const offsetAt = offsetReader(timezone);
  return (at) => {
    for (let next = cron.nextRun(new Date(at + offsetAt(at))); next; next = cron.nextRun(next)) {
      const wall = next.getTime();
      const moments = [wall - DAY, wall + DAY]
        .map((near) => wall - offsetAt(near))
        .filter((moment) => moment + offsetAt(moment) === wall);
      const slot = { first: Math.min(...moments), last: Math.max(...moments) };
      if (moments.length > 0 && slot.first > at) return slot;
    }
    return null;
  };
}

/** How far a zone's clocks are ahead of UTC at a moment. */
function offsetReader(timeZone: string): (at: number) => number {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  return (at) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(at)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60 * SECOND;
  };
}
