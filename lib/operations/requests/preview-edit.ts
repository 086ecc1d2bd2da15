import * as z from "zod";
import { parseInput } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { approvalOf, awaits, isMet, type Quorum, withApproval } from "@/lib/model/quorum";
import type { EditPreview } from "@/lib/model/types/decision";
import type { Actor } from "@/lib/model/types/identity";
import { deciderOf } from "@/lib/policy/judge";
import { readPayload } from "@/lib/records/bodies";
import type { Gate } from "@/lib/records/gate";
import { requirePending, staleDigest } from "@/lib/records/requests/decide";
import { assessEdit, prepareEdit } from "@/lib/records/requests/edits";
import { findRequest, load } from "@/lib/records/requests/load";
import { judgedRow, rejudge } from "@/lib/records/requests/rejudge";
import { editRefusal, quorumNow } from "@/lib/records/requests/rights";
import { requestView, summaries } from "@/lib/records/requests/views";

const previewInput = z.strictObject({ id: z.string(), digest: z.string(), payload: z.string() });

function prospect(quorum: Quorum, person: string): Pick<EditPreview, "outcome" | "approval"> {
  const after = awaits(quorum, person) ? withApproval(quorum, person) : quorum;
  return { outcome: isMet(after) ? "runs" : "waits", approval: approvalOf(after, true) };
}

/** What approving with this edit would do. It runs the decision's own checks, and stores nothing. */
export async function previewEdit(gate: Gate, actor: Actor, input: unknown): Promise<EditPreview> {
  requireReviewer(actor);
  const { id, digest, payload: text } = parseInput(previewInput, input);
  const payload = await readPayload(gate, text);
  const { read } = gate.store;
  await gate.config.current();
  return gate.config.use(actor, async (config) => {
    const seen = await findRequest(read, actor, id);
    await requirePending(read, seen);
    if (digest !== seen.digest) throw staleDigest();
    const request = await load(read, seen);
    const judgement = await rejudge(gate, config, request, gate.now());
    const quorum = await quorumNow(read, judgement);
    const refusal = editRefusal(seen, quorum, actor.email);
    if (refusal) throw refusal;
    const edit = await prepareEdit(gate, config, actor, request, payload);
    if (!edit) {
      const { payload, call, verdict } = requestView(request, gate.publicUrl);
      const nothing = { cause: null, lifted: [], duplicate: null, injection: null };
      return { preview: digest, changed: false, payload, call, verdict, ...nothing, ...prospect(quorum, actor.email) };
    }
    const { preview, blocked, twin, raised, lifted, ...assessed } = await gate.store.write(async (tx) =>
      assessEdit(tx, await judgedRow(tx, judgement), { config, edit, quorum, at: gate.now() }),
    );
    return {
      preview,
      changed: true,
      payload: edit.contents.payload?.text ?? text,
      call: edit.contents.call?.text ?? null,
      verdict: { effect: edit.ruling.effect, rule: deciderOf(edit.ruling), policyVersion: config.policyVersion },
      cause: blocked,
      lifted: blocked ? [] : lifted,
      duplicate: (twin && (await summaries(read, [twin]))[0]) ?? null,
      injection: (!blocked && raised?.stop.rule) || null,
      ...(blocked ? { outcome: "blocked", approval: null } : prospect(assessed.quorum, actor.email)),
    };
  });
}
