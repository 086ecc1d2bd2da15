import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import { ExactDownload } from "./exact-download";
import type { Filter } from "./filter";

const FORMATS = { jsonl: "JSON Lines", csv: "CSV" };

function Links({ filter, exact = false }: { filter: Filter; exact?: boolean }): ReactNode {
  return Object.entries(FORMATS).map(([format, label]) => (
    <a
      key={format}
      href={withQuery("/audit/export", { ...filter, format, exact: exact ? "true" : undefined })}
      aria-label={exact ? `${label} with credentials` : `Download ${label}`}
      className={buttonClass({ size: "sm" })}
    >
      <Download aria-hidden />
      {label}
    </a>
  ));
}

export function Downloads({ filter }: { filter: Filter }): ReactNode {
  return (
    <div className="flex flex-wrap gap-2">
      <Links filter={filter} />
      <ExactDownload>
        <Links filter={filter} exact />
      </ExactDownload>
    </div>
  );
}
