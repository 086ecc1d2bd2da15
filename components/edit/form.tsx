"use client";

import { Pencil } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useDeferredValue, useEffect, useMemo, useRef } from "react";
import { Block } from "@/components/call/sheet";
import { Button } from "@/components/ui/button";
import { type Draft, faultsIn } from "./draft";
import { Fields, NewField } from "./fields";
import type { Group } from "./values";

const CodeEditor = dynamic(async () => (await import("@/components/code/editor")).CodeEditor, {
  ssr: false,
  loading: () => <p className="text-muted">Loading the editor…</p>,
});

const MODES = [
  ["fields", "Fields"],
  ["json", "JSON"],
] as const;

function JsonField({ text, onChange }: { text: string; onChange: (text: string) => void }): ReactNode {
  const settled = useDeferredValue(text);
  const faults = useMemo(() => faultsIn(settled), [settled]);
  return (
    <CodeEditor
      label="Payload as JSON"
      hideLabel
      language="json"
      value={text}
      className="max-h-[60dvh]"
      {...{ onChange, faults }}
    />
  );
}

interface EditFormProps {
  draft: Draft;
  onChange: (draft: Draft) => void;
  onSwitch: () => void;
}

export function EditForm({ draft, onChange, onSwitch }: EditFormProps): ReactNode {
  const form = useRef<HTMLElement>(null);
  const setValues = (values: Group): void => onChange({ mode: "fields", values });
  // Not a field: a phone's keyboard would cover the others.
  useEffect(() => form.current?.focus({ preventScroll: true }), []);

  return (
    <section
      ref={form}
      tabIndex={-1}
      aria-label="Edit the payload"
      className="card min-w-0 border-accent/50 shadow-xs outline-none"
    >
      <div className="flex items-center gap-1 py-1.5 pr-1.5 pl-3 sm:pl-4">
        <Pencil aria-hidden className="mr-1 size-4 shrink-0 text-muted" />
        <p className="min-w-0 flex-1 font-semibold">Edit the payload</p>
        {MODES.map(([mode, name]) => (
          <Button
            key={mode}
            variant="quiet"
            size="sm"
            aria-pressed={mode === draft.mode}
            onClick={() => mode === draft.mode || onSwitch()}
            className="aria-pressed:bg-accent-soft aria-pressed:text-accent"
          >
            {name}
          </Button>
        ))}
      </div>
      <Block>
        {draft.mode === "json" ? (
          <JsonField text={draft.text} onChange={(text) => onChange({ mode: "json", text })} />
        ) : (
          <div className="flex flex-col gap-3">
            <Fields label="" value={draft.values} onChange={setValues} />
            <NewField value={draft.values} onChange={setValues} />
          </div>
        )}
      </Block>
    </section>
  );
}
