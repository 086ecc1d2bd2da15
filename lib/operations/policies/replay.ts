import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { ChangeKind, Replay, VerdictChange } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { walkPast } from "@/lib/records/policies/past";
import { study } from "@/lib/records/policies/study";
import { draftFields, textsOf } from "@/lib/records/policies/versions";

const input = z.strictObject(draftFields);

const GRAVEST_FIRST: ChangeKind[] = ["rejected", "edited", "looser", "call", "people", "stricter"];
/** For each kind, so that many of one do not hide another. */
const MAX_GROUPS = 50;
const EXAMPLES = 3;

/** Judges recent requests by the draft and by the policy in force, and says where the two differ. Changes nothing. */
export async function replayDraft(gate: Gate, actor: Actor, body: unknown): Promise<Replay> {
  requireAdmin(actor);
  const { read } = gate.store;
  const { texts, version } = await textsOf(read, parseInput(input, body));
  // Refuses a draft with faults even if there is nothing to replay, and compiles it outside the budget.
  await study(gate, "replay", { ...texts, requests: [], budgetMs: 0 });

  const groups = new Map<string, VerdictChange>();
  const counts = Object.fromEntries(GRAVEST_FIRST.map((kind) => [kind, 0])) as Replay["counts"];
  let rejectedAndStillAllowed = 0;
  const coverage = await walkPast(read, ["rejected", "decided", "all"], async (requests, budgetMs) => {
    const comparisons = await study(gate, "replay", { ...texts, requests, budgetMs });
    for (const [index, { id, agent, action, outcome }] of requests.entries()) {
      const { kind, from, to } = comparisons[index] ?? {};
      if (outcome === "rejected" && from?.effect === "allow" && to?.effect === "allow") rejectedAndStillAllowed++;
      if (!kind || !from || !to) continue;
      const key = JSON.stringify([kind, agent, action.toLowerCase(), from, to]);
      const group = groups.get(key) ?? { kind, agent, action, from, to, count: 0, examples: [] };
      groups.set(key, group);
      counts[kind]++;
      if (group.count++ < EXAMPLES) group.examples.push(id);
    }
    return comparisons.map(Boolean);
  });

  const largestFirst = [...groups.values()].sort((one, other) => other.count - one.count);
  const changes = GRAVEST_FIRST.flatMap((kind) => largestFirst.filter((one) => one.kind === kind).slice(0, MAX_GROUPS));
  return { version, coverage, counts, changes, moreChanges: groups.size - changes.length, rejectedAndStillAllowed };
}
