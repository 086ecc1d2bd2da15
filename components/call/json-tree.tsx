"use client";

import type { Node } from "jsonc-parser";
import { Fragment, type ReactNode, useMemo } from "react";
import { plural } from "@/components/ui/plural";
import { type Json, type Member, memberOf, parseJson, sourceOf } from "./json";
import { LongText } from "./long-text";
import { Paged } from "./pager";
import { PREVIEW_CHARACTERS, rowWeight } from "./parts";

/** Up to so many top-level fields are paged one by one, so that a huge one cannot push the others out of sight. */
const SEPARATE_FIELDS = 20;
/** Deeper levels have no columns and are barely indented, so that 64 of them fit a phone. */
const INDENTED_LEVELS = 6;
const INLINE_LIST_CHARACTERS = 60;
const NARROW_VALUE_CHARACTERS = 24;

const GRID = "grid grid-cols-[fit-content(55%)_minmax(0,1fr)] gap-x-4 gap-y-1";

/** The stretch of the text whose values are drawn. */
interface Stretch {
  text: string;
  from: number;
  to: number;
}

function isBranch(node: Node): boolean {
  if (!node.children?.length) return false;
  const isFlat = (item: Node): boolean => !item.children && !String(item.value).includes("\n");
  return node.type === "object" || node.length > INLINE_LIST_CHARACTERS || !node.children.every(isFlat);
}

/** A string that stands in a box of its own. */
function isBlock({ type, value }: Node): boolean {
  return type === "string" && (value.length > PREVIEW_CHARACTERS || value.includes("\n"));
}

/** Each row's node, in the order of the text. */
function rowsOf(node: Node, rows: Node[] = []): Node[] {
  for (const child of node.children ?? []) {
    rows.push(child);
    const value = child.type === "property" ? child.children?.[1] : child;
    if (value && isBranch(value)) rowsOf(value, rows);
  }
  return rows;
}

function weigh(row: Node): number {
  const [key, value] = row.type === "property" ? (row.children ?? []) : [undefined, row];
  return rowWeight((key?.length ?? 0) + (value?.children ? 0 : (value?.length ?? 0)));
}

function Leaf({ text, node, preview }: Json & { preview?: number }): ReactNode {
  if (node.type === "array") {
    const items = node.children?.map((item, index) => (
      <Fragment key={item.offset}>
        {index > 0 && ", "}
        <Leaf text={text} node={item} />
      </Fragment>
    ));
    return <span className="text-muted">[{items}]</span>;
  }
  if (node.type !== "string") {
    return (
      <span className="text-accent">
        <LongText text={sourceOf(text, node)} code />
      </span>
    );
  }
  if (isBlock(node)) {
    return (
      <span className="block rounded-md border bg-canvas px-2.5 py-1.5">
        <LongText text={node.value} preview={preview} />
      </span>
    );
  }
  // The quotes tell "500" from 500, and show spaces at either end.
  return (
    <span className="text-ink before:text-muted before:content-['\22'] after:text-muted after:content-['\22']">
      <LongText text={node.value} preview={preview} />
    </span>
  );
}

/** Whether a value stands below its name, where it has the whole width, rather than beside it. */
function spanOf({ name, value }: Member): string {
  const listed = typeof name === "number";
  if (isBranch(value)) return listed && value.type === "object" ? "max-sm:col-span-2" : "col-span-2";
  if (isBlock(value)) return "col-span-2";
  return !listed && value.length > NARROW_VALUE_CHARACTERS ? "max-sm:col-span-2" : "";
}

function Row({ name, value, text, children }: Member & { text: string; children: ReactNode }): ReactNode {
  const branch = isBranch(value);
  const wide = spanOf({ name, value });
  return (
    <>
      <dt className={`text-muted ${wide}`}>
        {typeof name === "number" ? `[${name}]` : <LongText text={name || '""'} code />}
        {branch && value.type === "array" && (
          <span className="font-sans text-xs"> · {plural(value.children?.length ?? 0, "item")}</span>
        )}
      </dt>
      <dd className={wide}>{branch ? children : <Leaf text={text} node={value} />}</dd>
    </>
  );
}

function Branch({ node, stretch, depth }: { node: Node; stretch: Stretch; depth: number }): ReactNode {
  const rows: ReactNode[] = [];
  node.children?.forEach((child, index) => {
    const member = child.offset <= stretch.to && child.offset + child.length > stretch.from && memberOf(child, index);
    if (!member) return;
    rows.push(
      <Row key={child.offset} {...member} text={stretch.text}>
        <Branch node={member.value} stretch={stretch} depth={depth + 1} />
      </Row>,
    );
  });
  const indent = depth > INDENTED_LEVELS ? "border-l pl-px" : "ml-0.5 border-l pl-3";
  const layout = depth > INDENTED_LEVELS ? "" : GRID;
  return <dl className={`${layout} ${depth > 0 ? indent : ""}`}>{rows}</dl>;
}

function PagedBranch({ text, node, depth }: Json & { depth: number }): ReactNode {
  const rows = useMemo(() => rowsOf(node), [node]);
  return (
    <Paged rows={rows} weigh={weigh}>
      {(part) => (
        <Branch
          node={node}
          depth={depth}
          stretch={{ text, from: part[0]?.offset ?? 0, to: part.at(-1)?.offset ?? 0 }}
        />
      )}
    </Paged>
  );
}

function Root({ text, node, preview }: Json & { preview?: number }): ReactNode {
  if (!isBranch(node)) return <Leaf {...{ text, node, preview }} />;
  const children = node.children ?? [];
  if (children.length > SEPARATE_FIELDS) return <PagedBranch text={text} node={node} depth={0} />;
  return (
    <dl className={GRID}>
      {children
        .flatMap((child, index) => memberOf(child, index) ?? [])
        .map((member) => (
          <Row key={member.value.offset} {...member} text={text}>
            <PagedBranch text={text} node={member.value} depth={1} />
          </Row>
        ))}
    </dl>
  );
}

interface JsonTreeProps {
  text: string;
  /** A value within `text`; without it, the whole text is shown. */
  node?: Node;
  /** Where a value that is one string is shortened. */
  preview?: number;
}

/** Digits and key order stay as written. */
export function JsonTree({ text, node, preview }: JsonTreeProps): ReactNode {
  const root = useMemo(() => node ?? parseJson(text).node, [text, node]);
  return (
    <div className="min-w-0 font-mono text-code max-sm:text-xs/5">
      <Root text={text} node={root} preview={preview} />
    </div>
  );
}
