"use client";

import { useRouter } from "next/navigation";
import { createContext, type ReactNode, useState } from "react";
import { useTabState } from "@/components/session/store";
import { useFreshOverview } from "@/components/shell/use-overview";
import { Notice } from "@/components/ui/notice";

/** Says what came of an action. The group that it was about has left the page by then. */
export const Report = createContext<(message: string) => void>(() => {});

/** Renders the page again when the live count differs from the `count` that it shows. */
export function Board({ count, children }: { count: number; children: ReactNode }): ReactNode {
  const [message, setMessage] = useState<string | null>(null);
  // Word of an earlier success must not stand above a refusal.
  if (useTabState(({ refused }) => refused !== null) && message) setMessage(null);
  const router = useRouter();
  useFreshOverview(count, ({ attention }) => attention !== count && router.refresh());

  return (
    <Report value={setMessage}>
      {message && (
        <Notice tone="ok" role="status">
          {message}
        </Notice>
      )}
      {children}
    </Report>
  );
}
