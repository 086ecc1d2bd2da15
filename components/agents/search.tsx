import Form from "next/form";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { plural } from "@/components/ui/plural";

export function AgentSearch({ search, total }: { search: string | undefined; total: number }): ReactNode {
  return (
    <Form action="/agents" prefetch={false} role="search" className="flex items-end gap-2">
      <TextField
        label={`Find among ${plural(total, "agent")}`}
        name="search"
        type="search"
        placeholder="Part of a name"
        defaultValue={search}
        autoCapitalize="none"
        spellCheck={false}
        className="flex-1 sm:max-w-xs"
      />
      <Button type="submit">Find</Button>
    </Form>
  );
}
