"use client";

import type { ReactNode } from "react";
import { Confirm } from "@/components/ui/confirm";
import { renewPingUrl } from "./actions";

export function RenewPing({ name, pingUrl }: { name: string; pingUrl: string | null }): ReactNode {
  return (
    <Confirm
      verb="Renew"
      subject={`the ping URL of ${name}`}
      shown={{ pingUrl }}
      run={(account, shown) => renewPingUrl(account, { name, shown })}
    >
      The present URL stops working at once. Whatever calls it needs the new one.
    </Confirm>
  );
}
