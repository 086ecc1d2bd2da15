import type { UserActor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { PROVIDER_SESSION, personWith } from "@/lib/records/identity/credentials";

/** A session counts only while the way of signing in that began it is switched on. */
export async function identifySession(gate: Gate, { session }: { session: string }): Promise<UserActor | null> {
  if (!(session.startsWith(PROVIDER_SESSION) ? gate.provider : gate.passwords)) return null;
  return personWith(gate.store.read, "session", session, gate.now());
}
