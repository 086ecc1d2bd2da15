import { Problem } from "@/lib/model/problem";
import type { ErasurePreview, Leftovers, NamedRequest } from "@/lib/model/types/erasure";
import { compactDatabase } from "@/lib/operations/erasure/compact";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { eraseRun } from "@/lib/operations/erasure/erase-run";
import { eraseSearch, previewErasure } from "@/lib/operations/erasure/erase-search";
import { readSettings } from "@/lib/server/settings";
import { confirm } from "./confirm";
import type { Output } from "./output";
import { withGate } from "./with-gate";

type Options = Record<string, string | boolean | undefined>;

const LINGERS =
  "Another program is reading the database, so the old bytes are still in its files. A running server removes them once that has finished; without one, run this command again.";

const textOf = (lines: (string | false | null)[]): string => lines.filter(Boolean).join("\n");

async function requireConfirmed(question: string, yes: unknown, option = "--yes"): Promise<void> {
  if (yes || (await confirm(question))) return;
  throw new Problem("invalid_input", `Nothing was erased. An erasure cannot be undone: confirm it, or add ${option}.`);
}

export async function erase(id: string, { yes, run }: Options): Promise<Output> {
  await requireConfirmed(`Erase the contents of request ${id} for good?`, yes);
  const json = await withGate(eraseRequest, { id, confirm: true, run } as { id: string });
  const text = textOf([
    json.contents > 0
      ? `Erased request ${id}. Contents deleted: ${json.contents}.`
      : `Request ${id} was erased already.`,
    json.repeats > 0 && `Repeats that were turned away, and are erased with it: ${json.repeats}.`,
    json.equal.length > 0 && `These equal requests keep their own copies: ${json.equal.join(", ")}`,
    json.runKept && "Its run keeps its input, steps and output, which can quote the request. Add --run to erase them.",
    json.lingers && LINGERS,
  ]);
  return { json, text };
}

export async function eraseRunCommand(run: string, { yes, agent }: Options): Promise<Output> {
  await requireConfirmed(`Erase all that the run ${run} has reported for good?`, yes);
  const json = await withGate(eraseRun, { run, agent, confirm: true });
  const text = textOf([
    json.contents > 0
      ? `Erased the run ${run}. Contents deleted: ${json.contents}.`
      : "The run has nothing left to erase.",
    json.requests > 0 && `Its requests (${json.requests}) were not touched. Erase them by their ids, or by a search.`,
    json.lingers && LINGERS,
  ]);
  return { json, text };
}

function listed(heading: string, requests: NamedRequest[]): string | false {
  const lines = requests.map(({ id, agent, action }) => `  ${id}  ${agent}  ${JSON.stringify(action)}`);
  return lines.length > 0 && [heading, ...lines].join("\n");
}

function leftoverLines({ left, names, inPolicy }: Leftovers): (string | false)[] {
  const because = (why: string): NamedRequest[] => left.filter(({ reason }) => reason === why);
  return [
    listed("Left, because they are running. Erase them once they have ended:", because("executing")),
    listed("Left, because a person must first say whether they ran:", because("unsettled")),
    names.length > 0 && `These names have the words, and stay in the audit log: ${JSON.stringify(names)}`,
    inPolicy && "The policy has the words too. Its versions are never erased.",
  ];
}

function previewText(preview: ErasurePreview): string {
  return textOf([
    `This erases the contents of ${preview.summary}.`,
    "Each request and run is erased whole, and any grant made from one of these requests ends.",
    listed("These requests still wait, and are cancelled:", preview.cancels),
    ...leftoverLines(preview),
  ]);
}

export async function eraseSearchCommand(q: string, options: Options): Promise<Output> {
  const { yes, agent, action, from, to } = options;
  const filter = { q, agent, action, from, to };
  let { digest } = options;
  if (digest === undefined) {
    const preview = await withGate(previewErasure, filter);
    digest = preview.digest;
    if (preview.summary && !yes) {
      console.error(previewText(preview));
      await requireConfirmed("Erase them for good?", false, `--digest ${digest}`);
    }
  }
  const json = await withGate(eraseSearch, { ...filter, digest });
  const text = textOf([
    json.contents > 0 && `Erased the contents of ${json.summary}. Requests cancelled: ${json.cancelled}.`,
    json.contents === 0 && (json.left.length > 0 ? "Nothing was erased." : "Nothing has these words in its contents."),
    ...leftoverLines(json),
    json.newHits > 0 && `More hits came meanwhile (${json.newHits}). Run this command again.`,
    json.lingers && LINGERS,
  ]);
  return { json, text, failed: json.left.length + json.newHits > 0 };
}

export async function compact(): Promise<Output> {
  const json = compactDatabase(readSettings(process.env).location);
  return { json, text: `Compacted from ${json.bytesBefore} to ${json.bytes} bytes.` };
}
