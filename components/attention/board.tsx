"use client";

import { useRouter } from "next/navigation";
import { createContext, type ReactNode } from "react";
import { useTabState } from "@/components/session/store";
import { useFreshRead } from "@/components/shell/use-overview";
import { Notice } from "@/components/ui/notice";
import { useOutcome } from "@/components/ui/use-outcome";

/** Says what came of an action. The group that it was about has left the page by then. */
export const Report = createContext<(message: string) => void>(() => {});

interface BoardProps {
  version: string;
  /** The audit entry of the latest stop of a run. */
  lastStop: number;
  children: ReactNode;
}

/** Renders the page again when the server has another `version` than it shows. */
export function Board({ version, lastStop, children }: BoardProps): ReactNode {
  // A run that was said to go on may have stopped again.
  const [report, setReport] = useOutcome<{ message: string; lastStop: number }>((said) => lastStop <= said.lastStop);
  // Word of an earlier success must not stand above a refusal.
  if (useTabState(({ refused }) => refused !== null) && report) setReport(null);
  const router = useRouter();
  useFreshRead<string>("/attention/version", version, (current) => current !== version && router.refresh());

  return (
    <Report value={(message) => setReport({ message, lastStop })}>
      {report && (
        <Notice tone="ok" role="status">
          {report.message}
        </Notice>
      )}
      {children}
    </Report>
  );
}
