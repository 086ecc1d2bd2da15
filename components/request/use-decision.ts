import { useState } from "react";
import { CHANGED_MEANWHILE, type EditControls, type Edits, previewOf, useEdits } from "@/components/edit/use-edits";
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
  code: string;
  detail: string;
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
  send: (live: LiveReview, shown: RequestView, decision: Decision) => Promise<void>;
}

/** Sends decisions. The bar stays busy until the promise of `onDecided`, if it gives one, is settled. */
export function useDecision(onDecided: (decided: Decided) => void | Promise<void>): Decider {
  const [notes, setNotes] = useState<Record<string, string>>({});
  const [edits, controls] = useEdits();
  const [busy, setBusy] = useState(false);
  const [refused, setRefused] = useState<Refused | null>(null);
  const setNote = (id: string, note: string): void => setNotes((all) => ({ ...all, [id]: note }));

  async function send(live: LiveReview, shown: RequestView, decision: Decision): Promise<void> {
    const { id, action, agent } = shown;
    const preview = decision === "approve" ? previewOf(edits[id], shown) : undefined;
    // While an edit is open, a yes is never one to the original.
    if (live.frozen || (decision === "approve" && edits[id] && !preview)) return;
    const edit = preview && { payload: preview.payload, preview: preview.preview };
    live.frozen = true;
    setBusy(true);
    // No is no, whatever the call has become.
    const digest = decision === "approve" ? shown.digest : undefined;
    const answer = await reach(decide({ id, decision, digest, note: notes[id]?.trim() || undefined, ...edit }));
    live.frozen = false;
    if (answer.ok) {
      setNote(id, "");
      setRefused(null);
      const waits = answer.value === "pending_approval";
      if (waits) await live.reload();
      const grantable = decision === "approve" && !waits && anyoneSuffices((preview ?? shown).approval);
      const settling = onDecided({ id, action, agent, decision, waits, grantable, edited: preview?.changed ?? false });
      if (settling) await settling;
      controls.close(id);
    } else {
      const { code, detail } = answer.problem;
      const stale = code === "stale_digest";
      await (stale ? live.reload() : live.refresh());
      if (edit && code !== "unavailable") controls.resume(id);
      setRefused({ id, code, detail: stale ? (edit ? CHANGED_MEANWHILE : CHANGED) : detail });
    }
    setBusy(false);
  }

  return { notes, setNote, edits, controls, busy, refused, forget: () => setRefused(null), send };
}
