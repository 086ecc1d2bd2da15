import { useEffect, useMemo, useState } from "react";
import { previewEdit } from "@/components/request/actions";
import type { LiveReview } from "@/components/request/live-review";
import { reach } from "@/components/request/reach";
import type { EditPreview } from "@/lib/model/types/decision";
import type { RequestView } from "@/lib/model/types/request";
import { type Draft, draftOf, inOtherMode, payloadOf, rebaseDraft } from "./draft";

export const CHANGED_MEANWHILE = "Not approved: the request changed meanwhile. Your edit is kept: review it again.";

/** An open edit. It can be approved only while it has a `preview`, and any typing drops that. */
export interface Editing {
  draft: Draft;
  /** The payload that the draft began at, as the request showed it. */
  base: string;
  /** `digest` is that of the request that the preview was made against. `edit` is the payload without masks. */
  preview?: EditPreview & { digest: string; edit: string };
  checking?: boolean;
  fault?: { detail: string };
}

/** These stay the same from one render to the next. */
export interface EditControls {
  /** `revealed` is the payload with its credentials, if the request shows masks. */
  open: (request: Pick<RequestView, "id" | "payload">, revealed?: string) => void;
  type: (id: string, draft: Draft) => void;
  switchMode: (id: string, draft: Draft) => void;
  check: (live: LiveReview, shown: RequestView, editing: Editing) => Promise<void>;
  /** Goes back to the fields after a refusal, with what others have changed in `request` taken in. */
  catchUp: (request: RequestView) => void;
  /** Back from the preview to the fields. */
  resume: (id: string) => void;
  close: (id: string) => void;
}

export type Edits = Record<string, Editing | undefined>;

const list = new Intl.ListFormat("en");

/** An edit is the whole payload, so without this it would put back every field that a colleague has changed. */
function onLatest({ draft, base }: Editing, { payload, edited }: RequestView): Editing {
  const rebased = base === payload ? null : rebaseDraft(draft, base, payload);
  if (!rebased) return { draft, base };
  const { taken, conflicts } = rebased;
  const detail = [
    `Not approved: ${edited?.by ?? "someone"} edited the request meanwhile.`,
    taken.length > 0 && `Your edit now has their ${list.format(taken)}.`,
    conflicts.length > 0 && `You both changed ${list.format(conflicts)}, and yours would replace theirs.`,
    "Your edit is kept: review it again.",
  ];
  return { draft: rebased.draft, base: payload, fault: { detail: detail.filter(Boolean).join(" ") } };
}

function controlsOf(setEdits: (change: (all: Edits) => Edits) => void): EditControls {
  const update = (id: string, change: (open: Editing) => Editing): void =>
    setEdits((all) => (all[id] ? { ...all, [id]: change(all[id]) } : all));
  const set = (id: string, next: Omit<Editing, "base">): void => update(id, ({ base }) => ({ base, ...next }));
  return {
    open: ({ id, payload }, revealed = payload) =>
      setEdits((all) => ({ ...all, [id]: { draft: draftOf(revealed), base: payload } })),
    type: (id, draft) => set(id, { draft }),
    switchMode(id, draft) {
      const other = inOtherMode(draft);
      set(id, "value" in other ? { draft: other.value } : { draft, fault: { detail: other.fault } });
    },
    async check(live, shown, { draft, base }) {
      const { id, digest } = shown;
      const payload = payloadOf(draft);
      if ("fault" in payload) return set(id, { draft, fault: { detail: payload.fault } });
      if (base !== shown.payload) return update(id, (open) => onLatest(open, shown));
      set(id, { draft, checking: true });
      const reply = await reach(previewEdit({ id, digest, payload: payload.value }));
      let checked: Editing = reply.ok
        ? { draft, base, preview: { ...reply.value, digest, edit: payload.value } }
        : { draft, base, fault: reply.problem };
      if (!reply.ok && reply.problem.status === 409) await live.reload();
      if (!reply.ok && reply.problem.code === "stale_digest")
        checked = {
          fault: { detail: CHANGED_MEANWHILE },
          ...onLatest(checked, live.current().review?.request ?? shown),
        };
      // What was typed or discarded since outdates the answer.
      update(id, (open) => (open.draft === draft ? checked : open));
    },
    catchUp: (request) => update(request.id, (open) => onLatest(open, request)),
    resume: (id) => update(id, ({ draft, base }) => ({ draft, base })),
    close: (id) => setEdits((all) => (all[id] ? { ...all, [id]: undefined } : all)),
  };
}

/** Outlives the page in its tab, since following a link asks no question before it leaves. */
let kept: Edits = {};

function keep(edits: Edits): void {
  kept = Object.fromEntries(
    Object.entries(edits).flatMap(([id, open]) => (open ? [[id, { draft: open.draft, base: open.base }]] : [])),
  );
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
export function previewOf(editing: Editing | undefined, request: RequestView | undefined): Editing["preview"] {
  return request?.status === "pending_approval" && editing?.preview?.digest === request.digest
    ? editing?.preview
    : undefined;
}
