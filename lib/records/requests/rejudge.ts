import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { requestDigest, type Sealed, seal, sealText } from "@/lib/model/chain";
import { type ExactObject, parseExact } from "@/lib/model/json";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { AuditData } from "@/lib/model/types/audit";
import type { Call, ToolIdentity } from "@/lib/model/types/call";
import { deciderOf, judge } from "@/lib/policy/judge";
import { type Chore, doChore, type Means } from "@/lib/records/apart";
import { type Config, isForcedDry, isStale, Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { type Hold, holdsOn } from "@/lib/records/grants/likeness";
import { setShare } from "@/lib/records/guards/meters";
import { countFired } from "@/lib/records/guards/stop";
import { expireIfOverdue } from "./deadlines";
import { callOf, contentOf, type Loaded, payloadOf, textOf } from "./load";
import { type Ruling, splitVerdict } from "./submission";
import { type Change, mayHaveRun, transition } from "./transition";
import { forgetApprovals, setNeeds } from "./waiting";

/** What the policy says now about a stored request. It is worked out before the lock. */
export interface Judgement {
  config: Config;
  /** The row that was judged. */
  seen: RequestRow;
  /** Null if nothing has changed that the verdict depends on. */
  ruling: Ruling | null;
  changed: { call: Sealed | undefined; digest: string } | null;
  /** With a new ruling on a request that a grant let through. */
  holds?: Hold[];
}

type RulingColumns = Pick<RequestRow, "policyVersion" | "effect" | "rule" | "connector" | "readOnly" | "idempotent">;

export function rulingColumns(ruling: Ruling, config: Config): RulingColumns {
  return {
    policyVersion: config.policyVersion,
    effect: ruling.effect,
    rule: deciderOf(ruling),
    connector: ruling.connector,
    readOnly: ruling.readOnly ? 1 : 0,
    idempotent: ruling.idempotent ? 1 : 0,
  };
}

export function verdictData(row: RequestRow): AuditData {
  return { verdict: row.effect, rule: row.rule, policyVersion: row.policyVersion, digest: row.digest };
}

/** The tool stays the one that was looked up at submission, whatever the upstream has said since. */
export function storedTool({ policy }: Config, request: Loaded): ToolIdentity | undefined {
  if (policy.action(request.row.action).connector?.type !== "mcp") return undefined;
  const call: Call | null = JSON.parse(callOf(request) ?? "null");
  return call?.type === "mcp" ? { name: call.tool, annotations: call.annotations } : undefined;
}

type Stored = { agent: string; request: Loaded; tool: ToolIdentity | undefined; now: number };

function judgeStored({ policy, scope }: Means, { request, tool, now }: Stored): Omit<Judgement, "config" | "seen"> {
  const { row } = request;
  const payload = payloadOf(request);
  const context = contentOf(request, "context");
  const subject = {
    agent: row.agent,
    action: row.action,
    run: row.run,
    payload: parseExact(payload.text) as ExactObject,
    context: context ? (parseExact(context.text) as ExactObject) : null,
    reason: textOf(request, "reason"),
    tool,
    now,
  };
  const verdict = judge(policy, subject, scope);
  const { ruling, call } = splitVerdict(verdict);
  const holds = row.grantId === null ? undefined : holdsOn(policy, subject, verdict.call);
  if (call === callOf(request)) return { ruling, holds, changed: null };
  const contents = {
    payload: seal(payload.text, payload.salt),
    context: context && seal(context.text, context.salt),
    call: call ? seal(call) : undefined,
  };
  return { ruling, holds, changed: { call: contents.call, digest: requestDigest(row.action, contents) } };
}

export const REJUDGE: Chore<Stored, ReturnType<typeof judgeStored>> = { name: "rejudge", run: judgeStored };

export async function rejudge(gate: Gate, config: Config, request: Loaded, now: number): Promise<Judgement> {
  const { row } = request;
  const judgement: Judgement = { config, seen: row, ruling: null, changed: null };
  // One that a person can retry may have been stopped by this very version, so its stored verdict clears nothing.
  const untried = row.attempts === 0 && !row.uncertain;
  const scope = config.agents.get(row.agent)?.scope;
  if (untried && !scope && row.policyVersion === config.policyVersion && !config.policy.usesClock) return judgement;
  const stored = { agent: row.agent, request, tool: storedTool(config, request), now };
  return { ...judgement, ...(await doChore(gate, config, REJUDGE, stored, row.size)) };
}

export function fits(tx: Tx, row: RequestRow | undefined, { config, seen }: Judgement): row is RequestRow {
  return row?.entry === seen.entry && !isStale(tx, config);
}

/** The judged request's row under the lock. */
export async function judgedRow(tx: Tx, judgement: Judgement): Promise<RequestRow> {
  const row = await tx.q.request(judgement.seen.id);
  if (!fits(tx, row, judgement)) throw new Stale();
  return row;
}

type Move = (change: Pick<Change, "status" | "code" | "type" | "contents" | "attention" | "guardRule">) => void;

/**
 * The check before an approval, an attempt or a claim. If the request may not go on, this ends it or sends it to a
 * person, and returns why.
 */
export function clear(tx: Tx, row: RequestRow, judgement: Judgement, at: number): Problem | null {
  const { config } = judgement;
  const move: Move = (change) => void transition(tx, row, { ...change, actor: SYSTEM, at, data: verdictData(row) });
  const late = expireIfOverdue(tx, row, at);
  if (late) return late;
  if (!config.agents.has(row.agent)) {
    move({ status: "cancelled", code: "revoked" });
    return new Problem("now_blocked", `The agent ${row.agent} was revoked, so the request will not run.`);
  }
  const { ruling } = judgement;
  const isDry = row.dryRun === 1 || isForcedDry(config, row.agent);
  // One that may have run ends as unknown, and must not be labelled a dry run.
  if (isDry && !mayHaveRun(row)) row.dryRun = 1;
  const { effect, readOnly } = ruling ?? row;
  const staysLive = !isDry || (effect === "allow" && readOnly && !judgement.changed && row.status === "approved");
  if (!staysLive && effect !== "block") {
    if (ruling) Object.assign(row, { effect, rule: deciderOf(ruling) });
    // A guard that held it in spite of its rule would still hold it.
    const wasHeld = row.status === "pending_approval" && effect === "allow" && row.code !== "default";
    const code = wasHeld ? row.code : row.rule === "default" ? "default" : "rule";
    move({ status: "simulated", code, guardRule: wasHeld ? (row.guardRule ?? undefined) : undefined });
    return new Problem("now_blocked", "The request is now part of a dry run, so it will not run.");
  }
  if (ruling && effect !== "block") setShare(tx, row, { ...row, cost: ruling.cost }, at);
  return ruling && applyRuling(tx, row, ruling, judgement, move);
}

function applyRuling(
  tx: Tx,
  row: RequestRow,
  ruling: Ruling,
  { config, changed }: Judgement,
  move: Move,
): Problem | null {
  const repeatWasSafe = row.idempotent || row.readOnly;
  // The connector belongs to the stored call, and changes only with it.
  const { connector, readOnly, idempotent, ...verdict } = rulingColumns(ruling, config);
  Object.assign(row, verdict);
  const detail = sealText(ruling.detail);
  if (ruling.effect === "block") {
    move({ status: "blocked", code: ruling.code, contents: { detail } });
    if (ruling.code === "out_of_scope") countFired(tx, row.agent, "scope");
    return new Problem("now_blocked", `The policy now blocks the request (${row.rule}), so it will not run.`);
  }
  Object.assign(row, { readOnly, idempotent });
  setNeeds(row, ruling.needs);
  // An agent that ran it would know nothing of the earlier attempt, or of its idempotency key.
  const handedToAgent = connector === null && row.connector !== null;
  if (mayHaveRun(row) && (handedToAgent || (repeatWasSafe && !idempotent))) {
    const why = sealText("An attempt had no clear answer, and the policy no longer says that repeating it is safe.");
    move({ status: "outcome_unknown", code: "no_answer", contents: { detail: why }, attention: "no_answer" });
    return new Problem("now_blocked", "The request may have run, and the policy no longer lets it be repeated.");
  }
  if (changed) {
    Object.assign(row, { connector, digest: changed.digest });
    forgetApprovals(row);
    const warning = mayHaveRun(row) ? "An attempt with the earlier call had no clear answer, and may have run." : null;
    move({
      status: "pending_approval",
      code: "call_changed",
      contents: { call: changed.call, detail: sealText(warning) },
    });
    return new Problem("stale_digest", "The policy has changed the outbound call. The new call needs an approval.");
  }
  if (ruling.effect === "hold" && row.status === "approved" && !row.approved && row.grantId === null) {
    move({ status: "pending_approval", code: ruling.code, contents: { detail } });
    return new Problem("wrong_status", "The policy now holds the request: a person must approve it.");
  }
  return null;
}
