import type { Queries } from "@/db/queries/queries";
import type { AuditRow } from "@/db/rows";
import { cursor, nextCursor, pageSize, parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import type { AuditPage } from "@/lib/model/types/audit";
import type { Actor } from "@/lib/model/types/identity";
import { auditFilter, entryFilter, entryOf } from "@/lib/records/audit/entries";
import type { Gate } from "@/lib/records/gate";
import { excerptsFor } from "@/lib/records/search/excerpts";
import { findEntries, type Search } from "@/lib/records/search/find";
import { indexForReader } from "@/lib/records/search/index-log";

export const auditQuery = auditFilter.extend({ limit: pageSize(50, 1000), cursor });

function pageOf(rows: AuditRow[], limit: number): AuditPage {
  return { items: rows.slice(0, limit).map(entryOf), next: nextCursor(rows, limit) };
}

async function newestFound(q: Queries, search: Search, count: number): Promise<AuditRow[]> {
  const rows: AuditRow[] = [];
  for await (const found of findEntries(q, search, "newest")) if (rows.push(...found) >= count) break;
  return rows;
}

/** Newest first, without contents. A search also gives excerpts, to tell its hits apart. */
export async function listAudit(gate: Gate, actor: Actor, input: unknown): Promise<AuditPage> {
  requireReader(actor);
  const { limit, cursor: before, ...query } = parseInput(auditQuery, input);
  const { read } = gate.store;
  const { terms, ...filter } = await entryFilter(read, query);
  filter.before = Math.min(filter.before, before ?? filter.before);
  if (!terms) return pageOf(await read.entries(filter, "newest", limit + 1), limit);

  const unsearched = await indexForReader(gate);
  const rows = await newestFound(read, { ...filter, terms }, limit + 1);
  return { ...pageOf(rows, limit), unsearched, ...(await excerptsFor(read, rows.slice(0, limit), query.q as string)) };
}
