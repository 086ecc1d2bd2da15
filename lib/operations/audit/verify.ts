import type { AuditRow } from "@/db/rows";
import { entryOutcome } from "@/lib/model/audit-outcome";
import { ChainCheck, type Demands, failure } from "@/lib/model/chain-check";
import { requireReader } from "@/lib/model/permissions";
import type { AuditEntry, ExportedEntry, Verification } from "@/lib/model/types/audit";
import type { Actor } from "@/lib/model/types/identity";
import { entryOf, readLog } from "@/lib/records/audit/entries";
import { readLastIfAny } from "@/lib/records/checkpoints/files";
import type { Gate } from "@/lib/records/gate";
import { findLostEnd } from "@/lib/records/log-end";

function readable(row: AuditRow): ExportedEntry | null {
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
    row.outcome === entryOutcome(row.type, data) &&
    row.actionKey === (data.action?.toLowerCase() ?? null) &&
    row.person === (actor.startsWith("user:") ? actor.slice("user:".length) : null) &&
    (row.request === null ? request === undefined : request !== undefined && ids.get(row.request) === request)
  );
}

/**
 * Checks the whole stored log and every content in it, up to the end that the state row records. Without
 * `checkpoints`, the log must agree with this node's copy of the last one.
 */
export async function verifyAudit(gate: Gate, actor: Actor, demands: Demands = {}): Promise<Verification> {
  requireReader(actor);
  const q = gate.store.read;
  // Read first, so that it is no newer than the end.
  const checkpoints = demands.checkpoints ?? (await readLastIfAny(gate.signingFiles));
  const state = await q.state();
  const chain = new ChainCheck({ ...demands, checkpoints });
  for await (const { rows, contents } of readLog(q, { before: state.seq + 1 })) {
    const ids = await q.requestIds(rows.flatMap((row) => row.request ?? []));
    for (const row of rows) {
      const entry = readable(row);
      if (!entry) return chain.fail("was changed: it cannot be read");
      entry.contents = contents.get(row.seq);
      const fault = chain.add(entry, row.data);
      if (fault) return fault;
      if (!isFindable(row, entry, ids)) return failure(row.seq, "was changed: a filter would miss it");
    }
    const stray = await q.misfiledContent(rows[0]?.seq ?? 0, rows.at(-1)?.seq ?? 0);
    if (stray) return failure(stray.request, `was changed: its request was given a ${stray.name} that is not its own`);
  }
  // What was erased during the check is named by entries after its end.
  for (const row of await q.erasuresIn(state.seq + 1, await q.erasureMark("latest")))
    chain.absences.explain(entryOf(row));
  const result = chain.end();
  if (!result.ok) return result;
  if (result.entries < state.seq) return chain.fail("is missing: the log ends before it");
  if (result.head !== state.hash) return failure(state.seq, "is not the recorded end of the log");
  const lost = await findLostEnd(q, gate.dataFolder);
  if (!lost) return result;
  return failure(
    Math.min(lost.seq, state.seq + 1),
    `is missing or was rewritten: this data folder has seen another log, of ${lost.seq} entries. If an older copy of the database was put back, run \`holdpoint mark-restored\``,
  );
}
