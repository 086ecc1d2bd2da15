"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { gistOf } from "@/components/request/gist";
import { withQuery } from "@/components/shared/inputs";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Time } from "@/components/ui/time";
import type { ExportedEntry } from "@/lib/model/types/audit";
import type { SearchExcerpts } from "@/lib/model/types/search";
import { OUTCOMES } from "./outcomes";
import { sentenceOf } from "./sentences";

const REMARKS = { note: "Note", detail: "Detail" };

function RawEntry({ entry }: { entry: ExportedEntry }): ReactNode {
  const text = JSON.stringify(entry, null, 2);
  return (
    <CodeBlock label={`Entry ${entry.seq}`} text={text}>
      <VisibleText text={text} code />
    </CodeBlock>
  );
}

function Gist({ text, shortened }: ReturnType<typeof gistOf>): ReactNode {
  return (
    <p className="mt-0.5 text-muted">
      <VisibleText text={text} />
      {shortened && "…"}
    </p>
  );
}

type Match = SearchExcerpts["matches"][number];

/** Where the names of contents are not a reader's words. */
const PLACES: Record<string, string> = { content: "step", excerpt: "finding", fields: "grant", free: "grant" };

function MatchLine({ content, before, match, after }: Match): ReactNode {
  return (
    <p className="mt-1 border-l-2 pl-2.5 text-muted">
      In the {PLACES[content] ?? content}: <VisibleText text={before} />
      <mark className="rounded-sm bg-warn-soft font-semibold text-ink">
        <VisibleText text={match} />
      </mark>
      <VisibleText text={after} />
    </p>
  );
}

interface EntryRowProps {
  entry: ExportedEntry;
  /** The name of a request's action leads to that request's history. */
  linked?: boolean;
  payloadStart?: string;
  /** Where the entry has the words of a search. */
  match?: Match;
}

export function EntryRow({ entry, linked = false, payloadStart, match }: EntryRowProps): ReactNode {
  const [open, setOpen] = useState(false);
  const { seq, at, request, data, contents } = entry;
  const gist = payloadStart ? gistOf(data.action ?? "", payloadStart) : undefined;
  const isInGist = match?.content === "payload" && gist?.text.includes(match.match);
  const action =
    linked && request ? (
      <Link
        href={withQuery("/audit", { request })}
        prefetch={false}
        title="History of this request"
        className="link font-mono text-code"
      >
        {data.action}
      </Link>
    ) : (
      <code>{data.action}</code>
    );

  return (
    <li className="grid grid-cols-[1fr_auto_auto] items-baseline gap-x-3 pt-1.5 pr-2 pb-2.5 pl-4 md:grid-cols-[12rem_1fr_auto_auto] md:pb-1.5">
      <Time at={at} exact className="text-xs text-muted tabular-nums" />
      <div className="col-span-3 row-start-2 min-w-0 pr-2 wrap-anywhere md:col-span-1 md:col-start-2 md:row-start-1 md:pb-1">
        <p>{sentenceOf(entry, action)}</p>
        {gist && <Gist {...gist} />}
        {match && !isInGist && <MatchLine {...match} />}
        {Object.entries(REMARKS).map(
          ([name, label]) =>
            contents?.[name] && (
              <p key={name} className="mt-1 border-l-2 pl-2.5 text-muted">
                {label}: <VisibleText text={JSON.parse(contents[name].text)} />
              </p>
            ),
        )}
      </div>
      <span>{data.status && <Badge tone={OUTCOMES[data.status].tone}>{OUTCOMES[data.status].label}</Badge>}</span>
      <Button
        variant="quiet"
        size="sm"
        aria-label={`Raw entry ${seq}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="aria-expanded:bg-sunken"
      >
        Raw
      </Button>
      {open && (
        <div className="col-span-full mt-2 mr-2 mb-2">
          <RawEntry entry={entry} />
        </div>
      )}
    </li>
  );
}
