"use client";

import type { ReactNode } from "react";
import { Confirm } from "@/components/ui/confirm";
import { revokeGrant } from "./actions";

export function Revoke({ id, subject }: { id: string; subject: string }): ReactNode {
  return (
    <Confirm verb="Revoke" subject={subject} run={(account) => revokeGrant(account, id)}>
      Such requests wait for a person again, also those that it has let through and that have not started.
    </Confirm>
  );
}
