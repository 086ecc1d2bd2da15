import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// Every colour is one of the page's own, so light and dark need no theme each.
const color = (name: string): string => `var(--color-${name})`;

const THEME = EditorView.theme({
  "&": { flex: "1", minWidth: "0", color: color("ink"), fontSize: "var(--text-code)" },
  // A click anywhere in the box then lands in the text.
  "&, .cm-scroller, .cm-content": { minHeight: "inherit" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.25rem", flex: "1" },
  ".cm-content": { padding: "0.5rem 0", caretColor: color("ink") },
  // At the margin, the rest of a wrapped line would pass for a top-level key.
  ".cm-line": { padding: "0 0.5rem 0 calc(0.5rem + 6ch)", textIndent: "-6ch" },
  ".cm-gutters": { backgroundColor: color("canvas"), color: color("muted"), borderColor: color("line") },
  ".cm-specialChar": { color: color("danger"), backgroundColor: color("danger-soft") },
  ".cm-placeholder": { color: color("muted") },
  ".cm-lintRange-error": {
    backgroundImage: "none",
    textDecoration: `underline wavy ${color("danger")}`,
    textUnderlineOffset: "3px",
  },
  ".cm-lintRange-warning": {
    backgroundImage: "none",
    textDecoration: `underline dotted ${color("warn")}`,
    textUnderlineOffset: "3px",
  },
  ".cm-tooltip": { backgroundColor: color("surface"), borderColor: color("edge"), maxWidth: "min(32rem, 80vw)" },
  ".cm-diagnostic-error": { borderLeftColor: color("danger") },
  ".cm-diagnostic-warning": { borderLeftColor: color("warn") },
});

const HIGHLIGHTS = HighlightStyle.define([
  { tag: tags.propertyName, color: color("accent") },
  { tag: tags.string, color: color("ok") },
  { tag: [tags.number, tags.bool, tags.null, tags.labelName], color: color("warn") },
  { tag: [tags.comment, tags.punctuation], color: color("muted") },
]);

export const look: Extension = [THEME, syntaxHighlighting(HIGHLIGHTS)];
