import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Applied } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";
import { confirmationFields, storePolicy } from "@/lib/records/policies/store";
import { findVersion, versionNumber } from "@/lib/records/policies/versions";

const input = z.strictObject({ version: versionNumber, base: versionNumber.optional(), ...confirmationFields });

/** Stores an earlier text as the next version. It comes from the database whole, each credential with its own host. */
export async function rollBackPolicy(gate: Gate, actor: Actor, body: unknown): Promise<Applied> {
  requireAdmin(actor);
  const { version, ...rest } = parseInput(input, body);
  const { text } = await findVersion(gate.store.read, version);
  return storePolicy(gate, actor, { ...rest, text, restores: version });
}
