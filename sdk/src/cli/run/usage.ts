/** Tokens as the gate takes them. No token is in two of the counts. */
export interface Usage {
  model: string;
  /** Neither read from a cache nor written to one. */
  inputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

const COUNTS = ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"] as const;

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function count(value: unknown): number {
  return isCount(value) ? value : 0;
}

/** For a provider that counts cached tokens beside its input. */
export function cacheApart(model: unknown, input: unknown, read: unknown, written: unknown, output: unknown): Usage {
  const name = typeof model === "string" ? model.replace(/[\p{Cc}\p{Cs}]/gu, "").trim() : "";
  return {
    model: name.slice(0, 200) || "unknown",
    inputTokens: count(input),
    cacheReadTokens: count(read),
    cacheWriteTokens: count(written),
    outputTokens: count(output),
  };
}

/** For a provider whose input includes the tokens that it read from a cache and wrote to one. */
export function cacheWithin(model: unknown, input: unknown, read: unknown, written: unknown, output: unknown): Usage {
  const reads = Math.min(count(read), count(input));
  const writes = Math.min(count(written), count(input) - reads);
  return cacheApart(model, count(input) - reads - writes, reads, writes, output);
}

/** Some providers leave reasoning tokens out of the output, but not out of the total. */
export function outputWithReasoning(input: unknown, output: unknown, total: unknown): number {
  return Math.max(count(output), count(total) - count(input));
}

export function hasTokens(usage: Usage): boolean {
  return COUNTS.some((name) => usage[name] > 0);
}

export function sumByModel(usages: Usage[]): Usage[] {
  const sums = new Map<string, Usage>();
  for (const usage of usages) {
    const sum = sums.get(usage.model);
    if (sum) for (const name of COUNTS) sum[name] += usage[name];
    else sums.set(usage.model, { ...usage });
  }
  return [...sums.values()];
}
