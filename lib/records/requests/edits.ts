import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { explainBlockedEdit } from "@/lib/model/cause";
import { requestDigest, seal, sealText } from "@/lib/model/chain";
import { type ExactObject, type JsonText, jsonOf } from "@/lib/model/json";
import { afterEdit, awaits, isMet, isStrict, type Quorum, withApproval } from "@/lib/model/quorum";
import { sha256 } from "@/lib/model/secrets";
import { isInDoubt, isOpen } from "@/lib/model/status";
import type { UserActor } from "@/lib/model/types/identity";
import type { Cause } from "@/lib/model/types/request";
import type { Config } from "@/lib/records/config";
import { requireUnmaskedEdit } from "@/lib/records/credentials/reveal";
import type { Gate } from "@/lib/records/gate";
import { classify } from "@/lib/records/guards/classifier";
import { type Raised, raise, taint } from "@/lib/records/guards/findings";
import { gaugesToRaise, Tallies } from "@/lib/records/guards/limits";
import { setShare } from "@/lib/records/guards/meters";
import type { Stop } from "@/lib/records/guards/stop";
import { Runs } from "@/lib/records/runs/runs";
import { Equals, flag } from "./equals";
import { contentOf, type Loaded } from "./load";
import { bodyOf, prepare } from "./prepare";
import { rulingColumns, verdictData } from "./rejudge";
import type { Submission } from "./submission";
import { recordStep, transition } from "./transition";
import { setQuorum } from "./waiting";

/**
 * Judges and scans an edit before the lock, as if the agent had sent it. Null if it changes nothing: keys in another
 * order are no change.
 */
export async function prepareEdit(
  gate: Gate,
  config: Config,
  editor: UserActor,
  request: Loaded,
  payload: ExactObject | JsonText,
): Promise<Submission | null> {
  const text = jsonOf(payload);
  await requireUnmaskedEdit(gate, editor, request, text);
  const { agent, action, fingerprint } = request.row;
  const context = contentOf(request, "context");
  const body = bodyOf(request, text);
  const edit = await prepare(gate, config, { agent, body, keyed: false, now: gate.now() });
  if (edit.fingerprint === fingerprint) return null;
  const contents = { payload: edit.contents.payload, call: edit.contents.call };
  const digest = requestDigest(action, { ...contents, context: context && seal(context.text, context.salt) });
  const screening =
    edit.ruling.effect === "block" ? edit.screening : await classify(gate, config, agent, edit.screening);
  return { ...edit, contents, digest, screening };
}

/** What only the lock can tell of an edit. */
export interface Assessment {
  edit: Submission;
  blocked: Cause | null;
  /** A request that equals the edit, and is open or may have run. */
  twin: RequestRow | undefined;
  raised: Raised | undefined;
  /** What a person must have seen before it runs. */
  warning: Stop | undefined;
  /** The edit's own, before anyone has approved it. */
  quorum: Quorum;
  /** The rules with a say in who decides that no longer match. */
  lifted: string[];
  /** Differs once anything that a preview showed would. */
  preview: string;
  runs: Runs;
}

/** Stores nothing. `quorum` is that of the request as it stands. */
export async function assessEdit(
  tx: Tx,
  row: RequestRow,
  { config, edit, quorum, at }: { config: Config; edit: Submission; quorum: Quorum; at: number },
): Promise<Assessment> {
  const { ruling, fingerprint, screening, contents } = edit;
  const runs = await Runs.load(tx, [row], at);
  const run = runs.find(row);
  const raised = screening && run ? await raise(tx, run, screening) : undefined;
  const gauges = gaugesToRaise(config.policy, row, ruling.cost, at);
  const keys = gauges.map(({ key }) => key);
  const full = (await Tallies.load(tx, keys, at)).full(gauges, "taken");
  const stop =
    ruling.effect === "block"
      ? { code: ruling.code, rule: ruling.rule ?? undefined, detail: ruling.detail ?? undefined }
      : raised?.blocks
        ? { code: raised.stop.code, rule: raised.stop.rule }
        : full;

  const equals = await Equals.load(tx, [fingerprint]);
  const hazard = equals.hazardTo({ ...row, ...rulingColumns(ruling, config), fingerprint });
  const twin =
    hazard ?? equals.newest(fingerprint, (status, { seq }) => seq !== row.seq && (isOpen(status) || isInDoubt(status)));
  // A finding that the original had as well was shown with it.
  const warning = hazard ? ({ code: "duplicate" } as const) : raised?.fresh.length ? raised.stop : undefined;
  const stays = new Set(ruling.needs.map(({ rule }) => rule));
  return {
    edit,
    blocked: stop ? explainBlockedEdit(stop) : null,
    twin,
    raised,
    warning,
    quorum: afterEdit(quorum, ruling.needs, at),
    lifted: quorum.needs.filter((need) => isStrict(need) && !stays.has(need.rule)).map(({ rule }) => rule),
    preview: sha256(JSON.stringify([row.digest, contents.payload?.text, contents.call?.text, warning?.code])),
    runs,
  };
}

interface Editor {
  config: Config;
  actor: UserActor;
  at: number;
  note?: string | null;
  /** They have seen a preview, and so the warning, if there is one. */
  previewed: boolean;
}

/** Puts an edit that is not blocked in the payload's place. Returns whether its author's approval counts for it. */
export async function recordEdit(tx: Tx, row: RequestRow, assessed: Assessment, editor: Editor): Promise<boolean> {
  const { edit, twin, raised, quorum, lifted, runs } = assessed;
  const { config, actor, at, note } = editor;
  const { ruling } = edit;
  const unseen = editor.previewed ? undefined : assessed.warning;
  const counts = !unseen && awaits(quorum, actor.email);
  const was = { wasDigest: row.digest, wasRule: row.rule, lifted: lifted.length > 0 ? lifted : undefined };
  const dearer = (ruling.cost ?? 0) > (row.cost ?? 0);
  setShare(tx, row, { countedAt: dearer ? at : row.countedAt, ran: 0, cost: ruling.cost }, at);
  row.original ??= row.fingerprint;
  // The flags were about the payload that is replaced.
  const fresh = { fingerprint: edit.fingerprint, digest: edit.digest, flags: "", related: null };
  Object.assign(row, rulingColumns(ruling, config), fresh);
  await tx.q.saveFingerprint(row);
  setQuorum(row, quorum);
  if (ruling.expireAfterMs !== null) row.expiresAt = Math.min(row.expiresAt ?? Infinity, at + ruling.expireAfterMs);
  if (twin) flag(row, "duplicate", twin);
  if (raised) flag(row, "injection");

  const entry = {
    type: "request.edited",
    actor,
    at,
    data: { ...verdictData(row), ...was, related: row.related ?? undefined },
    contents: { ...edit.contents, detail: sealText(ruling.detail), note: counts ? undefined : sealText(note) },
  };
  const why: Stop = unseen ?? { code: ruling.code };
  // One that goes on waiting is a new question for the others, and they hear of it as of any hold.
  const { seq } =
    counts && isMet(withApproval(quorum, actor.email))
      ? recordStep(tx, row, entry)
      : transition(tx, row, { ...entry, status: "pending_approval", code: why.code, guardRule: why.rule });
  tx.staged.decisions.push({
    request: row.seq,
    entry: seq,
    decision: "edit",
    person: actor.email,
    digest: row.digest,
    at,
  });
  if (raised) taint(tx, runs, runs.touch(row, at), raised, { entry: row.seq, requestId: row.id, at });
  return counts;
}
