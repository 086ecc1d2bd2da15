"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { DeadEnd } from "./dead-end";

export interface FaultProps {
  error: Error & { digest?: string };
}

export function Fault({ error }: FaultProps): ReactNode {
  // A full load also mends a page that is older than the server's build.
  const wayOut = <Button onClick={() => location.reload()}>Try again</Button>;
  if (error.digest === "unavailable") {
    return (
      <DeadEnd title="Holdpoint is unavailable" wayOut={wayOut}>
        It cannot use its database right now, and nothing runs meanwhile. It recovers by itself; if this lasts, run{" "}
        <Command text="holdpoint doctor" /> on its host.
      </DeadEnd>
    );
  }
  return (
    <DeadEnd title="Something went wrong" wayOut={wayOut}>
      {error.digest ? (
        <>
          The server’s log has the cause, under <code>{error.digest}</code>.
        </>
      ) : (
        "The server may be out of reach."
      )}{" "}
      If you were changing something, check whether it took effect before you repeat it.
    </DeadEnd>
  );
}
