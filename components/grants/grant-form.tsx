"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { SelectField, TextField } from "@/components/ui/field";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import { useOperation } from "@/components/ui/use-operation";
import type { GrantField, GrantOffer, GrantView } from "@/lib/model/types/grant";
import { addGrant } from "./actions";
import { ANY, fieldName } from "./words";

const SPANS = { "15m": "15 minutes", "1h": "1 hour", "8h": "8 hours", "1d": "1 day", "7d": "7 days", "30d": "30 days" };

type Span = keyof typeof SPANS;

function Name({ field }: { field: GrantField }): ReactNode {
  return (
    <code className="font-medium">
      <VisibleText code text={fieldName(field.pointer)} />
    </code>
  );
}

function Choice({ field, onChange }: { field: GrantField; onChange: (free: boolean) => void }): ReactNode {
  return (
    <li>
      <label className="grid grid-cols-[auto_1fr_auto] items-center gap-x-2.5 px-3 py-2">
        <input
          type="checkbox"
          aria-label={`${fieldName(field.pointer)} may vary`}
          checked={field.free}
          disabled={field.kind === null}
          onChange={(event) => onChange(event.target.checked)}
          className="size-4 accent-accent"
        />
        <Name field={field} />
        <Badge tone={field.free ? "warn" : "neutral"}>{field.free ? "May vary" : "Fixed"}</Badge>
        <span className="col-span-2 col-start-2 text-[0.8125rem] text-muted">
          {field.free && field.kind ? (
            ANY[field.kind]
          ) : (
            <code>
              <VisibleText code text={field.value} />
            </code>
          )}
        </span>
      </label>
    </li>
  );
}

function WhatPasses({ offer, free, extent }: { offer: GrantOffer; free: GrantField[]; extent: string }): ReactNode {
  return (
    <Notice tone={free.some((field) => field.steers) ? "warn" : "accent"} role="status" title="What will pass">
      <p>
        For the next {extent}, <b className="font-semibold">{offer.agent}</b> may run <code>{offer.action}</code>{" "}
        without asking anyone, {free.length === 0 ? "with exactly these values." : "with these values, except:"}
      </p>
      {free.length > 0 && (
        <ul className="mt-1 list-disc pl-5">
          {free.map((field) => (
            <li key={field.pointer}>
              <Name field={field} /> may be {field.kind && ANY[field.kind]}.
              {field.steers && <b className="font-semibold"> This decides where it goes or what it touches.</b>}
            </li>
          ))}
        </ul>
      )}
      <p className="mt-1">
        {offer.rules.length > 0 &&
          `This skips the ${offer.rules.length === 1 ? "rule" : "rules"} ${offer.rules.join(", ")}. `}
        A request with a field more or less still waits for a person. Blocks, limits and all other rules still hold.
      </p>
    </Notice>
  );
}

interface GrantFormProps {
  offer: GrantOffer;
  onCancel: () => void;
  onDone: (grant: GrantView) => void;
}

export function GrantForm({ offer, onCancel, onDone }: GrantFormProps): ReactNode {
  const [fields, setFields] = useState(offer.fields);
  const [span, setSpan] = useState<Span>("1h");
  const [count, setCount] = useState("");
  const operation = useOperation();
  const free = fields.filter((field) => field.free);
  const uses = count === "" ? undefined : Number(count);

  function submit(event: FormEvent): void {
    event.preventDefault();
    const { request, digest } = offer;
    operation.run(
      (account) => addGrant(account, { request, digest, free: free.map(({ pointer }) => pointer), for: span, uses }),
      onDone,
    );
  }

  return (
    <form onSubmit={submit} className="mt-1 flex flex-col gap-4">
      <fieldset className="min-w-0">
        <legend className="text-muted">Every field must stay as it was approved. Tick those that may vary.</legend>
        <ul className="mt-3 divide-y rounded-md border">
          {fields.map((field, position) => (
            <Choice
              key={field.pointer}
              field={field}
              onChange={(free) => setFields(fields.with(position, { ...field, free }))}
            />
          ))}
          {offer.moreFields > 0 && (
            <li className="px-3 py-2 text-muted">And {plural(offer.moreFields, "more field")}, always fixed.</li>
          )}
        </ul>
      </fieldset>
      <div className="grid grid-cols-2 gap-3">
        <SelectField label="For" value={span} onChange={(event) => setSpan(event.target.value as Span)}>
          {Object.entries(SPANS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
        <TextField
          label="At most (requests)"
          type="number"
          min={1}
          placeholder="Any number"
          value={count}
          onChange={(event) => setCount(event.target.value)}
        />
      </div>
      <WhatPasses
        offer={offer}
        free={free}
        extent={`${SPANS[span].replace(/^1 /, "")}, ${uses ? `at most ${plural(uses, "time")}` : "any number of times"}`}
      />
      {operation.problem && <ProblemNotice problem={operation.problem} />}
      <div className="flex justify-end gap-2">
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" busy={operation.busy}>
          Allow
        </Button>
      </div>
    </form>
  );
}
