import * as z from "zod";
import type { AuditRow } from "@/db/rows";
import { csvHeader, csvRecords, proseCell } from "@/lib/model/csv";
import { exportLine } from "@/lib/model/export-line";
import { parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { iso } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import { auditFilter, entryFilter, entryOf, readLog, type StoredContents } from "@/lib/records/audit/entries";
import type { Gate } from "@/lib/records/gate";
import { indexLog } from "@/lib/records/search/index-log";

export const exportQuery = auditFilter.extend({ format: z.enum(["jsonl", "csv"]).default("jsonl") });

const PROSE = ["reason", "note", "detail", "policy"];
const JSON_CONTENTS = ["payload", "context", "call", "result", "input", "content", "output", "problems", "excerpt"];
const COLUMNS = ["seq", "at", "type", "actor", "request", "agent", "action", "status", "code", "rule"].concat(
  PROSE,
  JSON_CONTENTS,
  ["data", "prev", "hash"],
);

function jsonLines(rows: AuditRow[], contents: StoredContents): string {
  let text = "";
  for (const { seq, at, type, actor, requestId, data, prev, hash } of rows) {
    const request = requestId ?? undefined;
    text += `${exportLine({ seq, at: iso(at), type, actor, request, prev, hash, contents: contents.get(seq) }, data)}\n`;
  }
  // JSON allows these inside a string, but many readers of lines split at them.
  return text.replace(
    /[\u0085\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The escape leaves the value as it is. */
function jsonCell(json: string): string {
  return json.replace(/;(?=[=+\-@])/g, "\\u003b");
}

function csvLines(rows: AuditRow[], contents: StoredContents): string {
  const records = rows.map((row) => {
    const entry = entryOf(row);
    const texts = Object.entries(contents.get(row.seq) ?? {}).map(([name, { text }]) => [
      name,
      PROSE.includes(name) ? proseCell(JSON.parse(text)) : jsonCell(text),
    ]);
    const names = { action: proseCell(entry.data.action), rule: proseCell(entry.data.rule) };
    return { ...entry.data, ...entry, ...names, data: jsonCell(row.data), ...Object.fromEntries(texts) };
  });
  return csvRecords(records, COLUMNS);
}

/** The log as it stands now, oldest first, as pieces of text. It is read as fast as they are taken. */
export async function exportAudit(gate: Gate, actor: Actor, input: unknown): Promise<AsyncIterable<string>> {
  requireReader(actor);
  const { format, ...query } = parseInput(exportQuery, input);
  const filter = await entryFilter(gate.store.read, query);
  const isWhole = Object.values(query).every((value) => value === undefined);
  const render = format === "csv" ? csvLines : jsonLines;
  return (async function* () {
    if (format === "csv") yield csvHeader(COLUMNS);
    // A file has no place to say that it is incomplete.
    if (filter.terms) await indexLog(gate, () => true);
    for (let { after, before } = filter; before > (after ?? 0) + 1; ) {
      for await (const { rows, contents } of readLog(gate.store.read, { ...filter, after, before }))
        yield render(rows, contents);
      after = before - 1;
      // What was erased meanwhile is not in the file, so the entry that says so must be.
      if (isWhole) before = (await gate.store.read.erasureMark("latest")) + 1;
    }
  })();
}
