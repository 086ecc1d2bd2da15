import { download } from "@/app/download";
import { exportFileName } from "@/components/audit/file-name";
import { readFilter } from "@/components/audit/filter";
import { requireActor } from "@/components/server/session";
import { withQuery } from "@/components/shared/inputs";
import { holdpoint } from "@/lib/server/handle";

const MEDIA_TYPES = { jsonl: "application/x-ndjson", csv: "text/csv; charset=utf-8" };

export async function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const filter = readFilter((name) => query.get(name));
  const actor = await requireActor(withQuery("/audit", filter));
  // The operation refuses any other format.
  const format = (query.get("format") ?? "jsonl") as keyof typeof MEDIA_TYPES;
  const exact = query.get("exact") === "true";
  const input = { ...filter, format, exact };
  const answer = await holdpoint().operations.exportAudit(actor, input);
  const filtered = Object.keys(filter).length > 0;
  return download(answer, exportFileName({ format, filtered, exact }), MEDIA_TYPES[format]);
}
