"use client";

import { Plus, X } from "lucide-react";
import { type ReactNode, useId, useMemo, useState } from "react";
import { describeHidden, hiddenIn } from "@/components/call/characters";
import { VisibleText } from "@/components/call/visible-text";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { inField, retyped } from "./line-ends";
import { type Group, isGroup, isNumber, labelOf, type Value, withEntry } from "./values";

const CONTROL =
  "min-h-9 w-full min-w-0 rounded-md border border-edge bg-surface px-2.5 py-1.5 text-base leading-5.5 -outline-offset-1 placeholder:text-muted aria-invalid:border-danger sm:text-sm";
const MAX_NAMED_CHARACTERS = 60;

interface ValueProps<Kind> {
  label: string;
  value: Kind;
  onChange: (value: Kind) => void;
}

function hintFor(value: Value): string | null {
  if (value.kind === "number") return isNumber(value.text) ? null : "Write a number such as 12 or 10.50.";
  if (value.kind !== "string") return null;
  const hidden = [...new Set(Array.from(hiddenIn(inField(value.text)), describeHidden))].join(", ");
  if (hidden === "") return null;
  return `Has invisible characters, which stay unless you delete them${hidden.length > MAX_NAMED_CHARACTERS ? "." : `: ${hidden}`}`;
}

function Control({ id, label, value, onChange }: ValueProps<Value> & { id: string }): ReactNode {
  const [wasNull] = useState(value.kind === "null");
  const hint = useMemo(() => hintFor(value), [value]);
  const shared = { id, "aria-label": label, "aria-describedby": hint ? `${id}-hint` : undefined };
  const text = "text" in value ? value.text : "";
  if (value.kind === "boolean") {
    return (
      <label className="flex min-h-9 flex-1 items-center gap-2">
        <input
          {...shared}
          type="checkbox"
          checked={value.on}
          onChange={() => onChange({ kind: "boolean", on: !value.on })}
          className="size-4 accent-accent"
        />
        {value.on ? "Yes (true)" : "No (false)"}
      </label>
    );
  }
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-1">
      {value.kind === "number" ? (
        // A field of type number would round the digits, and a phone's number pad may lack the point or the minus.
        <input
          {...shared}
          value={text}
          autoComplete="off"
          aria-invalid={hint !== null}
          onChange={(event) => onChange({ kind: "number", text: event.target.value })}
          className={`${CONTROL} font-mono`}
        />
      ) : (
        <textarea
          {...shared}
          dir="auto"
          rows={Math.min(text.split("\n").length + Math.floor(text.length / 60), 12)}
          value={inField(text)}
          placeholder={value.kind === "null" ? "Not set (null)" : undefined}
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          onChange={({ target }) =>
            onChange(
              wasNull && target.value === "" ? { kind: "null" } : { kind: "string", text: retyped(text, target.value) },
            )
          }
          className={`${CONTROL} max-h-[60dvh] field-sizing-content`}
        />
      )}
      {hint && (
        <p id={`${id}-hint`} className={`text-xs ${value.kind === "number" ? "text-danger" : "text-warn"}`}>
          {hint}
        </p>
      )}
    </div>
  );
}

function EntryRow(props: ValueProps<Value> & { name: string | null; onRemove: () => void }): ReactNode {
  const { name, label, value, onChange, onRemove } = props;
  const id = useId();
  const title = name !== null && <VisibleText text={name} code />;
  const remove = (
    <Button variant="quiet" size="sm" aria-label={`Remove ${label}`} title="Remove" onClick={onRemove} className="h-9">
      <X aria-hidden />
    </Button>
  );
  if (isGroup(value)) {
    return (
      <div>
        <div className="-my-1.5 flex items-center justify-between gap-1 text-[0.8125rem] font-medium">
          {title || <VisibleText text={label} code />}
          {remove}
        </div>
        <div className="mt-1.5 border-l pl-2.5">
          <Fields label={label} value={value} onChange={onChange} />
        </div>
      </div>
    );
  }
  return (
    <div>
      {title && (
        <label htmlFor={id} className="mb-1 block text-[0.8125rem] font-medium">
          {title}
        </label>
      )}
      <div className="flex items-start gap-1">
        <Control {...{ id, label, value, onChange }} />
        {remove}
      </div>
    </div>
  );
}

/** A field for each value of an object or a list. */
export function Fields({ label, value: group, onChange }: ValueProps<Group>): ReactNode {
  const { kind, entries } = group;
  return (
    <div className={`flex flex-col ${kind === "array" ? "gap-1.5" : "gap-3"}`}>
      {entries.map((entry, place) => (
        <EntryRow
          key={entry.id}
          name={kind === "array" ? null : entry.name || '""'}
          label={labelOf(label, group, place)}
          value={entry.value}
          onChange={(value) => onChange({ kind, entries: entries.with(place, { ...entry, value }) })}
          onRemove={() => onChange({ kind, entries: entries.toSpliced(place, 1) })}
        />
      ))}
      {kind === "array" && (
        <Button
          variant="quiet"
          size="sm"
          aria-label={`Add to ${label}`}
          onClick={() => onChange(withEntry(group))}
          className="self-start"
        >
          <Plus aria-hidden /> Add
        </Button>
      )}
    </div>
  );
}

/** Adds a text field that the agent left out, such as `cc`. */
export function NewField({ value: group, onChange }: Omit<ValueProps<Group>, "label">): ReactNode {
  const [name, setName] = useState<string | null>(null);
  if (name === null) {
    return (
      <Button variant="quiet" size="sm" onClick={() => setName("")} className="self-start">
        <Plus aria-hidden /> Add a field
      </Button>
    );
  }
  const taken = group.entries.some((entry) => entry.name === name.trim());
  return (
    <form
      className="flex items-start gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        if (taken) return;
        if (name.trim()) onChange(withEntry(group, name.trim()));
        setName(null);
      }}
    >
      <TextField
        label="Name of the new field"
        hint={taken ? "There is a field of this name already." : undefined}
        autoFocus
        autoCapitalize="off"
        autoComplete="off"
        value={name}
        onChange={(event) => setName(event.target.value)}
        className="flex-1"
      />
      <Button type="submit" className="mt-6">
        Add
      </Button>
    </form>
  );
}
