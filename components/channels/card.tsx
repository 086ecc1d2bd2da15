import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { plural } from "@/components/ui/plural";
import { Facts } from "@/components/ui/rows";
import { Terms } from "@/components/ui/terms";
import { Time } from "@/components/ui/time";
import type { ChannelType, ChannelView } from "@/lib/model/types/channel";
import { SendTest } from "./send-test";
import { Fault, Heading } from "./standing";

const TYPES: Record<ChannelType, string> = { email: "E-mail", slack: "Slack", ntfy: "ntfy", webhook: "Webhook" };

function Waiting({ channel: { waiting } }: { channel: ChannelView }): ReactNode {
  if (waiting.length === 0) return <span className="text-muted">Nothing</span>;
  return (
    <ul>
      {waiting.map(({ event, count, attempts, nextAt }) => (
        <li key={event}>
          {plural(count, "message")} of <code>{event}</code>, {attempts > 0 && `tried ${plural(attempts, "time")}, `}due{" "}
          <Time at={nextAt} />
        </li>
      ))}
    </ul>
  );
}

interface CardProps {
  channel: ChannelView;
  nextDigestAt: string | null;
  canTest: boolean;
}

export function ChannelCard({ channel, nextDigestAt, canTest }: CardProps): ReactNode {
  const { name, state, events, deliveredAt, deliveredEvent, lost, lostAt } = channel;
  return (
    <section aria-label={name} className="card min-w-0">
      <div className="flex flex-col gap-3 p-4">
        <div>
          <Heading name={name} state={state} />
          <Facts>
            <span>{TYPES[channel.type]}</span>
            <span className="wrap-anywhere">{channel.target}</span>
          </Facts>
        </div>
        <Fault of={channel}>
          {state === "gone"
            ? "Nothing is sent here until a test arrives or its settings change."
            : "Its messages are tried again for a day. Held requests stay in the inbox."}
        </Fault>
        <Terms>
          <dt>Last delivery</dt>
          <dd>
            {deliveredAt ? (
              <>
                <code>{deliveredEvent}</code>, <Time at={deliveredAt} />
              </>
            ) : (
              <span className="text-muted">None yet</span>
            )}
          </dd>
          <dt>Waiting</dt>
          <dd>
            <Waiting channel={channel} />
          </dd>
          {lostAt && (
            <>
              <dt>Given up</dt>
              <dd>
                {plural(lost, "message")}, the last <Time at={lostAt} />
              </dd>
            </>
          )}
          {nextDigestAt && events.includes("digest") && (
            <>
              <dt>Next digest</dt>
              <dd>
                <Time at={nextDigestAt} exact />
              </dd>
            </>
          )}
          <dt>Events</dt>
          <dd>
            <ul className="flex flex-wrap gap-1">
              {events.map((event) => (
                <li key={event}>
                  <Badge>{event}</Badge>
                </li>
              ))}
            </ul>
          </dd>
        </Terms>
      </div>
      {canTest && <SendTest channel={channel} />}
    </section>
  );
}
