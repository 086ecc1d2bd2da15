import type { GrantRow } from "@/db/queries/grants";
import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import type { Stop } from "@/lib/records/guards/stop";
import type { Equals } from "@/lib/records/requests/equals";
import type { Runs } from "@/lib/records/runs/runs";
import type { Hold, Likeness } from "./likeness";

interface Surroundings {
  equals: Equals;
  runs: Runs;
}

/** A repeat that is a hazard is held under a code of its own. Any other flag needs a person. */
const HARMLESS_FLAGS = ["", "duplicate"];

export function holdsOf(grant: GrantRow): Hold[] {
  return JSON.parse(grant.holds);
}

export function answersFor(grant: GrantRow, holds: Hold[]): boolean {
  const marks = holdsOf(grant).map(({ mark }) => mark);
  return holds.every(({ mark }) => marks.includes(mark));
}

/** The open grants that a batch of submissions could use. They are read and counted under the lock. */
export class Grants {
  readonly #byKey = new Map<string | null, GrantRow[]>();
  readonly #used = new Set<GrantRow>();

  /** Asks the database nothing unless some submission is like a granted one. */
  static async load(tx: Tx, likenesses: (Likeness | null)[], now: number): Promise<Grants> {
    const grants = new Grants();
    const keys = new Set(likenesses.flatMap((likeness) => likeness?.keys ?? []));
    for (const { grant, backed } of await tx.q.openGrantsByKey([...keys], now)) {
      if (backed) grants.#byKey.set(grant.key, [...(grants.#byKey.get(grant.key) ?? []), grant]);
    }
    return grants;
  }

  /**
   * Uses a grant that covers the held request, if there is one; of several, the one that ends first. A grant stands in
   * for a person only where the rules or the default are all that asks for one. A dry run uses nothing up.
   */
  letThrough(row: RequestRow, { keys, holds }: Likeness, hold: Stop, { equals, runs }: Surroundings): boolean {
    if (hold.code !== "rule" && hold.code !== "default") return false;
    if (!HARMLESS_FLAGS.includes(row.flags) || runs.taintOf(row, row.createdAt)) return false;
    // A rejection or an edit counts in whatever run it was. Only a later yes to that very call outweighs it.
    const { fingerprint } = row;
    const no = equals.newest(
      fingerprint,
      (status, other) => status === "rejected" || other.fingerprint !== fingerprint,
    );
    const covers = (grant: GrantRow): boolean =>
      grant.openUntil !== null &&
      answersFor(grant, holds) &&
      (!no || (grant.fingerprint === fingerprint && grant.seq > no.entry));
    const [grant] = keys
      .flatMap((key) => this.#byKey.get(key)?.filter(covers) ?? [])
      .sort((one, other) => one.expiresAt - other.expiresAt || one.seq - other.seq);
    if (!grant) return false;
    row.grantId = grant.id;
    if (row.dryRun) return true;
    if (++grant.used === grant.maxUses) grant.openUntil = null;
    this.#used.add(grant);
    return true;
  }

  async store(tx: Tx): Promise<void> {
    for (const grant of this.#used) await tx.q.saveGrantUse(grant);
  }
}
