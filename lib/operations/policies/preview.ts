import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { PolicyPreview } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { measureRetentionCut } from "@/lib/records/policies/retention";
import { study } from "@/lib/records/policies/study";
import { loadSurroundings, loadTrust } from "@/lib/records/policies/surroundings";
import { draftFields, textsOf } from "@/lib/records/policies/versions";

const input = z.strictObject(draftFields);

/** What saving the draft would do besides changing verdicts, and what it would take. Changes nothing. */
export async function previewDraft(gate: Gate, actor: Actor, body: unknown): Promise<PolicyPreview> {
  requireAdmin(actor);
  const { texts, version } = await textsOf(gate.store.read, parseInput(input, body));
  const [surroundings, trust] = [await loadSurroundings(gate, actor), await loadTrust(gate, actor)];
  const { retention, ...preview } = await study(gate, "preview", { ...texts, surroundings, trust });
  return { ...preview, version, retentionCut: await measureRetentionCut(gate, retention.from, retention.to) };
}
