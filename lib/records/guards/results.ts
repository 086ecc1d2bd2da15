import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { type Sealed, seal } from "@/lib/model/chain";
import { isPayloadErased } from "@/lib/model/erasure";
import { type Exact, type JsonText, jsonOf, MAX_DEPTH, parseExact } from "@/lib/model/json";
import { automaticRun, isAutomatic } from "@/lib/model/runs";
import { sha256 } from "@/lib/model/secrets";
import type { AgentGuards } from "@/lib/policy/policy";
import { type Chore, doChore } from "@/lib/records/apart";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { flag } from "@/lib/records/requests/equals";
import { type RunName, Runs } from "@/lib/records/runs/runs";
import { classify } from "./classifier";
import { raise, taint } from "./findings";
import { type Screening, screen } from "./screening";

/** What the guards make of a result, before the lock. */
export interface Reading {
  hash: string | null;
  screening: Screening | null;
}

/** All of a `Reading` but the classifier's part. */
export function readResult(guards: AgentGuards, text: string | null): Reading {
  if (text === null) return { hash: null, screening: null };
  const screening =
    guards.injection.content === "off" ? null : screen(guards, "result", parseExact(text, MAX_DEPTH + 1));
  return { hash: sha256(text).slice(0, 16), screening };
}

interface Reported {
  sealed: Sealed | undefined;
  screening: Screening | null;
}

export const READ_REPORTED: Chore<{ agent: string; source: "input" | "step"; json: string }, Reported> = {
  name: "readReported",
  run({ policy, redact }, { agent, source, json }) {
    const text = redact(json);
    return { sealed: seal(text), screening: screen(policy.guardsFor(agent), source, parseExact(text)) };
  },
};

/** A run's input or a step's content, before the lock. Like a result, it may echo a secret, which is taken out first. */
export async function readReported(
  gate: Gate,
  config: Config,
  { agent, source }: { agent: string; source: "input" | "step" },
  value: Exact | JsonText | undefined,
): Promise<Reported> {
  if (value == null) return { sealed: undefined, screening: null };
  const json = jsonOf(value);
  const { sealed, screening } = await doChore(gate, config, READ_REPORTED, { agent, source, json }, json.length);
  return { sealed, screening: await classify(gate, config, agent, screening) };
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
