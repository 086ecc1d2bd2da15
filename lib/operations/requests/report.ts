import * as z from "zod";
import { type Sealed, seal, sealText } from "@/lib/model/chain";
import { claimToken, exactValue, parseInput } from "@/lib/model/input";
import { jsonOf, shorten } from "@/lib/model/json";
import { requireAgent } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { sha256 } from "@/lib/model/secrets";
import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import { checkResult } from "@/lib/policy/results";
import { type Chore, doChore } from "@/lib/records/apart";
import type { Gate } from "@/lib/records/gate";
import { classify } from "@/lib/records/guards/classifier";
import { noteReadings, type Reading, readResult } from "@/lib/records/guards/results";
import { answer } from "@/lib/records/requests/answer";
import { awaitsAnswer, endAttempt, warrant } from "@/lib/records/requests/attempts";
import { unverified } from "@/lib/records/requests/endings";
import { findRequest } from "@/lib/records/requests/load";
import type { Change } from "@/lib/records/requests/transition";

export const resultBody = z
  .strictObject({ claim: claimToken, ok: z.boolean(), result: exactValue.optional(), error: exactValue.optional() })
  .refine((body) => !body.ok || body.error == null, { path: ["error"], error: "goes only with ok: false" });

interface Said {
  agent: string;
  action: string;
  ok: boolean;
  /** Both as JSON. */
  result: string | undefined;
  error: string | undefined;
}

interface Read {
  result: Sealed | undefined;
  fault: string | null;
  detail: Sealed | undefined;
  reading: Reading;
}

export const READ_REPORT: Chore<Said, Read> = {
  name: "readReport",
  run({ policy, redact }, said) {
    const error = said.error && redact(said.error);
    const text = said.result === undefined ? error && `{"error":${error}}` : redact(said.result);
    // An error that comes beside a result is read as well.
    const all = said.result === undefined || error === undefined ? text : `[${text},${error}]`;
    return {
      result: text === undefined ? undefined : seal(text),
      fault: said.ok ? checkResult(policy.action(said.action), text ?? "null") : null,
      detail: sealText(error && shorten(said.error?.startsWith('"') ? JSON.parse(error) : error)),
      reading: readResult(policy.guardsFor(said.agent), all ?? null),
    };
  },
};

/** Stores what came of an action that the agent ran. A late report still counts, and a repeated one changes nothing. */
export async function reportResult(gate: Gate, actor: Actor, input: { id: string }): Promise<RequestView> {
  requireAgent(actor);
  const { id, ...body } = input;
  const report = parseInput(resultBody, body);
  const owner = sha256(report.claim);
  const seen = await findRequest(gate.store.read, actor, id);
  const { action } = seen;
  const config = await gate.config.current();
  const said = {
    agent: actor.name,
    action,
    ok: report.ok,
    result: report.result === undefined ? undefined : jsonOf(report.result),
    error: report.error == null ? undefined : jsonOf(report.error),
  };
  const length = (said.result?.length ?? 0) + (said.error?.length ?? 0);
  const { result, fault, detail, reading } = await doChore(gate, config, READ_REPORT, said, length);
  // A repeated report, or one under another's claim, stores nothing and so is not worth a call to the classifier.
  const isAwaited = awaitsAnswer(seen, owner, seen.attempts);
  if (isAwaited) reading.screening = await classify(gate, config, actor.name, reading.screening);

  const reported = await gate.store.write(async (tx) => {
    const row = await findRequest(tx.q, actor, id);
    if (row.connector !== null || row.owner === null)
      throw new Problem("wrong_status", "Nobody has claimed this request.");
    if (row.owner !== owner) throw new Problem("already_claimed", "Another claim holds this request.");
    if (!awaitsAnswer(row, owner, row.attempts)) {
      if (report.ok === (row.status !== "failed")) return row;
      throw new Problem("wrong_status", `The request has already ended as ${row.status}.`);
    }
    if (!isAwaited) throw new Problem("wrong_status", "The report came before its claim. Send it again.");
    const at = gate.now();
    // The one attempt that had no clear answer has one now.
    row.uncertain = 0;
    if (!report.ok) {
      const attention = row.approved ? "agent_error" : undefined;
      endAttempt(tx, row, "agents_business", {
        status: "failed",
        code: "error",
        attention,
        actor,
        at,
        contents: { result, detail },
      });
    } else {
      const change: Change = fault
        ? { ...unverified("invalid_result", fault, at), actor }
        : { status: "completed", code: warrant(row), actor, at };
      change.contents = { result, detail: sealText(fault) };
      endAttempt(tx, row, "success", change);
    }
    await noteReadings(tx, [{ row, reading, at }]);
    row.told = 1;
    return row;
  });
  return answer(gate, actor, reported);
}
