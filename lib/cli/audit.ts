import { createReadStream, readFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { findCheckpoints, findPublicKeys, requireSigned } from "@/lib/model/checkpoint";
import { absenceText } from "@/lib/model/erasure";
import { Problem } from "@/lib/model/problem";
import type { Checkpoint } from "@/lib/model/types/checkpoint";
import { makeCheckpoint } from "@/lib/operations/audit/checkpoint";
import { exportAudit } from "@/lib/operations/audit/export";
import { getPublicKey } from "@/lib/operations/audit/public-key";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { verifyExport } from "@/lib/operations/audit/verify-file";
import type { Output } from "./output";
import { withGate } from "./with-gate";

export async function auditExport(_: string, { json, ...query }: { json?: unknown }): Promise<undefined> {
  try {
    await withGate(async (gate, actor) =>
      pipeline(await exportAudit(gate, actor, query), process.stdout, { end: false }),
    );
  } catch (error) {
    // A reader such as `head` has had enough.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}

/** In runs, because waiting for each line takes as long as checking it. */
async function* linesOf(file: string): AsyncGenerator<string[]> {
  let rest = "";
  for await (const chunk of createReadStream(file, "utf8")) {
    const lines: string[] = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    yield lines;
  }
  yield [rest];
}

/** Each value is a file, or the text itself. */
function readAll<Item>(values: string[], asText: RegExp, find: (text: string, source: string) => Item[]): Item[] {
  return values.flatMap((value) =>
    asText.test(value) ? find(value, "The argument") : find(readFileSync(value, "utf8"), value),
  );
}

function signedCheckpoints({ key, checkpoint }: { key?: unknown; checkpoint?: unknown }): Checkpoint[] | undefined {
  if (!key && !checkpoint) return undefined;
  if (!key || !checkpoint)
    throw new Problem("invalid_input", "Give both --key and --checkpoint: one proves nothing without the other.");
  const checkpoints = readAll(checkpoint as string[], /holdpoint-checkpoint-1\s+\d+\s/, findCheckpoints);
  requireSigned(checkpoints, readAll(key as string[], /-----BEGIN /, findPublicKeys));
  return checkpoints;
}

export async function auditVerify(file: string | undefined, options: Record<string, unknown>): Promise<Output> {
  const checkpoints = signedCheckpoints(options);
  const demands = {
    checkpoints,
    everyContent: checkpoints !== undefined && !options.allowAbsent,
    exact: options.exact === true,
  };
  const json = file === undefined ? await withGate(verifyAudit, demands) : await verifyExport(linesOf(file), demands);
  if (!json.ok) return { json, text: json.problem, failed: true };
  const erased = json.erased > 0 ? `\nContents that were erased, as the log records: ${json.erased}.` : "";
  const absent = json.absent > 0 ? `\n${absenceText(json)}` : "";
  const withheld = json.withheld
    ? `\nContents that the export says it withheld for their credentials, and that were not checked: ${json.withheld}. An admin can export them with --exact.`
    : "";
  const vouched =
    json.unvouched === undefined
      ? "No checkpoint was checked, so a chain that was computed anew or cut short would pass too."
      : `Signed by a checkpoint: ${json.entries - json.unvouched}. After it, and so not vouched for: ${json.unvouched}.`;
  return {
    json,
    text: `The chain is whole. Entries: ${json.entries}; last hash: ${json.head}${erased}${absent}${withheld}\n${vouched}`,
  };
}

export async function auditKey(): Promise<Output> {
  const json = await withGate(getPublicKey);
  return { json, text: json.publicKey.trimEnd() };
}

export async function auditCheckpoint(_: string, { json: _json, ...options }: { json?: unknown }): Promise<Output> {
  const json = await withGate(makeCheckpoint, options);
  return { json, text: json.checkpoint };
}
