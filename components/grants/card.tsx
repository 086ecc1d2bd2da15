import Link from "next/link";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { Badge } from "@/components/ui/badge";
import { plural } from "@/components/ui/plural";
import { Terms } from "@/components/ui/terms";
import { Time } from "@/components/ui/time";
import type { GrantField, GrantView } from "@/lib/model/types/grant";
import { Revoke } from "./revoke";
import { ANY, fieldName, STATES } from "./words";

function Fields({ fields, more = 0 }: { fields: GrantField[]; more?: number }): ReactNode {
  if (fields.length + more === 0) return "Nothing";
  return (
    <ul className="flex flex-col gap-0.5">
      {fields.map(({ pointer, value, kind, free }) => (
        <li key={pointer}>
          <code className="mr-1 font-medium">
            <VisibleText code text={fieldName(pointer)} />
          </code>{" "}
          {free && kind ? (
            ANY[kind]
          ) : (
            <code className="text-muted">
              <VisibleText code text={value} />
            </code>
          )}
        </li>
      ))}
      {more > 0 && <li className="text-muted">and {plural(more, "more field")}</li>}
    </ul>
  );
}

function Ending({ grant: { state, expiresAt, endedAt, endedBy } }: { grant: GrantView }): ReactNode {
  if (state === "used_up") return null;
  const who = endedBy === "cli" ? "the command line" : endedBy?.replace(/^user:/, "");
  return (
    <>
      <dt>{endedAt || state === "expired" ? "Ended" : "Ends"}</dt>
      <dd>
        <Time at={endedAt ?? expiresAt} />
        {state === "revoked" && `, by ${who}`}
      </dd>
    </>
  );
}

export function GrantCard({ grant, mayRevoke }: { grant: GrantView; mayRevoke: boolean }): ReactNode {
  const { id, state, agent, action, fields, moreFields, rules, used, usesLeft, waiting } = grant;
  const { label, tone, why } = STATES[state];
  const canMatter = state === "active" || state === "retargeted" || waiting > 0;
  const subject = `${action} for ${agent}`;
  return (
    <article aria-label={subject} className="card flex flex-col gap-3 p-4">
      <div className="flex items-start justify-between gap-4">
        <div className="flex min-h-8 min-w-0 flex-wrap items-center gap-x-2 gap-y-1">
          <h2 className="text-base wrap-anywhere">
            <code className="text-[0.9375rem] font-semibold">{action}</code> for{" "}
            <span className="font-semibold">{agent}</span>
          </h2>
          <Badge tone={tone}>{label}</Badge>
        </div>
        {mayRevoke && canMatter && <Revoke id={id} subject={subject} />}
      </div>
      {why && <p className="text-muted">{why}</p>}
      <Terms>
        {fields.length > 0 && (
          <>
            <dt>May vary</dt>
            <dd>
              <Fields fields={fields.filter(({ free }) => free)} />
            </dd>
            <dt>Fixed</dt>
            <dd>
              <Fields fields={fields.filter(({ free }) => !free)} more={moreFields} />
            </dd>
          </>
        )}
        {rules.length > 0 && (
          <>
            <dt>Skips</dt>
            <dd>
              {rules.length === 1 ? "The rule" : "The rules"} <code>{rules.join(", ")}</code>
            </dd>
          </>
        )}
        <dt>Used</dt>
        <dd>
          {plural(used, "time")}
          {usesLeft !== null && `, ${usesLeft.toLocaleString("en")} left`}
          {waiting > 0 && `; ${plural(waiting, "request has", "requests have")} not started`}
        </dd>
        <Ending grant={grant} />
        <dt>Made</dt>
        <dd>
          <Time at={grant.createdAt} /> by {grant.by}, from{" "}
          <Link href={`/requests/${grant.request}`} prefetch={false} className="link">
            the approved request
          </Link>
        </dd>
      </Terms>
    </article>
  );
}
