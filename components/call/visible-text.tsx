import { Fragment, type ReactNode } from "react";
import { MASK } from "@/components/credentials/masks";
import { splitAtPadding } from "./blank-space";
import { describeHidden, piecesOf } from "./characters";

/** Stands in for characters that are not drawn as they are. */
export function Mark({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <mark
      dir="ltr"
      title={title}
      className="mx-px rounded-sm border border-warn/50 bg-warn-soft box-decoration-clone px-0.5 font-mono text-[0.6875rem] font-normal text-warn"
    >
      {children}
    </mark>
  );
}

/** No text from outside can give itself this look. */
function withMasksMarked(text: string): ReactNode {
  if (!text.includes("[masked ")) return text;
  let start = 0;
  // Splitting on a group leaves the masks at the odd places.
  return text.split(MASK).map((part, place) => {
    start += part.length;
    if (place % 2 === 0) return part;
    return (
      <span
        key={start}
        dir="ltr"
        title="A credential that Holdpoint has masked"
        className="rounded-sm border border-accent/40 bg-accent-soft box-decoration-clone px-0.5 font-mono text-[0.6875rem] font-normal text-ink"
      >
        {part}
      </span>
    );
  });
}

function withHiddenNamed(whole: string, code: boolean): ReactNode {
  return Array.from(piecesOf(whole, code), ({ kind, start, text }) => {
    if (kind === "plain") return <Fragment key={start}>{withMasksMarked(text)}</Fragment>;
    if (kind === "rtl") return <bdi key={start}>{text}</bdi>;
    return (
      <Mark key={start} title="Invisible in the original">
        {describeHidden(text)}
      </Mark>
    );
  });
}

/**
 * Text from outside, with each invisible or direction-changing character replaced by its name, and long runs of blank
 * space by their count. Prose takes the direction of its script; `code` reads left to right in the order of its
 * characters. For long text use `LongText`.
 */
export function VisibleText({ text: whole, code = false }: { text: string; code?: boolean }): ReactNode {
  return (
    <span dir={code ? "ltr" : "auto"} className="whitespace-pre-wrap wrap-anywhere">
      {Array.from(splitAtPadding(whole), ({ start, text, padding }) => (
        <Fragment key={start}>
          {padding ? <Mark title="Blank space in the original">{padding}</Mark> : withHiddenNamed(text, code)}
          {padding && text.includes("\n") && "\n"}
        </Fragment>
      ))}
    </span>
  );
}
