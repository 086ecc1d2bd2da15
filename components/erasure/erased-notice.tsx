import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { RequestView } from "@/lib/model/types/request";

/** Stands where the erased parts were. Nothing, for a request that is whole. */
export function ErasedNotice({ erased }: Pick<RequestView, "erased">): ReactNode {
  if (!erased) return null;
  return (
    <Notice title={`The ${erased.join(" and the ")} ${erased.length > 1 ? "were" : "was"} erased`}>
      Who asked, who decided and how it ended stay in the audit log.
    </Notice>
  );
}
