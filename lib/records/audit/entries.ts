import * as z from "zod";
import type { EntryFilter } from "@/db/queries/audit";
import type { Queries } from "@/db/queries/queries";
import type { AuditRow, ContentRow } from "@/db/rows";
import { actionName, agentName, email } from "@/lib/model/input";
import { MAX_SEARCH_LENGTH, searchTerms } from "@/lib/model/search-terms";
import { STATUSES } from "@/lib/model/status";
import { DAY, iso } from "@/lib/model/time";
import type { AuditEntry, ExportedEntry } from "@/lib/model/types/audit";
import { fitting } from "@/lib/records/requests/load";
import { findEntries } from "@/lib/records/search/find";

const moment = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: "must be a date such as 2027-01-31, or a time such as 2027-01-31T09:00:00Z",
});

const words = z
  .string()
  .max(MAX_SEARCH_LENGTH)
  .refine((text) => searchTerms(text).length > 0, "must have a letter or a digit to search for")
  .describe("Words that must all stand together in the contents of a request, a run or a job.");

export const auditFilter = z.strictObject({
  q: words.optional(),
  agent: agentName.optional(),
  action: actionName.optional(),
  person: email.optional(),
  outcome: z.enum(STATUSES).optional(),
  request: z.uuid("must be a request's id").optional(),
  from: moment.optional(),
  to: moment.optional(),
});

export type LogFilter = EntryFilter & { before: number; terms?: string[] };

/** Also fixes the end, so that a reader is not led on by entries that arrive meanwhile. */
export async function entryFilter(q: Queries, filter: z.output<typeof auditFilter>): Promise<LogFilter> {
  const { agent, action, person, outcome, request, from, to } = filter;
  const end = (await q.state()).seq + 1;
  const seqFrom = async (time: number): Promise<number> => (await q.firstSeqFrom(time)) ?? end;
  return {
    terms: filter.q === undefined ? undefined : searchTerms(filter.q),
    agent,
    actionKey: action?.toLowerCase(),
    person,
    outcome,
    request: request === undefined ? undefined : ((await q.request(request))?.seq ?? end),
    after: from === undefined ? undefined : (await seqFrom(Date.parse(from))) - 1,
    before: to === undefined ? end : await seqFrom(Date.parse(to) + (to.includes("T") ? 1 : DAY)),
  };
}

export function entryOf({ seq, at, type, actor, requestId, data, prev, hash }: AuditRow): AuditEntry {
  return { seq, at: iso(at), type, actor, request: requestId ?? undefined, data: JSON.parse(data), prev, hash };
}

export type StoredContents = Map<number, NonNullable<ExportedEntry["contents"]>>;

export function contentsByEntry(contents: ContentRow[]): StoredContents {
  const byEntry: StoredContents = new Map();
  for (const { entry, name, salt, text } of contents) {
    const known = byEntry.get(entry);
    if (known) known[name] = { salt, text };
    else byEntry.set(entry, { [name]: { salt, text } });
  }
  return byEntry;
}

const ENTRIES_PER_PIECE = 500;

async function* allEntries(q: Queries, filter: EntryFilter): AsyncGenerator<AuditRow[]> {
  for (let { after } = filter; ; ) {
    const rows = await q.entries({ ...filter, after }, "oldest", ENTRIES_PER_PIECE);
    if (rows.length === 0) return;
    after = rows.at(-1)?.seq;
    yield rows;
  }
}

/** The matching entries with their contents, oldest first, in pieces of bounded size. */
export async function* readLog(
  q: Queries,
  { terms, ...filter }: LogFilter,
): AsyncGenerator<{ rows: AuditRow[]; contents: StoredContents }> {
  for await (const found of terms ? findEntries(q, { ...filter, terms }, "oldest") : allEntries(q, filter)) {
    while (found.length > 0) {
      const rows = found.splice(0, fitting(found).length);
      yield { rows, contents: contentsByEntry(await q.contentsOfEntries(rows)) };
      // SQLite answers without ever yielding to the event loop, and agents are waiting.
      await new Promise(setImmediate);
    }
  }
}
