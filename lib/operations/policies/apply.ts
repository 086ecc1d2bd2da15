import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Applied, Confirmations, Draft } from "@/lib/model/types/policy";
import { refuseEmpty } from "@/lib/policy/draft";
import type { Gate } from "@/lib/records/gate";
import { confirmationFields, storePolicy } from "@/lib/records/policies/store";
import { draftFields } from "@/lib/records/policies/versions";

const input = z.strictObject({ ...draftFields, ...confirmationFields });

/** Makes a text the policy. With a `base`, only if nobody has saved another version since that one. */
export async function applyPolicy(gate: Gate, actor: Actor, body: Draft & Confirmations): Promise<Applied> {
  requireAdmin(actor);
  const draft = parseInput(input, body);
  if (draft.base !== undefined) refuseEmpty(draft.text);
  return storePolicy(gate, actor, draft);
}
