import Form from "next/form";
import type { ReactNode } from "react";
import { Button } from "./button";
import { TextField } from "./field";

/** Narrows a list by name. It leads to `path` with the parameter `q`. */
export function SearchForm({ path, label, q }: { path: string; label: string; q: string | undefined }): ReactNode {
  return (
    <Form key={q} action={path} prefetch={false} role="search" className="flex items-end gap-2">
      <TextField
        label={label}
        hideLabel
        name="q"
        type="search"
        defaultValue={q}
        maxLength={64}
        placeholder={label}
        autoCapitalize="none"
        className="min-w-0"
      />
      <Button type="submit">Search</Button>
    </Form>
  );
}
