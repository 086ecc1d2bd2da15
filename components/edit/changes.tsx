"use client";

import { memo, type ReactNode } from "react";
import { TextChange } from "@/components/call/diff-view";
import { type Json, parseJson, pathName, sourceOf } from "@/components/call/json";
import { LongText } from "@/components/call/long-text";
import { Paged } from "@/components/call/pager";
import { rowWeight } from "@/components/call/parts";
import { Block } from "@/components/call/sheet";
import { type Difference, differences } from "./compare";

/** A list has a line for each item. Text has its quotes only where it could be taken for another kind of value. */
function asLines(json: Json | undefined, bare: boolean): string {
  if (!json) return "";
  const { text, node } = json;
  if (bare) return node.value;
  if (node.type !== "array" || !node.children?.length) return sourceOf(text, node);
  return ["[", ...node.children.map((item) => `  ${sourceOf(text, item)}`), "]"].join("\n");
}

function Change({ path, before, after }: Difference): ReactNode {
  const bare = [before, after].every((json) => !json || (json.node.type === "string" && json.node.value !== ""));
  return (
    <Block>
      <p className="mb-1.5 text-xs text-muted">
        <span className="font-mono font-semibold text-ink">
          <LongText text={pathName(path)} code />
        </span>
        {!before && " · added"}
        {!after && " · removed"}
      </p>
      <TextChange before={asLines(before, bare)} after={asLines(after, bare)} />
    </Block>
  );
}

const weigh = ({ before, after }: Difference): number =>
  rowWeight(before?.node.length ?? 0) + rowWeight(after?.node.length ?? 0);

interface ChangesProps {
  title: string;
  before: string;
  after: string;
}

/** The fields in which two payloads differ. */
export const Changes = memo(function Changes({ title, before, after }: ChangesProps): ReactNode {
  const changed = differences(parseJson(before), parseJson(after));
  return (
    <section aria-label={title} className="card min-w-0">
      <p className="px-3 py-2.5 font-semibold wrap-anywhere sm:px-4">{title}</p>
      {changed.length === 0 && <Block>No value differs.</Block>}
      <Paged rows={changed} weigh={weigh}>
        {(part) => part.map((change) => <Change key={pathName(change.path)} {...change} />)}
      </Paged>
    </section>
  );
});
