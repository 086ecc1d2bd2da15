import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { explainStop } from "@/lib/model/cause";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { amongDeciders, type Deciders, isMet, isStrict } from "@/lib/model/quorum";
import { SECOND } from "@/lib/model/time";
import { isPaused } from "@/lib/records/config";
import { loadGrantCheck } from "@/lib/records/grants/recheck";
import { gaugesToStart, Tallies } from "@/lib/records/guards/limits";
import { countFired, type Stop } from "@/lib/records/guards/stop";
import { Runs } from "@/lib/records/runs/runs";
import { Equals, flag, needsCare } from "./equals";
import { loadDeciders } from "./load";
import { clear, type Judgement } from "./rejudge";
import { transition } from "./transition";
import { quorumOf, setQuorum } from "./waiting";

const MIN_PUT_OFF_MS = 250;
const MAX_PUT_OFF_MS = 10 * SECOND;

function hold(tx: Tx, row: RequestRow, { code, rule }: Stop, at: number): Problem {
  const data = { related: row.related ?? undefined };
  transition(tx, row, { status: "pending_approval", code, guardRule: rule, actor: SYSTEM, at, data });
  const guard = rule ? `${code}, ${rule}` : code;
  return new Problem("wrong_status", `The request is now held (${guard}): a person must approve it.`);
}

/** Sends it back if an approver has lost the right to decide since, or the policy has come to ask for more. */
function recount(tx: Tx, row: RequestRow, deciders: Deciders, at: number): Problem | null {
  if (row.quorum === null) return null;
  const quorum = amongDeciders(quorumOf(row), deciders);
  if (isMet(quorum) || !(row.approved || quorum.needs.some(isStrict))) return null;
  row.approved = 0;
  setQuorum(row, quorum);
  return hold(tx, row, { code: "approval_lapsed" }, at);
}

/** It stays approved and is looked at again, less often the longer it has waited. Only a new reason is audited. */
function putOff(tx: Tx, row: RequestRow, stop: Stop, at: number): Problem {
  const { code, rule, detail } = stop;
  const isNew = row.code !== code || row.guardRule !== (rule ?? null);
  const delayMs = Math.min(Math.max(isNew ? 0 : Math.round((at - row.updatedAt) / 4), MIN_PUT_OFF_MS), MAX_PUT_OFF_MS);
  if (isNew) {
    const contents = { detail: sealText(detail) };
    transition(tx, row, {
      status: "approved",
      code,
      guardRule: rule,
      type: "request.waiting",
      actor: SYSTEM,
      at,
      contents,
    });
    if (code === "limit") countFired(tx, row.agent, "limit");
  }
  tx.staged.requests.set(row.seq, Object.assign(row, { dueAt: at + delayMs }));
  const message = `${explainStop(stop).message} Do not run it; claim it again later.`;
  return new Problem("not_yet", message, { retryAfterSeconds: Math.ceil(delayMs / SECOND) });
}

/**
 * Loads what it takes to make the last check before an attempt or a claim, for these requests in turn. The check
 * returns null if the request may start; otherwise it has ended it, sent it to a person or put it off.
 */
export async function loadReadiness(
  tx: Tx,
  judged: { row: RequestRow; judgement: Judgement }[],
  at: number,
): Promise<(row: RequestRow, judgement: Judgement) => Problem | null> {
  const rows = judged.map(({ row }) => row);
  const careful = judged.filter(({ row, judgement }) => needsCare(row) || judgement.ruling);
  const equals = await Equals.load(
    tx,
    careful.map(({ row }) => row.fingerprint),
    rows,
  );
  const runs = await Runs.load(tx, rows, at);
  const deciders = await loadDeciders(tx.q, rows);
  const checkGrant = await loadGrantCheck(tx, rows, at);
  // With any cost, since the new verdict may make it a paid request.
  const gauges = judged.flatMap(({ row, judgement }) =>
    gaugesToStart(judgement.config.policy, { ...row, cost: 1 }, at),
  );
  const tallies = await Tallies.load(
    tx,
    gauges.map(({ key }) => key),
    at,
  );

  return (row, judgement) => {
    const { config } = judgement;
    const ended = clear(tx, row, judgement, at) ?? recount(tx, row, deciders, at) ?? checkGrant(row, judgement);
    if (ended) return ended;
    const halt = isPaused(config, row.agent) ? ({ code: "paused" } as const) : runs.stopOf(row);
    if (halt) return putOff(tx, row, halt, at);
    const hazard = row.approved ? undefined : equals.hazardTo(row);
    if (hazard) {
      flag(row, "duplicate", hazard);
      countFired(tx, row.agent, "duplicate");
      return hold(tx, row, { code: "duplicate" }, at);
    }
    const taint = row.approved || (row.readOnly && row.grantId === null) ? undefined : runs.taintOf(row, at);
    if (taint) return hold(tx, row, taint, at);
    const full = tallies.full(gaugesToStart(config.policy, row, at), "ran");
    return full ? putOff(tx, row, full, at) : null;
  };
}
