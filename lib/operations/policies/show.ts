import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { isoOrNull } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { PolicyView } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { maskStored } from "@/lib/records/policies/masked";
import { findVersion, versionNumber } from "@/lib/records/policies/versions";

const input = z.strictObject({ version: versionNumber.optional() });

/** Every person may read it, as in the audit log. Only the command line, which can open the database, gets it unmasked. */
export async function showPolicy(gate: Gate, actor: Actor, query: unknown): Promise<PolicyView> {
  requireReader(actor);
  const { version } = parseInput(input, query);
  const { read } = gate.store;
  const row = version === undefined ? await read.policy() : await findVersion(read, version);
  const text = row?.text ?? "";
  return {
    version: row?.version ?? 0,
    text: actor.kind === "cli" ? text : await maskStored(gate, text),
    appliedBy: row?.appliedBy ?? null,
    appliedAt: isoOrNull(row?.appliedAt),
  };
}
