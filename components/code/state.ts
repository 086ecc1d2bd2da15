import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { yaml } from "@codemirror/lang-yaml";
import type { Diagnostic } from "@codemirror/lint";
import { type ChangeSpec, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { look } from "./look";

export const LANGUAGES = { yaml, json };

/** A fault in the text. Lines and columns count from 1; without a column, the whole line is marked. */
export interface CodeFault {
  line: number;
  column?: number;
  message: string;
  /** It is likely a slip, and does not make the text invalid. */
  isWarning?: boolean;
}

/** What has no shape, or changes the order of its neighbours. */
const UNSEEN = /[\p{Cf}\p{Default_Ignorable_Code_Point}\u00a0]/u;

/** Left to itself, CodeMirror would turn every kind of line break into LF. */
export function lineBreakOf(text: string): string {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n";
}

function withLineBreaks(text: string, { lineBreak }: EditorState): string {
  return text.replace(/\r\n?|\n/g, lineBreak);
}

/** Typing over coloured text, Chromium keeps the colour in a style attribute, which breaches the page's policy. */
function typeOverSelection(event: InputEvent, view: EditorView): boolean {
  // The editor's own selection can trail the document's, and the event has no ranges in a plain-text element.
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  if (event.inputType !== "insertText" || event.data === null || !range || range.collapsed) return false;
  if (view.state.readOnly) return true;
  const from = view.posAtDOM(range.startContainer, range.startOffset);
  const to = view.posAtDOM(range.endContainer, range.endOffset);
  const insert = view.state.toText(withLineBreaks(event.data, view.state));
  view.dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length },
    userEvent: "input.type",
  });
  return true;
}

/** Tab has no binding, so it moves the focus on. Ctrl+] and Ctrl+[ indent. */
export function stateOf(text: string, language: keyof typeof LANGUAGES, more: Extension): EditorState {
  return EditorState.create({
    doc: text,
    extensions: [
      EditorState.lineSeparator.of(lineBreakOf(text)),
      // A file's BOM would stand in the middle of the text, as part of a key.
      EditorView.clipboardInputFilter.of((pasted, state) => withLineBreaks(pasted.replace(/^\uFEFF/, ""), state)),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      // The nonce of the document, which a later navigation's response does not have.
      EditorView.cspNonce.of(document.querySelector<HTMLScriptElement>("script[nonce]")?.nonce ?? ""),
      EditorView.lineWrapping,
      lineNumbers(),
      highlightSpecialChars({ addSpecialChars: UNSEEN }),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      LANGUAGES[language](),
      look,
      more,
    ],
  });
}

/** One change that leaves the common start and end alone, and with them the cursor and the place on the screen. */
export function changeTo(state: EditorState, text: string): ChangeSpec & { from: number } {
  const doc = state.toText(text);
  const [old, next] = [state.doc.toString(), doc.toString()];
  const most = Math.min(old.length, next.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === next[from]) from++;
  while (from + tail < most && old[old.length - 1 - tail] === next[next.length - 1 - tail]) tail++;
  return { from, to: old.length - tail, insert: doc.slice(from, next.length - tail) };
}

export function rangeOf({ doc }: EditorState, { line, column }: Omit<CodeFault, "message">): [number, number] {
  const { from, to, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return [Math.min(to, from + (column ? column - 1 : text.length - text.trimStart().length)), to];
}

export function diagnosticsOf(state: EditorState, faults: CodeFault[]): Diagnostic[] {
  return faults.map((fault) => {
    const [from, to] = rangeOf(state, fault);
    return { from, to, severity: fault.isWarning ? "warning" : "error", message: fault.message };
  });
}
