import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Queries } from "@/db/queries/queries";
import type { AuditRow, ContentRow } from "@/db/rows";
import { excerptOf } from "@/lib/model/search-terms";
import type { SearchExcerpts } from "@/lib/model/types/search";
import { removeCredentialsInSlices } from "@/lib/records/credentials/remove";
import { fitting } from "@/lib/records/requests/load";

const PAYLOAD_START_LENGTH = 4000;
/** Bounds the time for which one read of contents keeps the event loop. */
const SIZE_PER_READ = 512 * 1024;

/** A credential goes before the text is cut, because half of one is no longer recognised. */
async function masked(content: ContentRow): Promise<ContentRow> {
  return { ...content, text: await removeCredentialsInSlices(content.text, "[masked]") };
}

/** A call only repeats its payload. */
const payloadFirst = (one: ContentRow, other: ContentRow): number =>
  Number(other.name === "payload") - Number(one.name === "payload");

function addExcerpts(excerpts: SearchExcerpts, entries: AuditRow[], contents: ContentRow[], search: string): void {
  const payloads = contents
    .filter(({ name }) => name === "payload")
    .map((payload) => ({ entry: payload.entry, start: payload.text.slice(0, PAYLOAD_START_LENGTH) }));
  const latest = payloads.at(-1);
  for (const { seq, requestId } of entries) {
    const current = payloads.findLast(({ entry }) => entry <= seq);
    if (latest && requestId) excerpts.payloadStarts[requestId] = latest.start;
    if (current && current !== latest) excerpts.earlierPayloadStarts[seq] = current.start;
    for (const content of contents.filter(({ entry }) => entry === seq).sort(payloadFirst)) {
      const excerpt = excerptOf(content.text, search);
      if (!excerpt) continue;
      excerpts.matches[seq] = { content: content.name, ...excerpt };
      break;
    }
  }
}

/** What tells a search's entries apart: the payload as each knew it, and where each has the words. */
export async function excerptsFor(q: Queries, entries: AuditRow[], search: string): Promise<SearchExcerpts> {
  const excerpts: SearchExcerpts = { payloadStarts: {}, earlierPayloadStarts: {}, matches: {} };
  const requests = await q.requestsBySeq(entries.flatMap(({ request }) => request ?? []));
  const owners = new Map<number, { seq: number; size: number; entries: AuditRow[] }>();
  for (const entry of entries) {
    const { seq, size } = requests.get(entry.request ?? 0) ?? entry;
    if (!owners.has(seq)) owners.set(seq, { seq, size, entries: [] });
    owners.get(seq)?.entries.push(entry);
  }
  for (const left = [...owners.values()]; left.length > 0; await letOthersRun()) {
    const some = left.splice(0, fitting(left, SIZE_PER_READ).length);
    const contents = await Promise.all((await q.contentsOfOwners(some.map(({ seq }) => seq))).map(masked));
    for (const owner of some) {
      const own = contents.filter(({ request, entry }) => (request || entry) === owner.seq);
      addExcerpts(excerpts, owner.entries, own, search);
    }
  }
  return excerpts;
}
