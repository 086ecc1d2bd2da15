import Form from "next/form";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";

export function JobSearch({ q }: { q: string | undefined }): ReactNode {
  return (
    <Form key={q} action="/jobs" prefetch={false} aria-label="Find a job" className="flex items-end gap-2">
      <TextField
        label="Job or agent"
        hideLabel
        name="q"
        type="search"
        defaultValue={q}
        maxLength={64}
        placeholder="Job or agent"
        autoCapitalize="none"
        className="min-w-0"
      />
      <Button type="submit">Search</Button>
    </Form>
  );
}
