import { useEffect, useMemo, useState } from "react";
import { previewEdit } from "@/components/request/actions";
import type { LiveReview } from "@/components/request/live-review";
import { reach } from "@/components/request/reach";
import type { EditPreview } from "@/lib/model/types/decision";
import type { RequestView } from "@/lib/model/types/request";
import { type Draft, draftOf, inOtherMode, payloadOf } from "./draft";

export const CHANGED_MEANWHILE = "Not approved: the request changed meanwhile. Your edit is kept: review it again.";

/** An open edit. It can be approved only while it has a `preview`, and any typing drops that. */
export interface Editing {
  draft: Draft;
  /** `digest` is that of the request that the preview was made against. */
  preview?: EditPreview & { digest: string };
  checking?: boolean;
  fault?: string;
}

/** These stay the same from one render to the next. */
export interface EditControls {
  open: (request: Pick<RequestView, "id" | "payload">) => void;
  type: (id: string, draft: Draft) => void;
  switchMode: (id: string, draft: Draft) => void;
  check: (live: LiveReview, digest: string, draft: Draft) => Promise<void>;
  /** Back from the preview to the fields. */
  resume: (id: string) => void;
  close: (id: string) => void;
}

export type Edits = Record<string, Editing | undefined>;

function controlsOf(setEdits: (change: (all: Edits) => Edits) => void): EditControls {
  const set = (id: string, editing: Editing): void => setEdits((all) => ({ ...all, [id]: editing }));
  return {
    open: ({ id, payload }) => set(id, { draft: draftOf(payload) }),
    type: (id, draft) => set(id, { draft }),
    switchMode(id, draft) {
      const other = inOtherMode(draft);
      set(id, "value" in other ? { draft: other.value } : { draft, fault: other.fault });
    },
    async check(live, digest, draft) {
      const { id } = live;
      const payload = payloadOf(draft);
      if ("fault" in payload) return set(id, { draft, fault: payload.fault });
      set(id, { draft, checking: true });
      const answer = await reach(previewEdit({ id, digest, payload: payload.value }));
      const stale = !answer.ok && answer.problem.code === "stale_digest";
      if (stale) await live.reload();
      const checked: Editing = answer.ok
        ? { draft, preview: { ...answer.value, digest } }
        : { draft, fault: stale ? CHANGED_MEANWHILE : answer.problem.detail };
      // What was typed or discarded since outdates the answer.
      setEdits((all) => (all[id]?.draft === draft ? { ...all, [id]: checked } : all));
    },
    resume: (id) => setEdits((all) => (all[id] ? { ...all, [id]: { draft: all[id].draft } } : all)),
    close: (id) => setEdits((all) => (all[id] ? { ...all, [id]: undefined } : all)),
  };
}

/** Outlives the page in its tab, since following a link asks no question before it leaves. */
let kept: Edits = {};

function keep(edits: Edits): void {
  kept = Object.fromEntries(Object.entries(edits).flatMap(([id, open]) => (open ? [[id, { draft: open.draft }]] : [])));
}

/** The open edits by request, so that looking at another request or page loses none. */
export function useEdits(): [Edits, EditControls] {
  const [edits, setEdits] = useState(kept);
  useEffect(() => keep(edits), [edits]);
  const anyOpen = Object.values(edits).some(Boolean);
  useEffect(() => {
    if (!anyOpen) return;
    const ask = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [anyOpen]);
  return [edits, useMemo(() => controlsOf(setEdits), [])];
}

/** The preview, unless the request has changed under it. */
export function previewOf(editing: Editing | undefined, request: RequestView | undefined): EditPreview | undefined {
  return editing?.preview?.digest === request?.digest ? editing?.preview : undefined;
}
