import { acceptRestoredLog } from "@/lib/records/checkpoints/give-up";
import type { Gate } from "@/lib/records/gate";
import { forgetLostEnd } from "@/lib/records/log-end";

/** For the command that has just restored a backup, or marked a copy as restored. */
export async function acceptRestored(gate: Gate): Promise<void> {
  await acceptRestoredLog(gate.store, gate.signingFiles, gate.now());
  await forgetLostEnd(gate.store.read, gate.dataFolder);
}
