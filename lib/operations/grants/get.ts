import { requireReader } from "@/lib/model/permissions";
import type { GrantView } from "@/lib/model/types/grant";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { grantView } from "@/lib/records/grants/views";

export async function getGrant(gate: Gate, actor: Actor, { id }: { id: string }): Promise<GrantView> {
  requireReader(actor);
  return grantView(gate, id);
}
