import { type BigIntStats, closeSync, openSync, readSync, statSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import { type Fields, fieldsOf, isObject } from "../../fields";
import { messageOf, say } from "./say";
import { cacheApart, isCount, outputWithReasoning, sumByModel, type Usage } from "./usage";

const MAX_NEW_BYTES = 4 * 1024 * 1024;
const MARK_BYTES = 4096;

/** Holdpoint's name first, then those of the providers' own usage objects. */
const NAMES = {
  input: ["inputTokens", "input_tokens", "prompt_tokens"],
  output: ["outputTokens", "output_tokens", "completion_tokens"],
  total: ["totalTokens", "total_tokens"],
  readWithin: ["cachedInputTokens", "cached_input_tokens", "cached_tokens", "cache_read"],
  writtenWithin: ["cache_write_input_tokens", "cache_write_tokens", "cache_creation"],
  read: ["cacheReadTokens", "cacheReadInputTokens", "cache_read_input_tokens"],
  written: ["cacheWriteTokens", "cacheWriteInputTokens", "cacheCreationInputTokens", "cache_creation_input_tokens"],
};

function countIn(fields: Fields, names: string[], otherwise?: number): number {
  const name = names.find((known) => fields[known] != null);
  if (name === undefined && otherwise !== undefined) return otherwise;
  if (name === undefined) throw new Error(`${names[0]} is missing.`);
  const value = typeof fields[name] === "string" && /^\d+$/.test(fields[name]) ? Number(fields[name]) : fields[name];
  if (isCount(value)) return value;
  throw new Error(`${name} must be a whole number, not ${JSON.stringify(value).slice(0, 40)}.`);
}

function readEntry(entry: unknown): Usage {
  const outer = fieldsOf(entry);
  const usage = isObject(outer.usage) ? outer.usage : outer;
  const details = fieldsOf(
    usage.prompt_tokens_details ?? usage.input_tokens_details ?? usage.input_token_details ?? usage.inputTokenDetails,
  );
  // Anthropic's `cache_creation` is no count, but a breakdown of one.
  const fields = { ...usage, cache_creation: undefined, ...details };
  const [input, output] = [countIn(fields, NAMES.input), countIn(fields, NAMES.output)];
  const within = { read: countIn(fields, NAMES.readWithin, 0), written: countIn(fields, NAMES.writtenWithin, 0) };
  let [read, written] = [countIn(fields, NAMES.read, 0), countIn(fields, NAMES.written, 0)];
  if (within.read + within.written > input)
    throw new Error("cachedInputTokens must be a part of inputTokens; use cacheReadTokens.");
  // OpenAI's proxies and the AI SDK use the names of separate counts for tokens that their input includes.
  const isIncluded = "prompt_tokens" in usage || "inputTokenDetails" in usage || (read > 0 && read === within.read);
  if (isIncluded) [read, written] = [Math.max(read, within.read), Math.max(written, within.written)];
  else [read, written] = [read + within.read, written + within.written];
  const fresh = Math.max(0, input - (isIncluded ? read + written : within.read + within.written));
  const allOutput = outputWithReasoning(fresh + read + written, output, countIn(fields, NAMES.total, 0));
  return cacheApart(outer.model ?? usage.model, fresh, read, written, allOutput);
}

/** Takes an object, a list of them, or several of either in a row. */
function readEntries(text: string): Usage[] {
  const errors: ParseError[] = [];
  const root = parseTree(`[${text}\n]`, errors, { allowTrailingComma: true }) as Node;
  const values = root.children ?? [];
  const lineAt = (offset: number): number => text.slice(0, offset - 1).split("\n").length;
  const starts = new Set(values.map(({ offset }) => offset));
  // In that list, values in a row lack only their commas.
  const broken = errors.find(({ offset }) => !starts.has(offset));
  if (broken) throw new Error(`Line ${lineAt(broken.offset)} is not JSON.`);
  return values
    .flatMap((node) => (node.type === "array" ? (node.children ?? []) : node))
    .map((node) => {
      try {
        return readEntry(getNodeValue(node));
      } catch (error) {
        throw new Error(`Line ${lineAt(node.offset)}: ${messageOf(error)}`);
      }
    });
}

function bytesOf(path: string, start: number, end: number): Buffer {
  const bytes = Buffer.alloc(end - start);
  const file = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}

function statOf(path: string): BigIntStats | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats?.isFile() ? stats : undefined;
}

function unlessUnreadable<Value>(path: string, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    say(`The tokens in ${path} are not counted. ${messageOf(error)}`);
    return undefined;
  }
}

/**
 * Notes how the file stands. The function that it returns gives only what was written since, whether the command
 * replaced the file or added to it. The file may be the user's own record, so it is never changed.
 */
export function watchUsageFile(path: string): () => Usage[] {
  const before = unlessUnreadable(path, () => {
    const stats = statOf(path);
    const size = Number(stats?.size ?? 0);
    const mark = stats ? bytesOf(path, Math.max(0, size - MARK_BYTES), size) : Buffer.alloc(0);
    return { writtenAt: stats?.mtimeNs, size, mark };
  });
  const readNew = (): Usage[] => {
    const stats = statOf(path);
    const size = Number(stats?.size);
    if (!before || !stats || (stats.mtimeNs === before.writtenAt && size === before.size)) return [];
    const isAppended =
      size > before.size && bytesOf(path, before.size - before.mark.length, before.size).equals(before.mark);
    const start = isAppended ? before.size : 0;
    if (size - start > MAX_NEW_BYTES) throw new Error("One attempt may write at most 4 MiB to it.");
    const encoding = getBOMEncoding(bytesOf(path, 0, MARK_BYTES)) ?? "utf-8";
    return sumByModel(readEntries(new TextDecoder(encoding).decode(bytesOf(path, start, size))));
  };
  return () => unlessUnreadable(path, readNew) ?? [];
}
