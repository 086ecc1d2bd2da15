import { parseInput, runOf } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import type { Revealed } from "@/lib/model/types/credential";
import type { Actor } from "@/lib/model/types/identity";
import { reveal } from "@/lib/records/credentials/reveal";
import type { Gate } from "@/lib/records/gate";
import { findRun, runView, transcriptOf } from "@/lib/records/runs/views";

const STEPS_PER_PIECE = 500;

/** The credentials in a run's input, output and transcript. It is audited. */
export async function revealRun(gate: Gate, actor: Actor, input: unknown): Promise<Revealed> {
  requireReviewer(actor);
  const { read } = gate.store;
  const row = await findRun(read, actor, parseInput(runOf, input));
  async function* pages(): AsyncGenerator<object> {
    const first = await runView(gate, row, { limit: STEPS_PER_PIECE });
    yield first;
    for (let cursor = first.next; cursor !== null; ) {
      const page = await transcriptOf(read, row, { cursor, limit: STEPS_PER_PIECE, publicUrl: gate.publicUrl });
      yield page;
      cursor = page.next;
    }
  }
  return reveal(gate, actor, { agent: row.agent, run: row.name }, pages());
}
