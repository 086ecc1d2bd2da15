import type { Gate } from "@/lib/records/gate";

/** Throws `unavailable` unless the database can be read and, if a write has failed, written again. */
export async function checkHealth(gate: Gate): Promise<{ status: "ok" }> {
  gate.store.engine.requireFiles();
  const { movedAt } = await gate.store.read.state();
  if (gate.store.failing() || movedAt !== null) await gate.store.probe();
  return { status: "ok" };
}
