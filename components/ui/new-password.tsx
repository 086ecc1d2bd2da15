"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { TextField } from "./field";

/** The browser refuses to submit the form while the two differ. */
function compare({ currentTarget: { form } }: FormEvent<HTMLInputElement>): void {
  const [password, again] = ["password", "again"].map((name) => form?.elements.namedItem(name) as HTMLInputElement);
  again?.setCustomValidity(again.value === password?.value ? "" : "This differs from the password above.");
}

/** A new password, typed twice, which can be shown. The form's field is `password`. */
export function NewPassword({ label, autoFocus }: { label: string; autoFocus?: boolean }): ReactNode {
  const [shown, setShown] = useState(false);
  const shared = {
    type: shown ? "text" : "password",
    autoComplete: "new-password",
    autoCapitalize: "none",
    spellCheck: false,
    required: true,
    onInput: compare,
  };
  return (
    <>
      <TextField {...shared} {...{ label, autoFocus }} name="password" hint="At least 10 characters." minLength={10} />
      <TextField {...shared} label="Type it again" name="again" />
      <label className="-mt-1 flex w-fit cursor-pointer items-center gap-2 text-[0.8125rem]">
        <input type="checkbox" checked={shown} onChange={() => setShown(!shown)} className="size-4 accent-accent" />
        Show what I type
      </label>
    </>
  );
}
