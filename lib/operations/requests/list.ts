import * as z from "zod";
import { actionName, agentName, cursor, nextCursor, pageSize, parseInput, runName } from "@/lib/model/input";
import { STATUSES } from "@/lib/model/status";
import type { Actor } from "@/lib/model/types/identity";
import type { Page, RequestView } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { fitting, loadAll } from "@/lib/records/requests/load";
import { requestView } from "@/lib/records/requests/views";

export const requestQuery = z.strictObject({
  status: z.enum(STATUSES).optional(),
  agent: agentName.optional(),
  action: actionName.optional(),
  run: runName.optional(),
  limit: pageSize(50, 1000),
  cursor,
});

/** Newest first. A page of large requests holds fewer than `limit`; only a null `next` means the end. */
export async function listRequests(gate: Gate, actor: Actor, input: unknown): Promise<Page<RequestView>> {
  const { status, action, run, limit, cursor: before, ...query } = parseInput(requestQuery, input);
  const agent = actor.kind === "agent" ? actor.name : query.agent;
  if (query.agent !== undefined && query.agent !== agent) return { items: [], next: null };
  const filter = { statuses: status && [status], agent, actionKey: action?.toLowerCase(), run, before };
  const found = await gate.store.read.requests(filter, "newest", limit + 1);
  const rows = fitting(found.slice(0, limit));
  return {
    items: (await loadAll(gate.store.read, rows)).map((request) => requestView(request, gate.publicUrl)),
    next: nextCursor(found, rows.length),
  };
}
