import { download } from "@/app/download";
import { requireActor } from "@/components/server/session";
import { withQuery } from "@/components/shared/inputs";
import { readPeriod } from "@/components/usage/address";
import type { UsageTable } from "@/lib/model/types/usage";
import { holdpoint } from "@/lib/server/handle";

export async function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const period = readPeriod((name) => query.get(name));
  const actor = await requireActor(withQuery("/usage", period));
  // The operation refuses any other table.
  const table = (query.get("table") ?? "days") as UsageTable;
  const answer = await holdpoint().operations.exportUsage(actor, { ...period, table });
  const name = ["holdpoint-usage", table, period.from, period.to].filter(Boolean).join("-");
  return download(answer, `${name}.csv`, "text/csv; charset=utf-8");
}
