import type { Problem } from "@/lib/model/problem";
import { HOUR, MINUTE } from "@/lib/model/time";
import { signWhenDue } from "@/lib/operations/audit/sign-when-due";
import type { Gate } from "@/lib/records/gate";

export const CHECKPOINT_MS = MINUTE;

/** This node's rounds of signing. A refusal may have taken a long read, and lasts until a person acts, so it rests. */
export function checkpointer(gate: Gate, isRunning: () => boolean): () => Promise<void> {
  let restUntil = 0;
  let refusal: Problem | null = null;
  return async () => {
    if (performance.now() < restUntil) return;
    refusal = await signWhenDue(gate, isRunning, refusal?.code);
    if (!refusal) return;
    restUntil = performance.now() + HOUR;
    throw refusal;
  };
}
