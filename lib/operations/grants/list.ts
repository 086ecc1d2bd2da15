import * as z from "zod";
import { cursor, nextCursor, pageSize, parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import type { GrantView } from "@/lib/model/types/grant";
import type { Actor } from "@/lib/model/types/identity";
import type { Page } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { grantViews } from "@/lib/records/grants/views";

export const grantsQuery = z.strictObject({
  show: z
    .enum(["open", "all"])
    .default("open")
    .describe("`open` leaves out those that have expired, are used up or were ended."),
  limit: pageSize(25, 100),
  cursor,
});

/** Newest first. */
export async function listGrants(gate: Gate, actor: Actor, input: unknown = {}): Promise<Page<GrantView>> {
  requireReader(actor);
  const { show, limit, cursor: before } = parseInput(grantsQuery, input);
  const rows = await gate.store.read.grantPage({ openAt: show === "open" ? gate.now() : undefined, before }, limit + 1);
  return { items: await grantViews(gate, rows.slice(0, limit)), next: nextCursor(rows, limit) };
}
