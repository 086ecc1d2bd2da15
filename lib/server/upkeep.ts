import { setTimeout as sleep } from "node:timers/promises";
import { applyRetention } from "@/lib/operations/erasure/retain";
import { indexPayloads } from "@/lib/operations/search/index-payloads";
import type { Gate } from "@/lib/records/gate";

export const UPKEEP_MS = 500;

/** While the log grows faster than this, in entries a second, the gate counts as busy. */
const BUSY_RATE = 300;
/** The rate is taken over this long. */
const SAMPLE_MS = 100;
/** A busy gate does one slice this often, so that nothing is put off for good. */
const BUSY_ROUND_MS = 2000;
/** After so long one duty makes way for the next. */
const TURN_MS = 200;

/**
 * Returns the duty that applies retention, indexes payloads and takes erased bytes out of the files. It gives way
 * while the gate is busy, and otherwise rests after each slice for as long as that took.
 */
export function upkeep(gate: Gate, isRunning: () => boolean): () => Promise<void> {
  const { read, engine } = gate.store;
  let sample: { seq: number; at: number; busy: boolean } | undefined;
  let workedAt = 0;
  let scrubbed = 0;

  const isBusy = async (): Promise<boolean> => {
    const at = performance.now();
    if (sample && at - sample.at < SAMPLE_MS) return sample.busy;
    const { seq } = await read.state();
    sample = { seq, at, busy: sample !== undefined && (seq - sample.seq) * 1000 > BUSY_RATE * (at - sample.at) };
    return sample.busy;
  };

  const turn = (): (() => Promise<boolean>) => {
    const began = performance.now();
    let sliceBegan = began;
    return async () => {
      await sleep(Math.min(performance.now() - sliceBegan, TURN_MS));
      sliceBegan = performance.now();
      return isRunning() && sliceBegan - began < TURN_MS && !(await isBusy());
    };
  };

  return async () => {
    if (!isRunning() || ((await isBusy()) && performance.now() - workedAt < BUSY_ROUND_MS)) return;
    workedAt = performance.now();
    await applyRetention(gate, turn());
    await indexPayloads(gate, turn());
    // This also finishes the erasures of commands and of earlier servers that a reader held up.
    const latest = await read.erasureMark("latest");
    if (latest > scrubbed && (await engine.scrub())) scrubbed = latest;
  };
}
