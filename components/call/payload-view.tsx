"use client";

import type { ReactNode } from "react";
import { plural } from "@/components/ui/plural";
import { EditsView, NewContentView, PatchView } from "./diff-view";
import { JsonTree } from "./json-tree";
import { LongText } from "./long-text";
import { MailView } from "./mail-view";
import { MAIN_PREVIEW_CHARACTERS } from "./parts";
import type { Shape } from "./shape";
import { Block } from "./sheet";

function Command({ command, listed }: { command: string; listed: boolean }): ReactNode {
  // Blank lines could push the end of a command out of sight.
  const lines = command.split("\n").length;
  const facts = [listed && "A list of arguments, shown with shell quoting", lines > 1 && plural(lines, "line")];
  return (
    <Block title={facts.filter(Boolean).join(" · ")}>
      <div className="flex gap-2.5 rounded-md bg-sunken px-3 py-2.5 font-mono text-code [tab-size:4]">
        <span aria-hidden className="text-muted select-none">
          $
        </span>
        {/* A line that only wraps is indented, since a real line break starts another command. */}
        <code className="min-w-0 flex-1 [text-indent:2ch_hanging_each-line] max-sm:text-xs/5">
          <LongText text={command} code preview={MAIN_PREVIEW_CHARACTERS} />
        </code>
      </div>
    </Block>
  );
}

/** The payload of an action that the agent runs itself. `shape` was read from `text`. */
export function PayloadView({ text, shape }: { text: string; shape: Shape }): ReactNode {
  const rest = shape.rest && (
    <Block title={shape.kind === "tree" ? undefined : "Other fields"}>
      <JsonTree text={text} node={shape.rest} />
    </Block>
  );
  if (shape.kind === "tree") return rest;
  if (shape.kind === "mail") return <MailView mail={shape.mail}>{rest}</MailView>;
  if (shape.kind === "command") {
    return (
      <>
        <Command {...shape} />
        {rest}
      </>
    );
  }
  return (
    <>
      {shape.path !== undefined && (
        <Block>
          <p className="font-mono text-code font-semibold">
            <LongText text={shape.path} code />
          </p>
        </Block>
      )}
      {rest}
      {shape.kind === "edit" && <EditsView text={text} edits={shape.replacements} />}
      {shape.kind === "file" && <NewContentView content={shape.content} />}
      {shape.kind === "patch" && <PatchView patch={shape.patch} />}
    </>
  );
}
