"use client";

import { Pencil } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { CallCard } from "@/components/call/call-card";
import { Button } from "@/components/ui/button";
import type { Review } from "@/lib/model/types/request";
import { EditForm } from "./form";
import { Preview } from "./preview";
import { type EditControls, type Editing, previewOf } from "./use-edits";

export interface EditProps {
  editing: Editing | undefined;
  controls: EditControls;
}

/** The call; or in its place, while it is edited, the fields and then the preview. */
export function EditableCall({
  review: { request, can },
  editing,
  controls,
}: EditProps & { review: Review }): ReactNode {
  const { id, action, call, payload, context, digest } = request;
  const button = useMemo(
    () =>
      can.edit && (
        <Button size="sm" onClick={() => controls.open({ id, payload })}>
          <Pencil aria-hidden className="size-3.5! max-sm:hidden" /> Edit
        </Button>
      ),
    [can.edit, controls, id, payload],
  );
  const preview = previewOf(editing, request);
  if (preview) return <Preview key={preview.preview} request={request} preview={preview} />;
  if (!editing) return <CallCard key={digest} {...{ action, call, payload, context }} tools={button} />;
  return (
    <EditForm
      key={id}
      draft={editing.draft}
      onChange={(draft) => controls.type(id, draft)}
      onSwitch={() => controls.switchMode(id, editing.draft)}
    />
  );
}
