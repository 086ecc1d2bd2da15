import * as z from "zod";
import { ChainCheck, type Demands } from "@/lib/model/chain-check";
import { parseInput } from "@/lib/model/input";
import { parseExact } from "@/lib/model/json";
import type { ExportedEntry, Verification } from "@/lib/model/types/audit";

const entryShape = z.strictObject({
  seq: z.number(),
  at: z.string(),
  type: z.string(),
  actor: z.string(),
  request: z.string().nullish(),
  data: z.looseObject({ contents: z.record(z.string(), z.string()).optional() }),
  prev: z.string(),
  hash: z.string(),
  contents: z.record(z.string(), z.strictObject({ salt: z.string(), text: z.string() })).optional(),
});

function parseEntry(line: string): ExportedEntry {
  const entry = JSON.parse(line);
  // A line that does not come back the same may hold a key twice, and show a reader what the hash never saw.
  if (JSON.stringify(entry) !== line) parseExact(line);
  parseInput(entryShape, entry);
  return entry;
}

/** Checks a whole export in JSON Lines, given as lines or runs of lines. It needs no database, and so no permission. */
export async function verifyExport(
  lines: AsyncIterable<string | string[]>,
  demands: Demands = {},
): Promise<Verification> {
  const chain = new ChainCheck({ ...demands, isCopy: true });
  let number = 0;
  for await (const run of lines) {
    for (const raw of [run].flat()) {
      number++;
      const line = raw.trim();
      if (line === "") continue;
      if (line.includes("\0"))
        return chain.fail(`cannot be read: line ${number} is not UTF-8 text. Save the file as UTF-8`);
      let entry: ExportedEntry;
      try {
        entry = parseEntry(line);
      } catch (error) {
        return chain.fail(
          `cannot be read: line ${number} is not an entry of a JSON Lines export (${(error as Error).message})`,
        );
      }
      const fault = chain.add(entry, JSON.stringify(entry.data));
      if (fault) return fault;
    }
  }
  const result = chain.end();
  // An export that failed leaves an empty file, which must not pass for a whole log.
  return result.ok && result.entries === 0 ? chain.fail("is missing: the file is empty") : result;
}
