import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { answer, type Caller } from "@/lib/records/requests/answer";
import { findRequest } from "@/lib/records/requests/load";

/** People read every request; an agent reads its own. */
export async function getRequest(
  gate: Gate,
  actor: Actor,
  { id }: { id: string },
  caller?: Caller,
): Promise<RequestView> {
  return answer(gate, actor, await findRequest(gate.store.read, actor, id), caller);
}
