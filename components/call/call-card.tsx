"use client";

import { Braces, FileDiff, FilePlus, Globe, type LucideIcon, Mail, Plug, SquareTerminal } from "lucide-react";
import { memo, type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { Notice } from "@/components/ui/notice";
import type { RequestView } from "@/lib/model/types/request";
import { parseJson } from "./json";
import { JsonTree } from "./json-tree";
import { LongText } from "./long-text";
import { OutboundView, parseCall } from "./outbound-view";
import { MAIN_PREVIEW_CHARACTERS } from "./parts";
import { PayloadView } from "./payload-view";
import { shapeOf } from "./shape";
import { Block } from "./sheet";

const KINDS = {
  smtp: [Mail, "E-mail"],
  mail: [Mail, "E-mail"],
  http: [Globe, "HTTP call"],
  mcp: [Plug, "MCP tool call"],
  command: [SquareTerminal, "Shell command"],
  edit: [FileDiff, "File edit"],
  patch: [FileDiff, "File edit"],
  file: [FilePlus, "File content"],
  tree: [Braces, "Payload"],
} satisfies Record<string, [LucideIcon, string]>;

function RawText({ title, text }: { title: string; text: string | null }): ReactNode {
  if (text === null) return null;
  return (
    <Block>
      <div className="-mt-1.5 -mr-2 flex items-center justify-between text-xs font-semibold text-muted">
        {title}
        <CopyButton text={text} what={title.toLowerCase()} />
      </div>
      <div className="font-mono text-code">
        <LongText text={text} code preview={MAIN_PREVIEW_CHARACTERS} />
      </div>
    </Block>
  );
}

type CallCardProps = Pick<RequestView, "action" | "call" | "payload" | "context"> & {
  label?: string;
  tools?: ReactNode;
};

/** Everything that an approval is bound to. Its props are text, so a live update does not draw it again. */
export const CallCard = memo(function CallCard({
  action,
  call,
  payload,
  context,
  label = "The call",
  tools,
}: CallCardProps): ReactNode {
  const [raw, setRaw] = useState(false);
  const shown = useMemo(
    () => (call === null ? shapeOf(action, parseJson(payload).node) : parseCall(call)),
    [action, call, payload],
  );
  const texts = (
    <>
      <RawText title="Call" text={call} />
      <RawText title="Payload" text={payload} />
      <RawText title="Context" text={context} />
    </>
  );
  if (shown === null) {
    return (
      <section aria-label={label} data-call className="card min-w-0 shadow-xs">
        <Notice tone="danger" title="The stored call is damaged" className="m-3 sm:m-4">
          Holdpoint cannot read it or send it. This is the text that the database holds.
        </Notice>
        {texts}
      </section>
    );
  }
  const outbound = "connector" in shown;
  const [Icon, title] = KINDS[outbound ? shown.type : shown.kind];

  return (
    <section aria-label={label} data-call className="card min-w-0 shadow-xs">
      <div className="flex items-center gap-2 py-1.5 pr-1.5 pl-3 sm:pl-4">
        <Icon aria-hidden className="size-4 shrink-0 text-muted" />
        <p className="min-w-0 flex-1 wrap-anywhere">
          <span className="mr-1 font-semibold">{title}</span>{" "}
          <span className="text-[0.8125rem] text-muted max-sm:block">
            {outbound ? `Holdpoint sends it through “${shown.connector}”` : "The agent runs this itself"}
          </span>
        </p>
        <Button
          variant="quiet"
          size="sm"
          aria-pressed={raw}
          onClick={() => setRaw(!raw)}
          className="aria-pressed:bg-accent-soft aria-pressed:text-accent"
        >
          Raw text
        </Button>
        {tools}
      </div>
      {raw ? (
        texts
      ) : (
        <>
          {outbound ? <OutboundView call={shown} /> : <PayloadView text={payload} shape={shown} />}
          {context !== null && (
            <Block title="Context">
              <JsonTree text={context} />
            </Block>
          )}
        </>
      )}
    </section>
  );
});
