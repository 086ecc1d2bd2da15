import * as z from "zod";
import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { compareFields, fieldsIn } from "@/lib/model/fields";
import { actionName, agentName, cursor, nextCursor, pageSize, parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import type { Field, Group } from "@/lib/model/types/decision";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { callOf, contentOf, fitting, type Loaded, loadAll } from "@/lib/records/requests/load";
import { inboxItems, lanesFor, pendingIn } from "@/lib/records/requests/rights";
import { taintBearsOn, taintingKeys } from "@/lib/records/runs/runs";

const groupQuery = z.strictObject({
  agent: agentName,
  action: actionName,
  mine: z.boolean().optional(),
  limit: pageSize(50, 200),
  cursor,
});

/** All of a page is parsed, and shown. */
const MAX_PAGE_SIZE = 512 * 1024;

function fieldsOf(request: Loaded): Field[] {
  return [
    ...fieldsIn("payload", contentOf(request, "payload")?.text),
    ...fieldsIn("context", contentOf(request, "context")?.text),
    ...fieldsIn("call", callOf(request)),
    ...fieldsIn("reason", contentOf(request, "reason")?.text),
  ];
}

/** For each request, whether its run is tainted. One that a rule holds has no flag for that. */
async function taintsOf(q: Queries, rows: RequestRow[], now: number): Promise<boolean[]> {
  const runs = await q.runsByKey([...new Set(rows.flatMap((row) => taintingKeys(row, now)))]);
  const byKey = new Map(runs.map((run) => [run.key, run]));
  return rows.map((row) =>
    taintingKeys(row, now)
      .flatMap((key) => byKey.get(key) ?? [])
      .some((run) => taintBearsOn(run, row, now)),
  );
}

/** A page of what one agent has waiting for one action, with what the requests share and where they differ. */
export async function listGroup(gate: Gate, actor: Actor, input: unknown): Promise<Group> {
  requireReader(actor);
  const { limit, cursor: after, ...filter } = parseInput(groupQuery, input);
  const { read } = gate.store;
  const { chosen } = await lanesFor(read, actor, filter);
  const found = await read.requestsInLanes(chosen, { first: "oldest", limit: limit + 1, after });
  const rows = fitting(found.slice(0, limit), MAX_PAGE_SIZE);
  const { shared, own } = compareFields((await loadAll(read, rows)).map(fieldsOf));
  const taints = await taintsOf(read, rows, gate.now());
  const { policy } = await gate.config.current();
  return {
    agent: filter.agent,
    action: rows[0]?.action ?? filter.action,
    description: policy.action(filter.action).description,
    total: pendingIn(chosen),
    shared,
    items: (await inboxItems(read, actor, rows)).map((item, position) => ({
      ...item,
      flags: taints[position] ? [...new Set([...item.flags, "injection" as const])] : item.flags,
      digest: rows[position]?.digest as string,
      attempts: rows[position]?.attempts as number,
      fields: own[position] as Field[],
    })),
    next: nextCursor(found, rows.length),
  };
}
