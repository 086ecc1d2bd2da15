import * as z from "zod";
import { queueOf } from "@/db/lanes";
import type { Lane } from "@/db/queries/lanes";
import type { RequestRow } from "@/db/rows";
import { actionName, agentName, pageSize, parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Inbox } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { inboxItems, lanesFor, pendingIn } from "@/lib/records/requests/rights";

const inboxQuery = z.strictObject({
  agent: agentName.optional(),
  action: actionName.optional(),
  mine: z.boolean().optional(),
  limit: pageSize(50, 2000),
});

const MAX_GROUPS = 50;
/** A flood takes no more of the list than this, so that the next request is on a phone's first screen. */
const ROWS_PER_LANE = 3;

function groupsIn(lanes: Lane[]): Inbox["groups"] {
  const groups = new Map<string, Inbox["groups"][number]>();
  for (const lane of lanes) {
    const pending = lane.pending + (groups.get(queueOf(lane))?.pending ?? 0);
    groups.set(queueOf(lane), { agent: lane.agent, action: lane.actionKey, pending });
  }
  return [...groups]
    .filter(([, group]) => group.pending > 1)
    .sort(([name, one], [otherName, other]) => other.pending - one.pending || (name < otherName ? -1 : 1))
    .slice(0, MAX_GROUPS)
    .map(([, group]) => group);
}

function foldsIn(floods: Lane[], rows: RequestRow[]): Inbox["folds"] {
  return floods.flatMap(({ lane, agent, actionKey, pending }) => {
    const last = rows.filter((row) => row.lane === lane)[ROWS_PER_LANE - 1];
    return last ? { agent, action: actionKey, after: last.seq, pending: pending - ROWS_PER_LANE } : [];
  });
}

/** What waits, with only the oldest few of each flood. Whoever asks for one action gets all of its requests. */
export async function listInbox(gate: Gate, actor: Actor, input: unknown): Promise<Inbox> {
  requireReader(actor);
  const { limit, ...filter } = parseInput(inboxQuery, input);
  const { read } = gate.store;
  const { all, own, chosen } = await lanesFor(read, actor, filter);
  const floods = filter.action ? [] : chosen.filter(({ pending }) => pending > ROWS_PER_LANE);
  const perLane = floods.length > 0 ? ROWS_PER_LANE : undefined;
  const found =
    floods.length === 0 && chosen.length > 0 && chosen.length === all.length
      ? await read.requests({ statuses: ["pending_approval"] }, "oldest", limit + 1)
      : await read.requestsInLanes(chosen, { first: "oldest", limit: limit + 1, perLane });
  const rows = found.slice(0, limit);
  const agents = new Map<string, number>();
  for (const { agent, pending } of all) agents.set(agent, (agents.get(agent) ?? 0) + pending);
  return {
    items: await inboxItems(read, actor, rows),
    more: found.length > limit,
    folds: foldsIn(floods, rows),
    total: pendingIn(all),
    mine: pendingIn(own),
    groups: groupsIn(chosen),
    agents: [...agents.keys()].sort().map((name) => ({ name, pending: agents.get(name) ?? 0 })),
    actions: [...new Set(all.map((lane) => lane.actionKey))].sort(),
  };
}
