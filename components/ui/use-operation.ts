import { useState, useTransition } from "react";
import { reach } from "@/components/request/reach";
import type { Refusal } from "@/components/shared/answers";
import type { Answer } from "@/lib/server/handle";

interface Operation {
  run<Value>(action: () => Promise<Answer<Value>>, onDone?: (value: Value) => void): void;
  busy: boolean;
  /** Why the last run was refused. */
  problem: Refusal | null;
  dismiss(): void;
}

/** Calls a server action that answers with a value or a problem. */
export function useOperation(): Operation {
  const [problem, setProblem] = useState<Refusal | null>(null);
  const [busy, startTransition] = useTransition();
  return {
    busy,
    problem,
    dismiss: () => setProblem(null),
    run(action, onDone) {
      setProblem(null);
      startTransition(async () => {
        const answer = await reach(action());
        if (answer.ok) onDone?.(answer.value);
        else setProblem(answer.problem);
      });
    },
  };
}
