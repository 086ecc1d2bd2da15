import { type Call, GateUnavailable, type Settings, send } from "../../http";

export const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** A gate that is down is given up on soon, and one that is merely slow or busy later. */
const RETRY_MS = 3_000;
const ANSWER_MS = 30_000;

export interface Gate {
  settings: Settings;
  /** By the clock of `Date.now()`. */
  deadline: number;
}

/** For a POST that is safe to repeat. */
export async function post<Fields>(
  { settings, deadline }: Gate,
  call: Pick<Call, "path" | "body" | "idempotencyKey">,
): Promise<Fields> {
  const until = async (end: number): Promise<Fields> =>
    (await send<Fields>(settings, { ...call, method: "POST", repeatable: true, deadline: end })).fields;
  const soon = Math.min(deadline, Date.now() + RETRY_MS);
  return until(soon).catch((error) => {
    // Timers may fire a moment early.
    const wasSlow = error instanceof GateUnavailable && (error.isBusy || Date.now() >= soon - 10) && soon < deadline;
    if (!wasSlow) throw error;
    return until(Math.min(deadline, Date.now() + ANSWER_MS));
  });
}

/** An object's JSON with one more field, whose JSON is taken as it is. */
export function withField(fields: object, name: string, json: string): string {
  return `${JSON.stringify(fields).slice(0, -1)},"${name}":${json}}`;
}
