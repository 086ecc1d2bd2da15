"use client";

import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { LongText } from "./long-text";
import { Paged } from "./pager";
import { MAIN_PREVIEW_CHARACTERS, rowWeight } from "./parts";
import type { Mail } from "./shape";
import { Block, Fact, Facts } from "./sheet";

const weigh = (address: string): number => rowWeight(address.length);

/** `warning` marks the fields that send the mail, or its answers, where a reader would not look. */
function Addresses({ name, list, warning }: { name: string; list: string[]; warning?: string }): ReactNode {
  if (list.length === 0) return null;
  const look = warning ? "border-warn/40 bg-warn-soft" : "bg-canvas";
  return (
    <Fact name={warning ? <span className="font-semibold text-warn">{name}</span> : name}>
      <Paged rows={list} weigh={weigh}>
        {(part, first) => (
          <div className="flex flex-wrap items-baseline gap-x-1.5 gap-y-1">
            {part.map((address, index) => (
              <span key={first + index} className={`min-w-0 rounded-sm border px-1.5 ${look}`}>
                <LongText text={address} code />{" "}
                {/\P{ASCII}/u.test(address.slice(address.lastIndexOf("@"))) && (
                  <Badge tone="warn">domain is not ASCII</Badge>
                )}
              </span>
            ))}
            {warning && <span className="text-xs text-warn">{warning}</span>}
          </div>
        )}
      </Paged>
    </Fact>
  );
}

/** `children` come before the text, which may be long. */
export function MailView({ mail, children }: { mail: Mail; children?: ReactNode }): ReactNode {
  const { from, to, cc, bcc, replyTo, subject, body, html } = mail;
  const hasHtml = typeof html === "string";
  return (
    <>
      <Block>
        <Facts>
          {from !== undefined && (
            <Fact name="From">
              <LongText text={from} code />
            </Fact>
          )}
          <Addresses name="To" list={to} />
          <Addresses name="Cc" list={cc} />
          <Addresses name="Bcc" list={bcc} warning="hidden from the other recipients" />
          <Addresses name="Reply-To" list={replyTo} warning="answers go here" />
          <Fact name="Subject">
            <span className="font-semibold">
              <LongText text={subject} />
            </span>
          </Fact>
        </Facts>
      </Block>
      {children}
      {hasHtml && (
        <Block title="HTML part" hint="most recipients see this one, not the text part below; shown as its source">
          <div className="font-mono text-code">
            <LongText text={html} preview={MAIN_PREVIEW_CHARACTERS} />
          </div>
        </Block>
      )}
      {body !== undefined && (
        <Block title={hasHtml ? "Text part" : undefined}>
          <div className="py-1 leading-6 *:[[dir=auto]]:block *:[[dir=auto]]:[unicode-bidi:plaintext]">
            <LongText text={body} preview={MAIN_PREVIEW_CHARACTERS} />
          </div>
        </Block>
      )}
    </>
  );
}
