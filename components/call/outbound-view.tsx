"use client";

import type { ReactNode } from "react";
import type { Call } from "@/lib/model/types/call";
import { HttpView } from "./http-view";
import { LongText } from "./long-text";
import { MailView } from "./mail-view";
import { McpView } from "./mcp-view";
import { Block, Fact, Facts } from "./sheet";

/** Null if the stored text is damaged. A call holds only strings, so JSON.parse loses nothing. */
export function parseCall(text: string): Call | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** A call that Holdpoint makes through a connector. */
export function OutboundView({ call }: { call: Call }): ReactNode {
  if (call.type === "http") return <HttpView call={call} />;
  if (call.type === "mcp") return <McpView call={call} />;
  return (
    <>
      <MailView mail={call} />
      <Block>
        <div className="text-xs">
          <Facts>
            <Fact name="Envelope">
              <LongText text={call.recipients.join(", ")} code />
            </Fact>
            <Fact name="Server">
              <LongText text={call.server} code />
            </Fact>
          </Facts>
        </div>
      </Block>
    </>
  );
}
