import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { type Sealed, seal } from "@/lib/model/chain";
import { isPayloadErased } from "@/lib/model/erasure";
import { type Exact, MAX_DEPTH, parseExact, stringifyExact } from "@/lib/model/json";
import { automaticRun, isAutomatic } from "@/lib/model/runs";
import { sha256 } from "@/lib/model/secrets";
import type { AgentGuards } from "@/lib/policy/policy";
import { flag } from "@/lib/records/equals";
import type { Transports } from "@/lib/transports/transports";
import { classify } from "./classifier";
import { raise, taint } from "./findings";
import { type RunName, Runs } from "./runs";
import { type Screening, screen } from "./screening";

/** What the guards make of a result, before the lock. */
export interface Reading {
  hash: string | null;
  screening: Screening | null;
}

export async function readResult(transports: Transports, guards: AgentGuards, text: string | null): Promise<Reading> {
  if (text === null) return { hash: null, screening: null };
  const screening =
    guards.injection.content === "off" ? null : screen(guards, "result", parseExact(text, MAX_DEPTH + 1));
  return { hash: sha256(text).slice(0, 16), screening: await classify(transports, guards, screening) };
}

/** A run's input or a step's content, before the lock. Like a result, it may echo a secret, which is taken out first. */
export async function readReported(
  transports: Transports,
  guards: AgentGuards,
  source: "input" | "step",
  value: Exact | undefined,
): Promise<{ sealed: Sealed | undefined; screening: Screening | null }> {
  if (value == null) return { sealed: undefined, screening: null };
  const sent = stringifyExact(value);
  const text = transports.redact(sent);
  const screening = screen(guards, source, text === sent ? value : parseExact(text));
  return { sealed: seal(text), screening: await classify(transports, guards, screening) };
}

/** Goes in the unit that stores the results, so that no agent can read one before its run is tainted. */
export async function noteReadings(
  tx: Tx,
  results: { row: RequestRow; reading: Reading; at: number }[],
): Promise<void> {
  for (const { row, reading } of results) row.resultHash = reading.hash;
  const alarming = results.filter(({ row, reading }) => reading.screening && !isPayloadErased(row));
  const [first] = alarming;
  if (!first) return;
  const runs = await Runs.load(
    tx,
    alarming.map(({ row }) => currentRun(row, first.at)),
    first.at,
  );
  for (const { row, reading } of alarming) {
    const run = runs.touch(currentRun(row, first.at), first.at);
    const raised = await raise(tx, run, reading.screening as Screening);
    if (!raised) continue;
    flag(row, "injection");
    taint(tx, runs, run, raised, { entry: row.seq, requestId: row.id, at: first.at });
  }
}

/** A request may have waited for hours, and what its result taints is what the agent does now. */
function currentRun({ agent, run }: RequestRow, at: number): RunName {
  return { agent, run: isAutomatic(run) ? automaticRun(at) : run };
}
