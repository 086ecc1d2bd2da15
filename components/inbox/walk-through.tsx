"use client";

import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { NewAgent } from "@/components/agents/actions";
import { AddAgentForm } from "@/components/agents/add-agent-form";
import { AgentKey } from "@/components/agents/agent-key";
import type { SampleAgent } from "@/components/agents/sample-request";

interface StepProps {
  number: number;
  /** The number of the step that is due. */
  due: number;
  title: string;
  children: ReactNode;
}

function Step({ number, due, title, children }: StepProps): ReactNode {
  const look =
    number < due ? "bg-ok-soft text-ok" : number === due ? "bg-accent text-on-accent" : "bg-sunken text-muted";
  return (
    <li
      aria-current={number === due ? "step" : undefined}
      className="flex gap-3 p-4 not-first:border-t sm:gap-4 sm:p-5"
    >
      <span
        aria-hidden
        className={`grid size-6 shrink-0 place-items-center rounded-full text-xs font-semibold ${look}`}
      >
        {number < due ? <Check className="size-3.5" /> : number}
      </span>
      <div className="min-w-0 flex-1">
        <h3 className="mb-1.5 leading-6 font-semibold">{title}</h3>
        {children}
      </div>
    </li>
  );
}

/** From an empty installation to a first approval. */
export function WalkThrough({
  agent,
  onAdded,
}: {
  agent: SampleAgent | null;
  onAdded: (agent: NewAgent) => void;
}): ReactNode {
  const due = agent ? 2 : 1;
  return (
    <div className="mx-auto max-w-2xl px-4 py-8 sm:px-6 sm:py-12">
      <h2 className="text-xl font-semibold tracking-tight">Make your first approval</h2>
      <p className="mt-1 text-muted">When an agent asks for something that needs a person, it waits here.</p>
      <ol className="card mt-6">
        <Step number={1} due={due} title="Create an agent">
          {agent ? (
            <p className="text-muted wrap-anywhere">{agent.name} can now ask. It can never decide.</p>
          ) : (
            <AddAgentForm onAdded={onAdded} />
          )}
        </Step>
        <Step number={2} due={due} title="Send a request">
          {agent ? <AgentKey agent={agent} /> : <p className="text-muted">You get its key and a command to copy.</p>}
        </Step>
        <Step number={3} due={due} title="Watch it arrive">
          <p className="text-muted">It appears on this page at once, for you to approve or reject.</p>
        </Step>
      </ol>
    </div>
  );
}
