import * as z from "zod";
import type { RequestRow } from "@/db/rows";
import { confirmation, PARTS } from "@/lib/model/erasure";
import { parseInput } from "@/lib/model/input";
import { requireAdmin } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { runKey } from "@/lib/model/runs";
import { requireAsShown, shownValues } from "@/lib/model/shown";
import { isWaiting } from "@/lib/model/status";
import type { Erasure } from "@/lib/model/types/erasure";
import type { Actor } from "@/lib/model/types/identity";
import { type Erased, erase, isErasable, requestSubject } from "@/lib/records/erasure/erase";
import { eraseRuns } from "@/lib/records/erasure/runs";
import { scrub } from "@/lib/records/erasure/scrub";
import type { Gate } from "@/lib/records/gate";
import { findRequest, fitting } from "@/lib/records/requests/load";

export const erasureBody = z.strictObject({
  confirm: confirmation,
  run: z.boolean().nullish().describe("Also erase the input, steps and output of the request's run."),
});

const requestErasure = erasureBody.extend({ shown: shownValues });

const REPEATS_PER_SLICE = 50;
const EQUALS_NAMED = 20;

function requireErasable(row: RequestRow): void {
  if (isErasable(row)) return;
  let first = `It is ${row.status}, and nobody has settled it. Say first whether it ran`;
  if (isWaiting(row.status)) first = "It still waits to run. Reject or cancel it first";
  if (row.status === "executing") first = "It is running. Wait until it has ended";
  throw new Problem("wrong_status", `Nothing was erased. ${first}, then erase it.`);
}

function eraseAll(gate: Gate, actor: Actor, subject: RequestRow, requests: RequestRow[]): Promise<Erased> {
  return erase(gate, { requests, reports: [], parts: PARTS, actor, entry: requestSubject(subject) });
}

/** Deletes all that was written in and about one request that has ended. Asked again, it deletes what is left. */
export async function eraseRequest(gate: Gate, actor: Actor, input: { id: string }): Promise<Erasure> {
  requireAdmin(actor);
  const { id, ...body } = input;
  const { run, shown } = parseInput(requestErasure, body);
  const q = gate.store.read;
  const row = await findRequest(q, actor, id);
  requireErasable(row);
  // An erasable request is never tried again, so this need not be inside the write.
  requireAsShown(shown, {
    attempts: [row.attempts, `The request has been tried again meanwhile, and is ${row.status}.`],
  });
  let [contents, repeats] = [0, 0];
  const eraseRepeats = async (): Promise<void> => {
    for (
      let rows = await q.turnedAway(row, REPEATS_PER_SLICE);
      rows.length > 0;
      rows = await q.turnedAway(row, REPEATS_PER_SLICE)
    ) {
      const erased = await eraseAll(gate, actor, row, fitting(rows));
      contents += erased.contents;
      repeats += erased.requests.length;
    }
  };
  // They are found by the fingerprint that the request is about to lose. A busy agent can add one until it has.
  await eraseRepeats();
  const erased = await eraseAll(gate, actor, row, [row]);
  if (erased.requests.length === 0) return eraseRequest(gate, actor, input);
  await eraseRepeats();
  const itsRun = () => q.runsByKey([runKey(row.agent, row.run)]);
  contents += erased.contents + (run ? await eraseRuns(gate, actor, await itsRun()) : 0);
  const [kept] = await itsRun();
  return {
    id,
    contents,
    repeats,
    equal: await q.equalIds(row, EQUALS_NAMED),
    runKept: kept && (await q.hasReports(kept)) ? { agent: row.agent, run: row.run } : null,
    lingers: !(await scrub(gate)),
  };
}
