import * as z from "zod";
import type { RequestRow } from "@/db/rows";
import type { Batch, Tx } from "@/db/writer";
import { storedKey } from "@/lib/model/idempotency-key";
import { parseInput, printable } from "@/lib/model/input";
import { requireAgent } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { isOpen } from "@/lib/model/status";
import { MINUTE } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import { isStale, Stale } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { Grants } from "@/lib/records/grants/cover";
import { classify } from "@/lib/records/guards/classifier";
import { gaugesFor, Tallies } from "@/lib/records/guards/limits";
import { requestUse } from "@/lib/records/guards/meters";
import { type Admission, admit, type Placed, place } from "@/lib/records/requests/admit";
import { answer, type Caller } from "@/lib/records/requests/answer";
import { Equals } from "@/lib/records/requests/equals";
import { isRefusedAnyway, type Standing } from "@/lib/records/requests/first-status";
import { type Loaded, rowOf } from "@/lib/records/requests/load";
import { prepare } from "@/lib/records/requests/prepare";
import { type Slot, type Work, workOn } from "@/lib/records/requests/work";
import { Runs } from "@/lib/records/runs/runs";

export interface Receipt {
  request: RequestView;
  /** `replayed` by its idempotency key, or `joined` to an equal request. */
  how: "recorded" | "replayed" | "joined";
  /** Whether the claim that came with it holds the request; absent if none came. */
  claimed?: boolean;
}

interface Admitted {
  how: Receipt["how"];
  request: Loaded | RequestRow;
}

const headers = z.object({ "Idempotency-Key": printable(255) });

/** The earlier request that stands in for this one, if the agent asked to join. */
async function joinable(
  tx: Tx,
  equals: Equals,
  { fingerprint, admission: { at } }: Placed,
): Promise<RequestRow | undefined> {
  // One that the agent itself is running cannot be shared: this caller would never learn the result in time.
  const open = equals.newest(
    fingerprint,
    (status, row) => isOpen(status) && (status !== "executing" || row.connector !== null),
  );
  if (open) return open;
  const last = equals.newest(fingerprint, () => true);
  if (!last || isOpen(last.status)) return undefined;
  if (!last.told) return last;
  const justWritten =
    last.status === "completed" && last.connector !== null && !last.readOnly && at - last.updatedAt <= MINUTE;
  return justWritten && !(await tx.q.agentHasWrittenSince(last)) ? last : undefined;
}

/** Whether the classifier has yet to read the payload, and its verdict can make a difference. */
function needsClassifier({ actor, config, submission, gauges }: Admission, standing: Standing): boolean {
  const { screening, ruling, run } = submission;
  if (!screening?.unread) return false;
  return !isRefusedAnyway({ config, ruling, gauges, run: { agent: actor.name, run } }, standing);
}

/** Gives null, and records nothing, for a new request that must go to the classifier first. */
const admitAll: Batch<Admission, Admitted | null> = async (tx, admissions) => {
  const keys = admissions.flatMap((admission) => admission.idempotencyKey ?? []);
  // Up to version 0.2.0 every key was stored as it came.
  const stored = await tx.q.idempotencyKeys([...new Set(keys.concat(keys.map(storedKey)))]);
  const rows = await tx.q.requestsBySeq(stored.map(({ request }) => request));
  const keyed = new Map(
    stored.map(({ key, bodyHash, request }) => [storedKey(key), { bodyHash, row: rows.get(request) as RequestRow }]),
  );
  const now = admissions.reduce((latest, { at }) => Math.max(latest, at), 0);
  const runs = await Runs.load(
    tx,
    admissions.map(({ actor, submission }) => ({ agent: actor.name, run: submission.run })),
    now,
  );
  const places = admissions.map((admission) => place(admission, runs));
  const standing: Standing = {
    runs,
    grants: await Grants.load(
      tx,
      admissions.map(({ submission }) => submission.likeness),
      now,
    ),
    equals: await Equals.load(
      tx,
      places.map(({ fingerprint }) => fingerprint),
    ),
    pending: await tx.q.pendingCounts([...new Set(admissions.map(({ actor }) => actor.name))]),
    tallies: await Tallies.load(
      tx,
      admissions.flatMap(({ gauges }) => gauges.map(({ key }) => key)),
      now,
    ),
  };
  const results: (Admitted | Error | null)[] = [];
  for (const placed of places) {
    const { config, submission, idempotencyKey } = placed.admission;
    const key = idempotencyKey === null ? null : storedKey(idempotencyKey);
    const first = key === null ? undefined : keyed.get(key);
    if (isStale(tx, config)) {
      results.push(new Stale());
    } else if (first) {
      const mismatch = `This Idempotency-Key belongs to request ${first.row.id}, which has another body. Use a new key for a new request.`;
      // Of an erased request only the action can be compared. To refuse its replay would have it sent under a new key.
      const same =
        first.bodyHash === "" ? first.row.action === submission.action : first.bodyHash === submission.bodyHash;
      results.push(
        same
          ? { how: "replayed", request: first.row }
          : new Problem("idempotency_mismatch", mismatch, { request: first.row.id }),
      );
    } else {
      const earlier = submission.join ? await joinable(tx, standing.equals, placed) : undefined;
      if (!earlier && needsClassifier(placed.admission, standing)) {
        results.push(null);
        continue;
      }
      const request = earlier ?? (await admit(tx, placed, standing));
      results.push({ how: earlier ? "joined" : "recorded", request });
      if (key === null) continue;
      const [row, bodyHash] = [rowOf(request), submission.bodyHash as string];
      keyed.set(key, { bodyHash, row });
      tx.staged.idempotencyKeys.push({ key, bodyHash, request: row.seq });
    }
  }
  await standing.grants.store(tx);
  return results;
};

