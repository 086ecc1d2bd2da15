import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import type { UnboundSecret } from "@/lib/model/types/policy";
import type { Gate } from "@/lib/records/gate";

/**
 * Refuses unless the value of each secret was typed again. That shows that the person has the secret, and so learns
 * nothing from where it goes. A session alone must not be enough to read one.
 */
export function requireSecretValues(gate: Gate, unbound: UnboundSecret[], typed: Record<string, string> = {}): void {
  const values = gate.transports.secretsByName();
  for (const { name, why } of unbound) {
    const [value, given] = [values.get(name), Object.hasOwn(typed, name) ? typed[name] : undefined];
    if (!given || value === undefined) throw new Problem("forbidden", why);
    // Comparing hashes keeps the time from telling how much of a guess was right.
    if (sha256(given.trim()) !== sha256(value.trim()))
      throw new Problem("forbidden", `That is not the value of the secret ${name}.`);
  }
}
