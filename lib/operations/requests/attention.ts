import { requireReader } from "@/lib/model/permissions";
import { iso } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { AttentionGroup } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { summaries } from "@/lib/records/requests/views";

const ITEMS_PER_GROUP = 20;

/** What needs a person, by connector and cause; the group with the latest trouble first. */
export async function listAttention(gate: Gate, actor: Actor): Promise<AttentionGroup[]> {
  requireReader(actor);
  const { read } = gate.store;
  const groups: AttentionGroup[] = [];
  for (const group of await read.attentionGroups()) {
    const newest = (await read.requestsBySeq([group.upTo])).get(group.upTo);
    const detail = newest && (await read.content(newest.seq, newest.entry, "detail"));
    groups.push({
      ...group,
      status: group.status as AttentionGroup["status"],
      detail: detail ? JSON.parse(detail) : null,
      firstAt: iso(group.firstAt),
      lastAt: iso(group.lastAt),
      items: await summaries(read, await read.attentionRequests(group, ITEMS_PER_GROUP)),
    });
  }
  return groups;
}
