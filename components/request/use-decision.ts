import { useState } from "react";
import { CHANGED_MEANWHILE, type EditControls, type Edits, previewOf, useEdits } from "@/components/edit/use-edits";
import type { Account, Refusal, Reply } from "@/components/shared/answers";
import { useOperation } from "@/components/ui/use-operation";
import type { RequestView } from "@/lib/model/types/request";
import { decide } from "./actions";
import { anyoneSuffices } from "./approvals";
import type { Decision } from "./decision-bar";
import type { LiveReview } from "./live-review";
import { reach } from "./reach";

const CHANGED = "Not approved: the call changed after it was shown. Read the new call above, then decide again.";

export interface Decided extends Pick<RequestView, "id" | "action" | "agent"> {
  decision: Decision;
  edited: boolean;
  /** Others must approve it too. */
  waits: boolean;
  /** Whether “Allow similar” is on offer. */
  grantable: boolean;
}

export interface Refused {
  id: string;
  problem: Refusal;
  /** Whether the request still waited then. What was said of a waiting request does not outlast its wait. */
  waited: boolean;
}

export interface Decider {
  /** What has been typed for each request, by its id. */
  notes: Record<string, string>;
  setNote: (id: string, note: string) => void;
  edits: Edits;
  controls: EditControls;
  busy: boolean;
  refused: Refused | null;
  forget: () => void;
  send: (live: LiveReview, shown: RequestView, decision: Decision) => void;
}

/** Sends decisions. The bar stays busy until the promise of `onDecided`, if it gives one, is settled. */
export function useDecision(onDecided: (decided: Decided) => void | Promise<void>): Decider {
  const [notes, setNotes] = useState<Record<string, string>>({});
  const [edits, controls] = useEdits();
  const { run, busy, problem, dismiss } = useOperation();
  const [lastRefused, setLastRefused] = useState<Omit<Refused, "problem"> | null>(null);
  const setNote = (id: string, note: string): void => setNotes((all) => ({ ...all, [id]: note }));

  /** Shows the request as it is now, which the refusal speaks of. */
  async function recover(live: LiveReview, refusal: Refusal, withEdit: boolean): Promise<Refusal> {
    const stale = refusal.code === "stale_digest";
    await (stale || refusal.code === "stale_view" ? live.reload() : live.refresh());
    const request = live.current().review?.request;
    const waited = request?.status === "pending_approval";
    if (withEdit && waited && refusal.status !== 401 && refusal.status !== 503) controls.catchUp(request);
    setLastRefused({ id: live.id, waited });
    return stale ? { ...refusal, detail: withEdit ? CHANGED_MEANWHILE : CHANGED } : refusal;
  }

  async function submit(
    account: Account,
    live: LiveReview,
    shown: RequestView,
    decision: Decision,
  ): Promise<Reply<unknown>> {
    const { id, action, agent } = shown;
    const preview = decision === "approve" ? previewOf(edits[id], shown) : undefined;
    const edit = preview && { payload: preview.edit, preview: preview.preview };
    // A rejection holds for any edit of the call, so it names no digest.
    const version = { digest: decision === "approve" ? shown.digest : undefined, attempts: shown.attempts };
    live.frozen = true;
    const reply = await reach(
      decide(account, { id, decision, note: notes[id]?.trim() || undefined, ...version, ...edit }),
    );
    live.frozen = false;
    if (!reply.ok) return { ok: false, problem: await recover(live, reply.problem, edit !== undefined) };
    setNote(id, "");
    const waits = reply.value === "pending_approval";
    if (waits) await live.reload();
    const grantable = decision === "approve" && !waits && anyoneSuffices((preview ?? shown).approval);
    const settling = onDecided({ id, action, agent, decision, waits, grantable, edited: preview?.changed ?? false });
    if (settling) await settling;
    controls.close(id);
    return reply;
  }

  function send(live: LiveReview, shown: RequestView, decision: Decision): void {
    const editing = edits[shown.id];
    // While an edit is open, a yes is never one to the original.
    if (decision === "approve" && editing && !previewOf(editing, shown)) return;
    run((account) => submit(account, live, shown, decision), undefined, notes[shown.id]);
  }

  const refused = problem && lastRefused && { ...lastRefused, problem };
  return { notes, setNote, edits, controls, busy, refused, forget: dismiss, send };
}
