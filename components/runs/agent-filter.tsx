"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { SelectField } from "@/components/ui/field";

export function AgentFilter({ agent = "", agents }: { agent?: string; agents: string[] }): ReactNode {
  const router = useRouter();
  return (
    <SelectField
      label="Agent"
      hideLabel
      value={agent}
      onChange={(event) => router.push(withQuery("/runs", { agent: event.target.value }))}
      className="w-48 max-w-[75vw]"
    >
      {[...new Set(["", ...agents, agent])].map((name) => (
        <option key={name} value={name}>
          {name || "All agents"}
        </option>
      ))}
    </SelectField>
  );
}
