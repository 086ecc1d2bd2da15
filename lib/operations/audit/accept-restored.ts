import { acceptRestoredLog } from "@/lib/records/checkpoints/give-up";
import type { Gate } from "@/lib/records/gate";

/** For the command that has just restored a backup. */
export function acceptRestored(gate: Gate): Promise<void> {
  return acceptRestoredLog(gate.store, gate.signingFiles, gate.now());
}
