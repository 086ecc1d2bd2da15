import * as z from "zod";
import type { AuditRow } from "@/db/rows";
import { csvHeader, csvRecords, proseCell } from "@/lib/model/csv";
import { exportLine } from "@/lib/model/export-line";
import { parseInput } from "@/lib/model/input";
import { findOwnCredential, redactOwnCredentials } from "@/lib/model/own-credentials";
import { requireAdmin, requireReader } from "@/lib/model/permissions";
import { iso } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { auditFilter, entryFilter, entryOf, readLog, type StoredContents } from "@/lib/records/audit/entries";
import { createMasker, type Masker } from "@/lib/records/credentials/masker";
import type { Gate } from "@/lib/records/gate";
import { indexLog } from "@/lib/records/search/index-log";

export const exportQuery = auditFilter.extend({
  format: z.enum(["jsonl", "csv"]).default("jsonl"),
  exact: z
    .union([z.boolean(), z.stringbool()], "must be true or false")
    .optional()
    .describe("With the credentials that are otherwise withheld or masked. For admins only, and audited."),
});

const PROSE = ["reason", "note", "detail", "policy"];
const JSON_CONTENTS = ["payload", "context", "call", "result", "input", "content", "output", "problems", "excerpt"];
const COLUMNS = ["seq", "at", "type", "actor", "request", "agent", "action", "status", "code", "rule"].concat(
  PROSE,
  JSON_CONTENTS,
  ["data", "prev", "hash"],
);

/** A masked text would not match its digest, so a content with a credential is left out, and named. */
async function withhold(contents: StoredContents, mask: Masker | undefined): Promise<Map<number, string[]>> {
  const withheld = new Map<number, string[]>();
  for (const [seq, named] of contents) {
    for (const [name, { text }] of Object.entries(named)) {
      if (!findOwnCredential(text) && !(mask && (await mask(text)).credentials.length > 0)) continue;
      delete named[name];
      withheld.set(seq, [...(withheld.get(seq) ?? []), name]);
    }
  }
  return withheld;
}

async function jsonLines(rows: AuditRow[], contents: StoredContents, mask: Masker | undefined): Promise<string> {
  const withheld = await withhold(contents, mask);
  let text = "";
  for (const { seq, at, type, actor, requestId, data, prev, hash } of rows) {
    const request = requestId ?? undefined;
    const entry = {
      seq,
      at: iso(at),
      type,
      actor,
      request,
      prev,
      hash,
      contents: contents.get(seq),
      withheld: withheld.get(seq),
    };
    text += `${exportLine(entry, data)}\n`;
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

async function csvLines(rows: AuditRow[], contents: StoredContents, mask: Masker | undefined): Promise<string> {
  for (const named of contents.values()) {
    for (const content of Object.values(named))
      content.text = mask ? (await mask(content.text)).text : redactOwnCredentials(content.text);
  }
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

/** A search's words may be personal data, so the entry names the filters without their values. */
function recordExactExport(gate: Gate, actor: Actor, format: string, filters: string[]): Promise<void> {
  return gate.store.write(async (tx) => {
    appendAudit(tx, { type: "audit.exported", actor, at: gate.now(), data: { format, filters } });
  });
}

/**
 * The log as it stands now, oldest first, as pieces of text. It is read as fast as they are taken. Holdpoint's own
 * credentials, which older versions stored, are not even in an exact export: they would let one admin act as another.
 */
export async function exportAudit(gate: Gate, actor: Actor, input: unknown): Promise<AsyncIterable<string>> {
  requireReader(actor);
  const { format, exact, ...query } = parseInput(exportQuery, input);
  const filters = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : name));
  if (exact) {
    requireAdmin(actor);
    await recordExactExport(gate, actor, format, filters);
  }
  const mask = exact ? undefined : createMasker(gate);
  const filter = await entryFilter(gate.store.read, query);
  const render = format === "csv" ? csvLines : jsonLines;
  return (async function* () {
    if (format === "csv") yield csvHeader(COLUMNS);
    // A file has no place to say that it is incomplete.
    if (filter.terms) await indexLog(gate, () => true);
    for (let { after, before } = filter; before > (after ?? 0) + 1; ) {
      for await (const { rows, contents } of readLog(gate.store.read, { ...filter, after, before }))
        yield await render(rows, contents, mask);
      after = before - 1;
      // What was erased meanwhile is not in the file, so the entry that says so must be.
      if (filters.length === 0) before = (await gate.store.read.erasureMark("latest")) + 1;
    }
  })();
}
