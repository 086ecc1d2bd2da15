import type { Queries } from "@/db/queries/queries";
import type { JobRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { type Exact, parseExact } from "@/lib/model/json";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { newId } from "@/lib/model/secrets";
import { SECOND } from "@/lib/model/time";
import type { AgentActor } from "@/lib/model/types/identity";
import type { Job } from "@/lib/policy/read-jobs";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { type Config, isForcedDry, isStale, Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { agentNamed } from "@/lib/records/identity/agents";
import { joinJob } from "@/lib/records/jobs/start";
import { HISTORY_LENGTH } from "@/lib/records/jobs/views";
import { isProvenByPing, type Report, readEnding, recordEnding } from "@/lib/records/runs/finish";
import { Runs } from "@/lib/records/runs/runs";

export const PING_BODY_LIMIT = 100_000;

/** A job's allowance is 100 units, and one comes back in this time. A ping takes one, and one more for each 10 kB. */
const UNIT_MS = 6 * SECOND;
const ALLOWANCE_MS = 100 * UNIT_MS;
const BYTES_PER_UNIT = 10_000;

/** Of the runs that pings without an id make. */
const RUN_PREFIX = "ping-";

export interface Ping {
  token: string;
  /** A number is an exit code. */
  signal: "start" | "success" | "fail" | "log" | number;
  /** The run's name. */
  rid: string | undefined;
  /** Called only for a ping that will be taken. */
  readBody(): Promise<string>;
}

const unknownUrl = (): Problem => new Problem("not_found", "No job has this ping URL.");

/** The job's row with the ping paid for. Refuses an unknown token, and a ping beyond the allowance. */
async function charge(q: Queries, token: string, bytes: number, at: number): Promise<JobRow> {
  const row = await q.jobByPingToken(token);
  if (!row?.active) throw unknownUrl();
  // One unit admits a ping of any size, so the time to wait is known before the body is read.
  const retryAfterSeconds = Math.ceil((row.pingsRestAt + UNIT_MS - at - ALLOWANCE_MS) / SECOND);
  const units = 1 + Math.floor(bytes / BYTES_PER_UNIT);
  if (retryAfterSeconds <= 0) return { ...row, pingsRestAt: Math.max(row.pingsRestAt, at) + units * UNIT_MS };
  throw new Problem("rate_limited", "This job is pinged too often. Nothing was recorded.", { retryAfterSeconds });
}

/** A script that traces its commands prints its own ping URL. Secrets go before the cut, which could halve one. */
function cleaned({ transports }: Gate, body: string, token: string): string {
  const text: string = JSON.parse(
    transports.redact(JSON.stringify(body.replace(new RegExp(token, "gi"), "[redacted]"))),
  );
  return Buffer.from(text).toString("utf8", 0, PING_BODY_LIMIT);
}

function jsonOrText(body: string): Exact | undefined {
  if (body === "") return undefined;
  try {
    return parseExact(body);
  } catch {
    return body;
  }
}

function reportOf({ signal }: Ping, body: string): Report {
  const output = jsonOrText(body);
  if (typeof signal === "number") return { output, exitCode: signal };
  return { output, error: signal === "fail" ? "The job reported a failure." : undefined };
}

/** The URL stands in for a key of the job's agent, which need not have one, and ends with that agent. */
async function actorOf(tx: Tx, job: Job): Promise<AgentActor> {
  const agent = await agentNamed(tx.q, job.agent);
  if (agent?.revokedAt != null) throw unknownUrl();
  return { kind: "agent", name: agent?.name ?? job.agent, keyHash: "", keyExpiresAt: null };
}

/** Without an id, an end belongs to the latest start that had none either. */
async function runOf(
  tx: Tx,
  config: Config,
  job: Job,
  agent: string,
  { signal, rid }: Ping,
  at: number,
): Promise<string> {
  if (rid !== undefined) return rid;
  if (signal === "start") return RUN_PREFIX + newId(at);
  const open = await tx.q.openJobRuns(job.name, HISTORY_LENGTH);
  if (isForcedDry(config, agent)) open.push(...(await tx.q.openJobRuns(job.name, HISTORY_LENGTH, "dry")));
  return open.find((row) => row.agent === agent && row.run.startsWith(RUN_PREFIX))?.run ?? RUN_PREFIX + newId(at);
}

/** Takes one ping of the Healthchecks protocol. It is on disk when this returns. */
export async function receivePing(gate: Gate, ping: Ping): Promise<void> {
  const { token, signal } = ping;
  const { name: jobName } = await charge(gate.store.read, token, 0, gate.now());
  const body = cleaned(gate, await ping.readBody(), token);
  await gate.config.current();
  await gate.config.use(SYSTEM, async (config) => {
    const job = config.policy.jobs.get(jobName);
    if (!job) throw unknownUrl();
    const checks = { agent: job.agent, job, needsOutput: !isProvenByPing(config.policy, job) };
    const ending =
      signal !== "start" && signal !== "log" && (await readEnding(gate, config, checks, reportOf(ping, body)));
    await gate.store.write(async (tx) => {
      if (isStale(tx, config)) throw new Stale();
      const at = gate.now();
      await tx.q.saveJob(await charge(tx.q, token, Buffer.byteLength(body), at));
      const actor = await actorOf(tx, job);
      const note = { actor, at, contents: { note: ending ? undefined : sealText(body) } };
      if (signal === "log") {
        appendAudit(tx, { type: "job.logged", data: { job: job.name, agent: actor.name }, ...note });
        return;
      }
      const name = { agent: actor.name, run: await runOf(tx, config, job, actor.name, ping, at) };
      const runs = await Runs.load(tx, [name], at);
      const run = runs.touch(name, at, config);
      if (!ending || run.job !== job.name) {
        await joinJob(tx, config, run, job, at);
        const data = { ...name, job: job.name, dryRun: run.dryRun === 1, via: "ping" };
        appendAudit(tx, { type: "run.started", data, ...note });
      }
      if (ending) await recordEnding(tx, run, ending, { actor, at, stop: runs.stopOf(name) });
    });
  });
}
