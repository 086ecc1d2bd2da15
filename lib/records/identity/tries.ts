import type { Tx } from "@/db/writer";
import { Problem } from "@/lib/model/problem";
import { sha256, shortHash } from "@/lib/model/secrets";
import { DAY, MINUTE, SECOND } from "@/lib/model/time";

const FREE_TRIES = 5;
/** So many sources are counted each by itself. All further ones share a count, or more addresses would buy more guesses. */
const OWN_COUNTS = 5;
const ALL_OTHERS = "*";

interface Tries {
  count: number;
  lastAt: number;
}

function refuseIfPaused({ count, lastAt }: Tries, at: number): void {
  if (count < FREE_TRIES) return;
  const pauseMs = Math.min(30 * SECOND * 2 ** (count - FREE_TRIES), 15 * MINUTE);
  const retryAfterSeconds = Math.ceil((lastAt + pauseMs - at) / SECOND);
  if (retryAfterSeconds <= 0) return;
  const when = retryAfterSeconds > 90 ? `${Math.ceil(retryAfterSeconds / 60)} minutes` : `${retryAfterSeconds} seconds`;
  throw new Problem("throttled", `Too many attempts. Try again in ${when}.`, { retryAfterSeconds });
}

/** Counts a try at this account's password, or throws `throttled`. One source's guesses make no other source wait. */
export async function countTry({ q }: Tx, email: string, source: string, at: number): Promise<void> {
  const emailHash = sha256(email);
  const stored = await q.signIns(emailHash);
  const all = Object.entries<Tries>(JSON.parse(stored?.sources ?? "{}"));
  const recent = new Map(all.filter(([, { lastAt }]) => at - lastAt <= DAY));
  const own = shortHash(source);
  const key = recent.has(own) || recent.size < OWN_COUNTS ? own : ALL_OTHERS;
  const tries = recent.get(key) ?? { count: 0, lastAt: at };
  refuseIfPaused(tries, at);
  recent.set(key, { count: tries.count + 1, lastAt: at });
  const sources = JSON.stringify(Object.fromEntries(recent));
  await q.saveSignIns({ emailHash, count: (stored?.count ?? 0) + 1, lastAt: at, sources });
  await q.deleteSignInsBefore(at - DAY);
}
