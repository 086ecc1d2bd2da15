import * as z from "zod";
import { pageSize, parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { iso } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { PolicyVersion } from "@/lib/model/types/policy";
import type { Page } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { versionNumber } from "@/lib/records/policies/versions";

const input = z.strictObject({ cursor: versionNumber.optional(), limit: pageSize(20, 200) });

/** Newest first. */
export async function listPolicies(gate: Gate, actor: Actor, query: unknown): Promise<Page<PolicyVersion>> {
  requireReader(actor);
  const { cursor, limit } = parseInput(input, query);
  const items = (await gate.store.read.policyVersions(cursor, limit)).map((row) => ({
    ...row,
    appliedAt: iso(row.appliedAt),
  }));
  // Versions count from 1 without a gap.
  const oldest = items.at(-1)?.version ?? 1;
  return { items, next: oldest > 1 ? String(oldest) : null };
}
