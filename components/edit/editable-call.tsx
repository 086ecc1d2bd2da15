"use client";

import { Pencil } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { CallCard } from "@/components/call/call-card";
import { revealRequest } from "@/components/credentials/actions";
import { isAltered } from "@/components/credentials/masks";
import { Button } from "@/components/ui/button";
import { useOperation } from "@/components/ui/use-operation";
import type { RequestView, Review } from "@/lib/model/types/request";
import { EditForm } from "./form";
import { Preview } from "./preview";
import { type EditControls, type Editing, previewOf } from "./use-edits";

export interface EditProps {
  editing: Editing | undefined;
  controls: EditControls;
}

type EditButtonProps = Pick<RequestView, "id" | "payload" | "digest"> & { controls: EditControls };

/** An edit replaces the whole payload, so it must start from the credentials and not from their masks. */
function EditButton({ id, payload, digest, controls }: EditButtonProps): ReactNode {
  const { run, busy } = useOperation();
  const mustReveal = isAltered(payload);

  const open = (revealed?: string): void => controls.open({ id, payload }, revealed);
  const revealAndOpen = (): void =>
    run(
      (account) => revealRequest(account, { id, digest }),
      (revealed) => open(revealed.payload),
    );
  return (
    <Button size="sm" busy={busy} onClick={mustReveal ? revealAndOpen : () => open()}>
      <Pencil aria-hidden className="size-3.5! max-sm:hidden" />{" "}
      {mustReveal ? (
        <span className="max-sm:w-12 max-sm:text-[0.6875rem]/3 max-sm:whitespace-normal">Reveal and edit</span>
      ) : (
        "Edit"
      )}
    </Button>
  );
}

/** The call; or in its place, while it is edited, the fields and then the preview. */
export function EditableCall({
  review: { request, can },
  editing,
  controls,
}: EditProps & { review: Review }): ReactNode {
  const { id, action, call, payload, context, digest } = request;
  const button = useMemo(
    () => can.edit && <EditButton {...{ id, payload, digest, controls }} />,
    [can.edit, controls, id, payload, digest],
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
