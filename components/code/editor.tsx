"use client";

import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type ReactNode, useEffect, useEffectEvent, useId, useRef } from "react";
import { type CodeFault, changeTo, diagnosticsOf, type LANGUAGES, lineBreakOf, rangeOf, stateOf } from "./state";

export type { CodeFault };

const NO_FAULTS: CodeFault[] = [];
const FROM_OUTSIDE = Annotation.define<true>();

interface CodeEditorProps {
  label: string;
  hideLabel?: boolean;
  language: keyof typeof LANGUAGES;
  value: string;
  /** Gets the text exactly, with its line breaks as they came. Without it, the text can only be read. */
  onChange?: (text: string) => void;
  /** Underlined in the text, and listed below it. */
  faults?: CodeFault[];
  autoFocus?: boolean;
  /** For the box, which grows with the text unless this bounds its height. */
  className?: string;
}

export function CodeEditor({
  label,
  hideLabel,
  language,
  value,
  onChange,
  faults = NO_FAULTS,
  autoFocus,
  className = "",
}: CodeEditorProps): ReactNode {
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  /** What was reported and has not come back as `value` yet. An echo that is late must not undo later typing. */
  const reported = useRef<string[]>([]);

  const changed = useEffectEvent((text: string) => {
    reported.current = [...reported.current.slice(-20), text];
    onChange?.(text);
  });
  const freshState = useEffectEvent(() =>
    stateOf(value, language, [
      EditorState.readOnly.of(!onChange),
      EditorView.contentAttributes.of({
        "aria-labelledby": `${id}-label`,
        "aria-describedby": `${id}-faults`,
        tabindex: "0",
      }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (docChanged && !transactions.every((step) => step.annotation(FROM_OUTSIDE))) changed(state.sliceDoc());
      }),
    ]),
  );

  useEffect(() => {
    const view = new EditorView({ state: freshState(), parent: box.current ?? undefined });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useEffect(() => {
    if (autoFocus) editor.current?.focus();
  }, [autoFocus]);

  useEffect(() => {
    const view = editor.current;
    const echo = reported.current.indexOf(value);
    reported.current = echo < 0 ? [] : reported.current.slice(echo + 1);
    if (!view || echo >= 0 || view.state.sliceDoc() === value) return;
    if (lineBreakOf(value) !== view.state.lineBreak) return view.setState(freshState());
    const changes = changeTo(view.state, value);
    view.dispatch({ changes, annotations: FROM_OUTSIDE.of(true) });
    // Only the box scrolls to the change; the page stays where the person is working.
    view.scrollDOM.scrollTop = view.lineBlockAt(changes.from).top - view.scrollDOM.clientHeight / 3;
  }, [value]);

  useEffect(() => {
    const view = editor.current;
    view?.dispatch(setDiagnostics(view.state, diagnosticsOf(view.state, faults)));
  }, [faults]);

  function goTo(fault: CodeFault): void {
    const view = editor.current;
    view?.dispatch({ selection: { anchor: rangeOf(view.state, fault)[0] }, scrollIntoView: true });
    view?.focus();
  }

  return (
    <div className="flex min-w-0 flex-col gap-1">
      <span id={`${id}-label`} className={hideLabel ? "sr-only" : "text-[0.8125rem] font-medium"}>
        {label}
      </span>
      <div
        ref={box}
        className={`flex min-h-10 flex-col overflow-hidden rounded-md border bg-surface outline-accent focus-within:outline-2 ${faults.some(({ isWarning }) => !isWarning) ? "border-danger" : "border-edge"} ${className}`}
      />
      <div id={`${id}-faults`} aria-live="polite" className="flex flex-col">
        {faults.map((fault, index) => (
          <button
            key={index}
            type="button"
            onClick={() => goTo(fault)}
            className={`min-h-6 rounded-sm py-0.5 text-left text-[0.8125rem] wrap-anywhere hover:underline ${fault.isWarning ? "text-warn" : "text-danger"}`}
          >
            <span className="font-semibold">Line {fault.line}:</span> {fault.message}
          </button>
        ))}
      </div>
    </div>
  );
}
