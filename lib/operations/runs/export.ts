import { parseInput, runOf } from "@/lib/model/input";
import type { Actor } from "@/lib/model/types/identity";
import { maskView } from "@/lib/records/credentials/mask-view";
import type { Gate } from "@/lib/records/gate";
import { renderRunHead, renderStep } from "@/lib/records/requests/render";
import { findRun, runView, transcriptOf } from "@/lib/records/runs/views";

const STEPS_PER_PIECE = 500;

/** A run with its whole transcript as one JSON document, in pieces. For a person, its credentials are masked. */
export async function exportRun(gate: Gate, actor: Actor, input: unknown): Promise<AsyncIterable<string>> {
  const row = await findRun(gate.store.read, actor, parseInput(runOf, input));
  const shown = <View>(view: View): View | Promise<View> => (actor.kind === "agent" ? view : maskView(gate, view));
  const first = await shown(await runView(gate, row, { limit: STEPS_PER_PIECE }));
  return (async function* () {
    yield renderRunHead(first) + first.transcript.map(renderStep).join(",");
    for (let cursor = first.next; cursor !== null; ) {
      const page = await transcriptOf(gate.store.read, row, {
        cursor,
        limit: STEPS_PER_PIECE,
        publicUrl: gate.publicUrl,
      });
      yield (await shown(page.transcript)).map((step) => `,${renderStep(step)}`).join("");
      cursor = page.next;
    }
    yield "]}\n";
  })();
}
