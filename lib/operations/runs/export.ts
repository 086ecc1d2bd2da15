import { parseInput, runOf } from "@/lib/model/input";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { renderRunHead, renderStep } from "@/lib/records/requests/render";
import { findRun, runView, transcriptOf } from "@/lib/records/runs/views";

const STEPS_PER_PIECE = 500;

/** A run with its whole transcript as one JSON document, in pieces. */
export async function exportRun(gate: Gate, actor: Actor, input: unknown): Promise<AsyncIterable<string>> {
  const row = await findRun(gate.store.read, actor, parseInput(runOf, input));
  const first = await runView(gate, row, { limit: STEPS_PER_PIECE });
  return (async function* () {
    yield renderRunHead(first) + first.transcript.map(renderStep).join(",");
    for (let cursor = first.next; cursor !== null; ) {
      const page = await transcriptOf(gate.store.read, row, {
        cursor,
        limit: STEPS_PER_PIECE,
        publicUrl: gate.publicUrl,
      });
      yield page.transcript.map((step) => `,${renderStep(step)}`).join("");
      cursor = page.next;
    }
    yield "]}\n";
  })();
}