async function admitAndSend(gate: Gate, admission: Admission, slot: Slot): Promise<Admitted | null> {
  let work: Work | undefined;
  try {
    const admitted = await gate.store.batch(admitAll, admission);
    // Only a request that was recorded just now comes with its contents.
    const request = admitted?.request;
    if (request && "row" in request && request.row.status === "executing") work = workOn(request, admission.config);
    return admitted;
  } finally {
    slot(work);
  }
}

/** Records an agent's request with its verdict. When this returns, the request and its audit entry are on disk. */
export async function submitRequest(
  gate: Gate,
  actor: Actor,
  { body, idempotencyKey }: { body: string; idempotencyKey?: string },
  caller?: Caller,
): Promise<Receipt> {
  requireAgent(actor);
  if (idempotencyKey !== undefined) parseInput(headers, { "Idempotency-Key": idempotencyKey });
  let claimHash: string | null = null;
  const { how, request } = await gate.config.use(actor, async (config) => {
    const agent = actor.name;
    const submitted = {
      agent,
      body,
      keyed: idempotencyKey !== undefined,
      now: gate.now(),
      comparison: config.comparisons.get(agent),
    };
    const submission = await prepare(gate, config, submitted);
    const { run, action, ruling, screening } = submission;
    claimHash = submission.claimHash;
    const tryToAdmit = (): Promise<Admitted | null> => {
      const at = gate.now();
      const gauges = gaugesFor(config.policy, requestUse({ agent, run, action, cost: ruling.cost }, at));
      const mayPass = ruling.effect === "allow" || submission.likeness !== null;
      const connector = caller?.waitMs && mayPass && config.policy.action(action).connector;
      const slot = connector ? gate.reserve?.(connector) : undefined;
      const admission = {
        actor,
        config,
        submission,
        idempotencyKey: idempotencyKey === undefined ? null : `${agent}/${idempotencyKey}`,
        at,
        gauges,
        sender: slot && gate.node,
      };
      return slot ? admitAndSend(gate, admission, slot) : gate.store.batch(admitAll, admission);
    };
    // Only the lock can tell a replay or a refusal, for which no model is called.
    const admitted = await tryToAdmit();
    if (admitted) return admitted;
    submission.screening = await classify(gate, config, agent, screening);
    return (await tryToAdmit()) as Admitted;
  });
  const row = rowOf(request);
  const claimed = claimHash === null ? undefined : row.status === "executing" && row.owner === claimHash;
  const view = await answer(gate, actor, request, claimed ? undefined : caller);
  if (how === "replayed" && view.erased?.includes("payload"))
    view.cause.message = `Not repeated: this Idempotency-Key belongs to an earlier request, whose body can no longer be compared with yours. ${view.cause.message}`;
  if (how === "joined") view.cause.message = `Not repeated: this is your earlier, equal request. ${view.cause.message}`;
  return { request: view, how, claimed };
}
