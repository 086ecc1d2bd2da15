import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { type Sealed, seal, sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { newId } from "@/lib/model/secrets";
import { isOpen } from "@/lib/model/status";
import type { GuardName } from "@/lib/model/types/guard";
import type { AgentActor } from "@/lib/model/types/identity";
import type { CauseCode } from "@/lib/model/types/request";
import type { ActionSpec } from "@/lib/policy/policy";
import { type Config, isForcedDry } from "@/lib/records/config";
import { raise, taint } from "@/lib/records/guards/findings";
import type { Gauge } from "@/lib/records/guards/limits";
import { countFired } from "@/lib/records/guards/stop";
import { noteHalt, type Runs, reopen } from "@/lib/records/runs/runs";
import { LEASE_MS, startAttempt } from "./attempts";
import { flag } from "./equals";
import { firstStatus, type Standing } from "./first-status";
import type { Loaded } from "./load";
import { rulingColumns, verdictData } from "./rejudge";
import type { Submission } from "./submission";
import { recordStatus } from "./transition";
import { setNeeds } from "./waiting";

export interface Admission {
  actor: AgentActor;
  config: Config;
  submission: Submission;
  /** `agent/key`. */
  idempotencyKey: string | null;
  at: number;
  gauges: Gauge[];
  /** This node, if it has room to send the call at once. That spares an allowed call one commit. */
  sender?: string;
}

/** An admission with what only the lock can tell: whether it is a dry run, and so which requests are its equals. */
export interface Placed {
  admission: Admission;
  dryRun: boolean;
  fingerprint: string;
}

export function place(admission: Admission, runs: Runs): Placed {
  const { actor, config, submission } = admission;
  const run = runs.find({ agent: actor.name, run: submission.run });
  const dryRun = submission.dryRun || run?.dryRun === 1 || isForcedDry(config, actor.name);
  return { admission, dryRun, fingerprint: dryRun ? `dry-${submission.fingerprint}` : submission.fingerprint };
}

function newRow(seq: number, { admission, dryRun, fingerprint }: Placed): RequestRow {
  const { actor, config, submission, at } = admission;
  const { action, ruling } = submission;
  const { policyVersion, effect, rule, connector, readOnly, idempotent } = rulingColumns(ruling, config);
  return {
    seq,
    id: newId(at),
    agent: actor.name,
    run: submission.run,
    action,
    actionKey: action.toLowerCase(),
    fingerprint,
    original: null,
    createdAt: at,
    status: "blocked",
    code: ruling.code,
    guardRule: null,
    entry: seq,
    updatedAt: at,
    expiresAt: ruling.expireAfterMs === null ? null : at + ruling.expireAfterMs,
    digest: submission.digest,
    flags: "",
    related: null,
    size: 0,
    policyVersion,
    effect,
    rule,
    connector,
    readOnly,
    idempotent,
    approved: 0,
    quorum: null,
    lane: null,
    escalateAt: null,
    grantId: null,
    dryRun: dryRun ? 1 : 0,
    countedAt: null,
    ran: 0,
    cost: ruling.cost,
    attempts: 0,
    tries: 0,
    owner: null,
    dueAt: null,
    deadlineAt: null,
    verifyUntil: null,
    resultEntry: null,
    resultHash: null,
    uncertain: 0,
    attention: null,
    told: 0,
  };
}

/** What a dry run gives the agent in place of a result, in the shape that the real one would have. */
function exampleOf({ example, connector }: ActionSpec): Sealed | undefined {
  if (example === null) return undefined;
  if (connector?.type === "mcp") {
    return seal(`{"content":[{"type":"text","text":${JSON.stringify(example)}}],"structuredContent":${example}}`);
  }
  return seal(connector?.type === "http" ? `{"status":200,"body":${example}}` : example);
}

const GUARDS: Partial<Record<CauseCode, GuardName>> = { out_of_scope: "scope", limit: "limit", duplicate: "duplicate" };

/** Records a new request with its first status, and what follows from it for its run. */
export async function admit(tx: Tx, placed: Placed, standing: Standing): Promise<Loaded> {
  const { actor, config, submission, at, gauges } = placed.admission;
  const { ruling, screening, likeness } = submission;
  const row = newRow(tx.state.seq + 1, placed);
  setNeeds(row, ruling.needs);
  const run = standing.runs.touch(row, at, config);
  const raised = screening ? await raise(tx, run, screening) : undefined;
  if (raised) flag(row, "injection");
  const first = await firstStatus(tx, { config, row, run, ruling, gauges, raised, likeness }, standing);
  const { status, code } = first;
  if (screening?.unread && isOpen(status))
    throw new Error("A request must not pass before the classifier has read it.");
  if (!isOpen(status)) {
    row.expiresAt = null;
    row.told = 1;
  }
  const { payload, context, reason, call } = submission.contents;
  const { contents } = recordStatus(tx, row, {
    type: "request.submitted",
    status,
    code,
    guardRule: first.rule,
    actor,
    at,
    data: { run: row.run, ...verdictData(row), related: row.related ?? undefined, dryRun: placed.dryRun || undefined },
    contents: {
      payload,
      context,
      reason,
      call,
      detail: sealText(first.detail),
      note: first.note ? seal(first.note) : undefined,
      result: status === "simulated" ? exampleOf(config.policy.action(row.action)) : undefined,
    },
  });
  if (status === "pending_approval") standing.pending.set(row.agent, (standing.pending.get(row.agent) ?? 0) + 1);
  standing.equals.add(row);

  run.requests++;
  reopen(run);
  if (status !== "blocked" || code === "limit" || code === "paused") noteHalt(run, first);
  if (code !== "rule" || row.effect !== "allow") run.riskyEntry ??= row.seq;
  const guard = first.loop ? "breaker" : GUARDS[code];
  if (guard) countFired(tx, row.agent, guard);
  if (raised) taint(tx, standing.runs, run, raised, { entry: row.seq, requestId: row.id, at });
  if (first.loop) standing.runs.stop(run, first.loop, at);

  if (status === "approved" && row.connector === null && submission.claimHash) {
    const leaseMs = config.policy.action(row.action).reportWithinMs;
    startAttempt(tx, row, { actor, owner: submission.claimHash, at, leaseMs });
  } else if (status === "approved" && placed.admission.sender) {
    startAttempt(tx, row, { actor: SYSTEM, owner: placed.admission.sender, at, leaseMs: LEASE_MS });
  }
  return { row, contents, decisions: [] };
}
