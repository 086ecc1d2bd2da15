import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { sha256 } from "@/lib/model/secrets";

/**
 * The key for a person's retry after this attempt was refused. Targets such as Stripe answer a key that they know with
 * the refusal that they gave before. It has the form of a UUID, which some targets demand, and is derived so that a
 * restored database arrives at the same one.
 */
export function keyAfterRefusal({ id, attempts }: RequestRow): string {
  return sha256(`${id} ${attempts}`).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

/** The key that the request's last refusal recorded, if it had one. Without one, the key is the request's id. */
export async function renewedKey(q: Queries, { seq, attempts }: RequestRow): Promise<string | undefined> {
  if (attempts === 0) return undefined;
  const entries = await q.entries({ request: seq }, "newest", Number.MAX_SAFE_INTEGER);
  return entries.map(({ data }) => JSON.parse(data).nextKey).find(Boolean);
}
