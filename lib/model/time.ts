export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const recent = new Map<number, string>();

/** RFC 3339 in UTC. A batch asks for the same few times over and over, so the latest answers are kept. */
export function iso(time: number): string {
  let text = recent.get(time);
  if (text === undefined) {
    if (recent.size >= 64) recent.clear();
    text = new Date(time).toISOString();
    recent.set(time, text);
  }
  return text;
}

export function isoOrNull(time: number | null | undefined): string | null {
  return time == null ? null : iso(time);
}

export const SPANS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };

/** A duration as the policy writes it, such as `15m`. */
export function spanText(ms: number): string {
  const [unit, size] = Object.entries(SPANS).find(([, size]) => ms % size === 0) ?? ["ms", 1];
  return `${ms / size}${unit}`;
}

/** "28 Mar 2027, 07:00 Europe/Berlin". */
export function zonedTime(time: number, timeZone: string): string {
  return `${new Date(time).toLocaleString("en-GB", { timeZone, dateStyle: "medium", timeStyle: "short" })} ${timeZone}`;
}
