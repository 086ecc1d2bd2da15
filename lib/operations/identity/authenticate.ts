import { AGENT_KEY_PREFIX, sha256 } from "@/lib/model/secrets";
import type { Actor } from "@/lib/model/types/identity";
import { unknownKey, workingKey } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { personWith } from "@/lib/records/identity/credentials";

/**
 * Whose key or token this is. With `rechecked`, a known key is taken from the cache, for an operation that checks
 * it again under the lock.
 */
export async function authenticate(gate: Gate, secret: string, rechecked = false): Promise<Actor> {
  const now = gate.now();
  if (!secret.startsWith(AGENT_KEY_PREFIX)) {
    const person = await personWith(gate.store.read, "token", secret, now);
    if (!person) throw unknownKey();
    return person;
  }
  const hash = sha256(secret);
  const { cached } = gate.config;
  const config = rechecked && cached?.keys.has(hash) ? cached : await gate.config.current();
  const agent = workingKey(config, hash, now);
  gate.rates.take(hash, config.policy.guardsFor(agent.name).ratePerKey, now);
  return agent;
}
