import type { ReactNode } from "react";
import { TextChange } from "@/components/call/diff-view";

/** A text as it reads: neither a BOM nor the kind of line break is a change. */
function plainText(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** Two masked texts, line by line. */
export function Difference({ before, after }: { before: string; after: string }): ReactNode {
  const [older = "", newer = ""] = [before, after].map((text) => plainText(text).replace(/\n$/, ""));
  return (
    <div className="card min-w-0 overflow-clip px-3 py-2 sm:px-4">
      {older === newer ? (
        <p className="text-muted">The lines read the same. A credential or the kind of line break may differ.</p>
      ) : (
        <TextChange before={older} after={newer} />
      )}
    </div>
  );
}
