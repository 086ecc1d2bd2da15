import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import type { Filter } from "./filter";

const FORMATS = { jsonl: "JSON Lines", csv: "CSV" };

export function Downloads({ filter }: { filter: Filter }): ReactNode {
  return (
    <div className="flex gap-2">
      {Object.entries(FORMATS).map(([format, label]) => (
        <a
          key={format}
          href={withQuery("/audit/export", { ...filter, format })}
          aria-label={`Download ${label}`}
          className={buttonClass({ size: "sm" })}
        >
          <Download aria-hidden />
          {label}
        </a>
      ))}
    </div>
  );
}
