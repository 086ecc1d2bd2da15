import type { Gate } from "@/lib/records/gate";
import { indexLog } from "@/lib/records/search/index-log";

/** Brings the search index up to date with the audit log. After each slice it leaves off if `goOn` says no. */
export async function indexPayloads(gate: Gate, goOn = (): boolean | Promise<boolean> => true): Promise<void> {
  await indexLog(gate, goOn);
}
