import { readFileSync } from "node:fs";
import type { Connection } from "./connection";

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export async function elapsed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * The median time of each work. They take turns, and the first changes, so that whatever else the machine does slows
 * all alike. The first third of the rounds only warms up. Slow work gets fewer rounds, by `goOn`.
 */
export async function inTurns(
  rounds: number,
  works: ((round: number) => unknown)[],
  goOn = (): boolean => true,
): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let round = 0; round < rounds && goOn(); round++) {
    for (let turn = 0; turn < works.length; turn++) {
      const index = (round + turn) % works.length;
      times[index].push(await elapsed(() => works[index](round)));
    }
  }
  return times.map((samples) => median(samples.slice(Math.floor(samples.length / 3))));
}

export interface Load {
  connect(): Connection;
  path: string;
  body(n: number): object;
  expected: string;
}

let serial = 0;

/** Keeps that many connections busy with distinct bodies while `goOn` says so, and returns the answers a second. */
export async function rateOf(load: Load, connections: number, goOn: (sent: number) => boolean): Promise<number> {
  let sent = 0;
  const client = async (): Promise<void> => {
    const connection = load.connect();
    while (goOn(sent)) {
      sent++;
      await connection.post(load.path, load.body(serial++), load.expected);
    }
    connection.close();
  };
  const ms = await elapsed(() => Promise.all(Array.from({ length: connections }, client)));
  return (sent / ms) * 1000;
}

export function forSeconds(seconds: number): () => boolean {
  const end = performance.now() + seconds * 1000;
  return () => performance.now() < end;
}

/** The longest that `small` took, sent again and again while `work` ran. */
export async function slowestDuring(work: () => unknown, small: () => unknown): Promise<number> {
  let [working, slowest] = [true, 0];
  const probe = async (): Promise<void> => {
    while (working) {
      slowest = Math.max(slowest, await elapsed(small));
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
  };
  const finish = async (): Promise<void> => {
    try {
      await work();
    } finally {
      working = false;
    }
  };
  await Promise.all([probe(), finish()]);
  return slowest;
}

/** Linux only. */
export function residentMegabytes(pid: number): number {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

export function figure(value: number): string {
  return value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });
}

export const misses: string[] = [];

/** Prints a figure, and notes it among the misses if it is not on the right side of its bound. */
export function report(
  name: string,
  value: number,
  unit: string,
  bound: { atLeast?: number; atMost?: number } = {},
): void {
  const { atLeast = -Infinity, atMost = Infinity } = bound;
  const wanted = bound.atLeast ? `at least ${figure(atLeast)}` : bound.atMost ? `at most ${figure(atMost)}` : "";
  const line = `${name.padEnd(76)}${figure(value).padStart(9)} ${unit.padEnd(4)}${wanted}`.trimEnd();
  const holds = value >= atLeast && value <= atMost;
  console.log(holds ? line : `${line}  MISSED`);
  if (!holds) misses.push(line);
}

export function reportRatio(name: string, [base, other]: number[], atMost: number): void {
  report(`${name} (${figure(base)} ms, ${figure(other)} ms)`, other / base, "×", { atMost });
}
