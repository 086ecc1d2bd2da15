import { requireReader } from "@/lib/model/permissions";
import type { ExportedEntry } from "@/lib/model/types/audit";
import type { Actor } from "@/lib/model/types/identity";
import { contentsByEntry, entryOf } from "@/lib/records/audit/entries";
import type { Gate } from "@/lib/records/gate";
import { findRequest } from "@/lib/records/requests/load";

/** Every entry about one request, oldest first, with the notes and details. */
export async function getHistory(gate: Gate, actor: Actor, { id }: { id: string }): Promise<ExportedEntry[]> {
  requireReader(actor);
  const { read } = gate.store;
  const { seq } = await findRequest(read, actor, id);
  const rows = await read.entries({ request: seq }, "oldest", Number.MAX_SAFE_INTEGER);
  const contents = contentsByEntry(await read.namedContents(seq, ["note", "detail"]));
  return rows.map((row) => ({ ...entryOf(row), contents: contents.get(row.seq) }));
}
