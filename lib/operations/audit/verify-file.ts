import * as z from "zod";
import { ChainCheck, type Demands } from "@/lib/model/chain-check";
import { exportLine } from "@/lib/model/export-line";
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
  withheld: z.array(z.string()).optional(),
});

/** Whether it is what an export writes, with no field more. That spares the usual line the slower checks. */
function isAsExported(line: string, entry: ExportedEntry, dataText: string): boolean {
  const { seq, at, type, actor, request = "", data, prev, hash, contents = {}, withheld = [] } = entry;
  if (!(contents instanceof Object) || !Array.isArray(withheld)) return false;
  const texts = [at, type, actor, request, prev, hash, ...withheld, ...Object.values(data?.contents ?? {})];
  for (const content of Object.values(contents)) {
    if (!content || Object.keys(content).length !== 2) return false;
    texts.push(content.salt, content.text);
  }
  const isTyped = typeof seq === "number" && dataText?.[0] === "{" && texts.every((text) => typeof text === "string");
  return isTyped && exportLine(entry, dataText) === line;
}

function parseEntry(line: string): [entry: ExportedEntry, dataText: string] {
  const entry = JSON.parse(line);
  const dataText = JSON.stringify(entry?.data);
  if (!entry || !isAsExported(line, entry, dataText)) {
    // It may hold a key twice, and show a reader what the hash never saw.
    parseExact(line);
    parseInput(entryShape, entry);
  }
  return [entry, dataText];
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
      let parsed: ReturnType<typeof parseEntry>;
      try {
        parsed = parseEntry(line);
      } catch (error) {
        return chain.fail(
          `cannot be read: line ${number} is not an entry of a JSON Lines export (${(error as Error).message})`,
        );
      }
      const fault = chain.add(...parsed);
      if (fault) return fault;
    }
  }
  const result = chain.end();
  // An export that failed leaves an empty file, which must not pass for a whole log.
  return result.ok && result.entries === 0 ? chain.fail("is missing: the file is empty") : result;
}
