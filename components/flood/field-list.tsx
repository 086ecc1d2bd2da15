import { Fragment, type ReactNode } from "react";
import { JsonTree } from "@/components/call/json-tree";
import { LongText } from "@/components/call/long-text";
import { MAIN_PREVIEW_CHARACTERS } from "@/components/call/parts";
import type { Field } from "@/lib/model/types/decision";
import { keyOf, nameOf } from "./fields";

const PARTS = ["payload", "call", "context", "reason"] as const;
const NARROW_CHARACTERS = 24;

function FieldValue({ field: { part, value } }: { field: Field }): ReactNode {
  if (part !== "reason") return <JsonTree text={value} preview={MAIN_PREVIEW_CHARACTERS} />;
  return (
    <span className="font-sans text-muted italic">
      <LongText text={JSON.parse(value)} />
    </span>
  );
}

/** Every field that it is given. `marked` holds the keys of those that stand out. */
export function FieldList({ fields, marked }: { fields: Field[]; marked?: Set<string> }): ReactNode {
  return (
    <dl className="grid grid-cols-[fit-content(45%)_minmax(0,1fr)] gap-x-4 gap-y-1 font-mono text-code max-sm:text-xs/5">
      {PARTS.flatMap((part) => fields.filter((field) => field.part === part)).map((field) => {
        const wide = field.value.length > NARROW_CHARACTERS ? "max-sm:col-span-2" : "";
        const odd = marked?.has(keyOf(field));
        return (
          <Fragment key={keyOf(field)}>
            <dt className={`sm:min-w-28 ${odd ? "font-semibold text-warn" : "text-muted"} ${wide}`}>
              <LongText text={nameOf(field)} code />
            </dt>
            <dd className={`${odd ? "-mx-1 rounded-sm bg-warn-soft px-1" : ""} ${wide}`}>
              <FieldValue field={field} />
            </dd>
          </Fragment>
        );
      })}
    </dl>
  );
}
