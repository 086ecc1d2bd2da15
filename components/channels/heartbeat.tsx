import type { ReactNode } from "react";
import { span } from "@/components/jobs/words";
import { CodeBlock } from "@/components/ui/code-block";
import { Facts } from "@/components/ui/rows";
import { Terms } from "@/components/ui/terms";
import { Time } from "@/components/ui/time";
import type { Channels } from "@/lib/model/types/channel";
import { Fault, Heading } from "./standing";

const EXAMPLE = `heartbeat:
  url: "\${secret.MONITOR_URL}"
  every: 1m`;

export function Heartbeat({ heartbeat }: Pick<Channels, "heartbeat">): ReactNode {
  return (
    <section aria-label="Outgoing heartbeat" className="card flex min-w-0 flex-col gap-3 p-4">
      {heartbeat ? (
        <>
          <div>
            <Heading name="Heartbeat" state={heartbeat.state === "gone" ? "broken" : heartbeat.state} />
            <Facts>
              <span>Every {span(heartbeat.everyMs)}</span>
              <span className="wrap-anywhere">{heartbeat.target}</span>
            </Facts>
          </div>
          <Fault of={heartbeat}>To the monitor, Holdpoint looks as if it were down.</Fault>
          <Terms>
            <dt>Last beat</dt>
            <dd>
              {heartbeat.deliveredAt ? (
                <Time at={heartbeat.deliveredAt} />
              ) : (
                <span className="text-muted">None yet</span>
              )}
            </dd>
          </Terms>
        </>
      ) : (
        <>
          <div>
            <h2 className="text-base font-semibold">No heartbeat</h2>
            <p className="mt-0.5 text-muted">
              While Holdpoint is down it can tell nobody. Have it call an outside monitor, which notices when the calls
              stop.
            </p>
          </div>
          <CodeBlock label="A heartbeat in the policy" text={EXAMPLE} />
        </>
      )}
    </section>
  );
}
