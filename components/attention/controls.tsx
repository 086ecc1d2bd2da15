"use client";

import { type ReactNode, use, useState } from "react";
import type { Resolved } from "@/components/request/actions";
import { Resolve, type ResolveProps } from "@/components/request/resolve";
import { Confirm } from "@/components/ui/confirm";
import { plural } from "@/components/ui/plural";
import type { AttentionGroup } from "@/lib/model/types/request";
import { retryGroup } from "./actions";
import { Report } from "./board";

interface RetryAllProps extends Pick<AttentionGroup, "fault" | "upTo" | "count" | "lastEntry"> {
  connector: string;
}

export function RetryAll({ connector, fault, upTo, count, lastEntry }: RetryAllProps): ReactNode {
  const report = use(Report);
  // Fixed when the question opens, so that a click under way cannot cover a request that fails meanwhile.
  const [asked, setAsked] = useState(count);
  function done({ retried, skipped }: { retried: number; skipped: number }): void {
    const rest = skipped > 0 ? ` ${skipped} settled as not run, because an equal request runs or has run.` : "";
    report(`Retrying ${plural(retried, "request")} on ${connector}.${rest} Any that fail again come back here.`);
  }

  return (
    <Confirm
      verb="Retry all"
      subject={`failed requests on ${connector} with this cause`}
      variant="primary"
      onOpen={() => setAsked(count)}
      shown={{ upTo, count, lastEntry }}
      run={(account, { upTo, ...group }) => retryGroup(account, { connector, fault, upTo, shown: { group } })}
      onDone={done}
    >
      This sends {plural(asked, "request")} again, and is no approval: one that needs a person goes to the inbox. Equal
      calls run once, and not at all if one has completed since.
    </Confirm>
  );
}

export function Settle({ action, ...request }: ResolveProps & { action: string }): ReactNode {
  const report = use(Report);
  function done({ missingApprovals }: Resolved): void {
    const wait = ` The retry went to the inbox, to wait for ${plural(missingApprovals, "more approval")}.`;
    report(`Your answer on ${action} is recorded.${missingApprovals > 0 ? wait : ""}`);
  }
  return <Resolve {...request} onDone={done} />;
}
