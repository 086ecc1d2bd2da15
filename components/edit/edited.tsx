"use client";

import { type ReactNode, useState } from "react";
import { JsonCard } from "@/components/call/json-card";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { Edit } from "@/lib/model/types/request";
import { Changes } from "./changes";

/** Who edited a request, and how it differs from what the agent asked for. */
export function Edited({ edit: { by, at, original }, payload }: { edit: Edit; payload: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  return (
    <>
      <Notice tone="accent" title={`Edited by ${by}`}>
        <p>
          The payload was changed <Time at={at} />. The call below is the edited one.
        </p>
        <Button size="sm" aria-expanded={whole} onClick={() => setWhole(!whole)} className="mt-1.5">
          {whole ? "Hide" : "Show"} the agent’s original
        </Button>
      </Notice>
      {whole && (
        <section aria-label="The agent’s original">
          <JsonCard text={original} />
        </section>
      )}
      <Changes title="Changes to what the agent asked for" before={original} after={payload} />
    </>
  );
}
