import { download } from "@/app/download";
import { runHref, runNameIn } from "@/components/runs/address";
import { requireActor } from "@/components/server/session";
import { holdpoint } from "@/lib/server/handle";

export async function GET(request: Request): Promise<Response> {
  const name = runNameIn(new URL(request.url).searchParams);
  const answer = await holdpoint().operations.exportRun(await requireActor(runHref(name)), name);
  return download(answer, `holdpoint-run-${name.run}.json`, "application/json");
}
