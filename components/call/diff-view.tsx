"use client";

import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/plural";
import { compareLines, foldBlankLines, foldLines, type Line, linesOf, patchLines, refine } from "./diff";
import { JsonTree } from "./json-tree";
import { LongText } from "./long-text";
import { Paged } from "./pager";
import { rowWeight } from "./parts";
import type { Replacement } from "./shape";
import { Block } from "./sheet";
import { Mark, VisibleText } from "./visible-text";

const LOOKS = {
  same: { Tag: "span", sign: "", row: "", word: "" },
  heading: { Tag: "span", sign: "", row: "bg-sunken font-semibold", word: "" },
  fold: { Tag: "span", sign: "⋯", row: "bg-sunken py-0.5 font-sans text-muted", word: "" },
  added: { Tag: "ins", sign: "+", row: "bg-ok-soft", word: "rounded-xs bg-ok/20" },
  removed: { Tag: "del", sign: "−", row: "bg-danger-soft", word: "rounded-xs bg-danger/20" },
} as const;

function DiffLine({ line, signed }: { line: Line; signed: boolean }): ReactNode {
  const { Tag, sign, row, word } = LOOKS[line.kind];
  const words = refine(line)?.map(({ text, changed }, index) => (
    <span key={index} className={changed ? word : undefined}>
      <VisibleText text={text} code />
    </span>
  ));
  return (
    <div className={`flex min-h-5 px-3 sm:px-4 ${row}`}>
      {signed && <span className="w-4 shrink-0 text-muted select-none">{sign}</span>}
      <Tag className="min-w-0 flex-1 pl-[3ch] -indent-[3ch] no-underline">
        {words ?? <LongText text={line.text} code />}
        {line.blankLines && <Mark title="Blank space in the original">{plural(line.blankLines, "blank line")}</Mark>}
      </Tag>
    </div>
  );
}

const weighLine = (line: Line): number => rowWeight(line.text.length);

function Lines({ lines, signed = true }: { lines: Line[]; signed?: boolean }): ReactNode {
  const rows = useMemo(() => foldBlankLines(lines, !signed), [lines, signed]);
  return (
    <div className="-mx-3 font-mono text-code [tab-size:4] max-sm:text-xs/5 sm:-mx-4">
      <Paged rows={rows} weigh={weighLine}>
        {(part, first) => part.map((line, index) => <DiffLine key={first + index} line={line} signed={signed} />)}
      </Paged>
    </div>
  );
}

function FoldedLines({ lines }: { lines: Line[] }): ReactNode {
  const [unfolded, setUnfolded] = useState(false);
  const folded = useMemo(() => foldLines(lines), [lines]);
  return (
    <>
      {folded.length < lines.length && (
        <Button size="sm" className="mb-2" onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? "Fold" : "Show"} unchanged lines
        </Button>
      )}
      <Lines key={String(unfolded)} lines={unfolded ? lines : folded} />
    </>
  );
}

/** Two versions of a text, line by line. It reaches the edges of the `Block` that it stands in. */
export function TextChange({ before, after }: { before: string; after: string }): ReactNode {
  return <FoldedLines lines={useMemo(() => compareLines(before, after), [before, after])} />;
}

function OneEdit({ title, text, edit }: { title: string; text: string; edit: Replacement }): ReactNode {
  const lines = useMemo(() => compareLines(edit.before, edit.after), [edit]);
  const count = (kind: Line["kind"]): number => lines.reduce((sum, line) => sum + Number(line.kind === kind), 0);
  return (
    <Block
      title={title}
      hint={`${plural(count("added"), "line")} added, ${count("removed").toLocaleString("en")} removed`}
    >
      {edit.rest && (
        <div className="mb-2">
          <JsonTree text={text} node={edit.rest} />
        </div>
      )}
      <FoldedLines lines={lines} />
    </Block>
  );
}

/** Edits weigh more than their characters, since each is compared and drawn line by line. */
const weighEdit = ({ before, after, rest }: Replacement): number =>
  500 + 5 * (before.length + after.length + (rest?.length ?? 0));

/** `text` is the payload that the edits were read from. */
export function EditsView({ text, edits }: { text: string; edits: Replacement[] }): ReactNode {
  return (
    <Paged rows={edits} weigh={weighEdit}>
      {(part, first) =>
        part.map((edit, index) => {
          const title = edits.length > 1 ? `Change ${first + index + 1} of ${edits.length}` : "Change";
          return <OneEdit key={title} title={title} text={text} edit={edit} />;
        })
      }
    </Paged>
  );
}

export function NewContentView({ content }: { content: string }): ReactNode {
  const lines = useMemo(() => linesOf(content, "added"), [content]);
  return (
    <Block title="Content" hint={plural(lines.length, "line")}>
      <Lines lines={lines} />
    </Block>
  );
}

export function PatchView({ patch }: { patch: string }): ReactNode {
  const lines = useMemo(() => patchLines(patch), [patch]);
  return (
    <Block title="Patch">
      <Lines lines={lines} signed={false} />
    </Block>
  );
}
