import { type EntryFilter, FILTERED, type First } from "@/db/queries/audit";
import type { Queries } from "@/db/queries/queries";
import type { AuditRow } from "@/db/rows";

/** So many entries are tested at once, which keeps the event loop for a few milliseconds. */
const ENTRIES_PER_STRETCH = 1000;

interface Stretch {
  by?: EntryFilter["by"];
  /** The first entry beyond it; none if it reaches the filter's own bound. */
  edge: number | undefined;
}

/** Filters that often meet fill a page here, with no need to ask which is the rarest. */
function nearest({ after = 0, before }: EntryFilter, first: First): Stretch | undefined {
  if (before === undefined) return undefined;
  if (before - after <= ENTRIES_PER_STRETCH) return { edge: undefined };
  return { edge: first === "oldest" ? after + ENTRIES_PER_STRETCH : before - ENTRIES_PER_STRETCH };
}

/** The next stretch of the log: as far as the filter that is rarest there has that many entries. */
async function nextStretch(q: Queries, filter: EntryFilter, first: First): Promise<Stretch> {
  const { after, before } = filter;
  const stretches = [];
  for (const by of FILTERED.filter((name) => filter[name] !== undefined)) {
    const edge = await q.seqAfterPassing({ [by]: filter[by], after, before }, first, ENTRIES_PER_STRETCH);
    if (edge === undefined) return { by, edge };
    stretches.push({ by, edge });
  }
  return stretches.reduce((one, other) => (other.edge > one.edge === (first === "oldest") ? other : one));
}

/**
 * The first entries that pass every filter. Filters that are each common and rarely meet make a long search, during
 * which other requests are served.
 */
export async function filteredEntries(
  q: Queries,
  filter: EntryFilter,
  first: First,
  limit: number,
): Promise<AuditRow[]> {
  if (FILTERED.filter((name) => filter[name] !== undefined).length < 2) return q.entries(filter, first, limit);
  const [near, far, step] = first === "oldest" ? (["after", "before", -1] as const) : (["before", "after", 1] as const);
  const rows: AuditRow[] = [];
  for (let rest = filter; ; await new Promise(setImmediate)) {
    const { by, edge } = (rest === filter && nearest(filter, first)) || (await nextStretch(q, rest, first));
    rows.push(...(await q.entries({ ...rest, by, [far]: edge ?? rest[far] }, first, limit - rows.length)));
    if (edge === undefined || rows.length === limit) return rows;
    rest = { ...rest, [near]: edge + step };
  }
}
