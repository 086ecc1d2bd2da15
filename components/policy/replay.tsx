import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { Facts, Row, Rows } from "@/components/ui/rows";
import type { ChangeKind, Replay, VerdictChange } from "@/lib/model/types/policy";
import { Asked, Examples, Verdict } from "./parts";

/** Each completes "3 requests…". */
const KINDS: Record<ChangeKind, { words: string; tone: Tone }> = {
  rejected: { words: "that a person rejected would be allowed", tone: "danger" },
  edited: { words: "that a person corrected would run as the agent wrote it", tone: "danger" },
  looser: { words: "would be treated more loosely", tone: "warn" },
  call: { words: "would make another outbound call", tone: "warn" },
  people: { words: "would need other approvers", tone: "neutral" },
  stricter: { words: "would be treated more strictly", tone: "neutral" },
};

function ChangeRow({ change }: { change: VerdictChange }): ReactNode {
  const { action, agent, count, from, to, examples } = change;
  return (
    <Row
      title={<Asked action={action} agents={[agent]} />}
      badge={<Badge>{plural(count, "request")}</Badge>}
      facts={
        <Facts>
          <span>
            Now <Verdict {...from} />, then <Verdict {...to} />
          </span>
          <Examples ids={examples} />
        </Facts>
      }
    />
  );
}

export function ReplayReport({ replay }: { replay: Replay }): ReactNode {
  const { changes, counts, coverage, moreChanges, rejectedAndStillAllowed } = replay;
  return (
    <>
      {changes.length === 0 && coverage.judged > 0 && <Notice title="No verdict would change" />}
      {[...new Set(changes.map(({ kind }) => kind))].map((kind) => {
        const title = `${plural(counts[kind], "request")} ${KINDS[kind].words}`;
        return (
          <div key={kind} className="flex flex-col gap-2">
            <Notice tone={KINDS[kind].tone} title={title} />
            <Rows label={title}>
              {changes.map((change) => change.kind === kind && <ChangeRow key={change.examples[0]} change={change} />)}
            </Rows>
          </div>
        );
      })}
      <p className="text-[0.8125rem] text-muted">
        {moreChanges > 0 && `Not listed: ${plural(moreChanges, "smaller group")}. `}
        {rejectedAndStillAllowed > 0 &&
          `The policy in force allows ${plural(rejectedAndStillAllowed, "rejected request")} already. `}
        {coverage.summary} Limits, grants, the breaker and the injection checks are not replayed.
      </p>
    </>
  );
}
