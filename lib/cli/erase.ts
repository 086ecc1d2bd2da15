import { createInterface } from "node:readline/promises";
import { Problem } from "@/lib/model/problem";
import { compactDatabase } from "@/lib/operations/erasure/compact";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { readSettings } from "@/lib/server/settings";
import type { Output } from "./output";
import { withGate } from "./with-gate";

async function isConfirmed(id: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`Erase the contents of request ${id} for good? [y/N] `);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export async function erase(id: string, { yes, run }: { yes?: unknown; run?: unknown }): Promise<Output> {
  if (!yes && !(await isConfirmed(id)))
    throw new Problem("invalid_input", "Nothing was erased. An erasure cannot be undone: confirm it, or add --yes.");
  const input = { id, confirm: true, run };
  const json = await withGate(eraseRequest, input);
  const lines = [
    json.contents > 0
      ? `Erased request ${id}. Contents deleted: ${json.contents}.`
      : `Request ${id} was erased already.`,
    json.repeats > 0 && `Repeats that were turned away, and are erased with it: ${json.repeats}.`,
    json.equal.length > 0 && `These equal requests keep their own copies: ${json.equal.join(", ")}`,
    json.lingers &&
      "Another program is reading the database, so the old bytes are still in its files. A running server removes them once that has finished; without one, run this command again.",
  ];
  return { json, text: lines.filter(Boolean).join("\n") };
}

export async function compact(): Promise<Output> {
  const json = compactDatabase(readSettings(process.env).location);
  return { json, text: `Compacted from ${json.bytesBefore} to ${json.bytes} bytes.` };
}
