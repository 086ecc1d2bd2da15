"use client";

import { type ReactNode, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/plural";
import { splitAtPadding } from "./blank-space";
import { piecesOf, sliceWhole } from "./characters";
import { Pager, Shortened } from "./pager";
import { PREVIEW_CHARACTERS } from "./parts";
import { Mark, VisibleText } from "./visible-text";

const PLAIN_PART_CHARACTERS = 250_000;
const MARKED_PART_CHARACTERS = 10_000;
const MANY_MARKED = 5000;
/** How much of a shortened value's preview comes from its end. */
const END_SHARE = 0.25;

interface LongTextProps {
  text: string;
  code?: boolean;
  preview?: number;
}

/** Plain text is one node however long it is, but a marked character takes an element and a name. */
function partLength(text: string, code?: boolean): number {
  let marked = 0;
  for (const { padding } of splitAtPadding(text)) if (padding && ++marked > MANY_MARKED) return MARKED_PART_CHARACTERS;
  for (const piece of piecesOf(text, code)) {
    if (piece.kind !== "plain") marked += piece.text.length;
    if (marked > MANY_MARKED) return MARKED_PART_CHARACTERS;
  }
  return PLAIN_PART_CHARACTERS;
}

function Whole({ text, code }: LongTextProps): ReactNode {
  const length = useMemo(() => partLength(text, code), [text, code]);
  const [at, setAt] = useState(0);
  const count = Math.ceil(text.length / length);
  return (
    <>
      <Pager at={at} count={count} onTurn={setAt} />
      <VisibleText text={sliceWhole(text, at * length, (at + 1) * length)} code={code} />
      {at < count - 1 && <Shortened>This goes on in the next part.</Shortened>}
    </>
  );
}

/** `VisibleText` of any length. Long text starts shortened to both of its ends, and says so. */
export function LongText({ text, code, preview = PREVIEW_CHARACTERS }: LongTextProps): ReactNode {
  const [open, setOpen] = useState(false);
  if (text.length <= preview) return <VisibleText text={text} code={code} />;
  const total = text.length.toLocaleString("en");
  const fromEnd = Math.floor(preview * END_SHARE);
  return (
    <>
      <Shortened unseen={!open}>
        <span className="grow">
          {open ? `${total} characters.` : `Shortened to the start and the end of ${total} characters.`}
        </span>
        <Button size="sm" onClick={() => setOpen(!open)}>
          {open ? "Show less" : "Show all"}
        </Button>
      </Shortened>
      {open ? (
        <Whole text={text} code={code} />
      ) : (
        <>
          <VisibleText text={sliceWhole(text, 0, preview - fromEnd)} code={code} />
          <Mark title="Shortened">… {plural(text.length - preview, "character")} left out …</Mark>
          <VisibleText text={sliceWhole(text, text.length - fromEnd, text.length)} code={code} />
        </>
      )}
    </>
  );
}
