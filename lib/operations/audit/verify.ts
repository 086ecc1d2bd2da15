import type { AuditRow } from "@/db/rows";
import { ChainCheck } from "@/lib/model/chain-check";
import { requireReader } from "@/lib/model/permissions";
import type { AuditEntry, Verification } from "@/lib/model/types/audit";
import type { Checkpoint } from "@/lib/model/types/checkpoint";
import type { Actor } from "@/lib/model/types/identity";
import { readLast } from "@/lib/records/checkpoints/files";
import { entryOf, readLog } from "@/lib/records/entries";
import type { Gate } from "@/lib/records/gate";

function readable(row: AuditRow): AuditEntry | null {
  try {
    const entry = entryOf(row);
    return entry.data instanceof Object ? entry : null;
  } catch {
    return null;
  }
}

/** The columns for look-up are not hashed, and changing one would hide the entry from a filter. */
function isFindable(row: AuditRow, { data, actor, request }: AuditEntry, ids: Map<number, string>): boolean {
  return (
    row.agent === (data.agent ?? null) &&
    row.outcome === (data.status ?? null) &&
    row.actionKey === (data.action?.toLowerCase() ?? null) &&
    row.person === (actor.startsWith("user:") ? actor.slice("user:".length) : null) &&
    (row.request === null ? request === undefined : request !== undefined && ids.get(row.request) === request)
  );
}

/**
 * Checks the whole stored log and every content in it, up to the end that the state row records. Without
 * `checkpoints`, the log must agree with this node's copy of the last one.
 */
export async function verifyAudit(
  gate: Gate,
  actor: Actor,
  { checkpoints }: { checkpoints?: Checkpoint[] } = {},
): Promise<Verification> {
  requireReader(actor);
  // Read first, so that it is no newer than the end.
  const signed = checkpoints ?? (gate.signingFiles && (await readLast(gate.signingFiles.last)));
  const state = await gate.store.read.state();
  const chain = new ChainCheck(signed);
  for await (const { rows, contents } of readLog(gate.store.read, { before: state.seq + 1 })) {
    const ids = await gate.store.read.requestIds(rows.flatMap((row) => row.request ?? []));
    for (const row of rows) {
      const entry = readable(row);
      if (!entry) return chain.fail("was changed: it cannot be read");
      const fault = chain.add({ ...entry, contents: contents.get(row.seq) });
      if (fault) return fault;
      if (!isFindable(row, entry, ids))
        return { ok: false, seq: row.seq, problem: `Entry ${row.seq} was changed: a filter would miss it.` };
    }
  }
  const cut = chain.cutOff();
  if (cut) return cut;
  // What was erased during the check is named by entries after its end.
  const latest = await gate.store.read.erasureMark("latest");
  for (const row of await gate.store.read.erasuresIn(state.seq + 1, latest)) chain.absences.explain(entryOf(row));
  const result = chain.passed();
  if (result.entries < state.seq) return chain.fail("is missing: the log ends before it");
  return result.head === state.hash
    ? result
    : { ok: false, seq: state.seq, problem: `Entry ${state.seq} is not the recorded end of the log.` };
}
