import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import type { EditPreview } from "@/lib/model/types/decision";

interface EditLineProps {
  preview: EditPreview | undefined;
  /** The request no longer waits. */
  tooLate: boolean;
  onResume: () => void;
  onDiscard: () => void;
}

/** Stands above the buttons for as long as an edit is open, and says how far it has come. */
export function EditLine({ preview, tooLate, onResume, onDiscard }: EditLineProps): ReactNode {
  const previewed = preview?.outcome === "blocked" ? "Your edit is blocked." : "Your edit is ready.";
  const unsent = tooLate ? "Your edit was not sent: the request was settled without it." : "Nothing is sent yet.";
  return (
    <div className="my-2.5 flex flex-wrap items-center gap-x-2 gap-y-1">
      <p className={`grow font-medium ${tooLate ? "text-warn" : ""}`}>{preview ? previewed : unsent}</p>
      <div className="flex gap-2">
        {preview && (
          <Button size="sm" onClick={onResume}>
            Keep editing
          </Button>
        )}
        <Button size="sm" onClick={onDiscard}>
          Discard edit
        </Button>
      </div>
    </div>
  );
}
