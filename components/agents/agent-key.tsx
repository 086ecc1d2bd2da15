import Link from "next/link";
import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import { type SampleAgent, sampleRequest } from "./sample-request";

/** A new agent's key, and a command that sends its first request. */
export function AgentKey({ agent }: { agent: SampleAgent }): ReactNode {
  const { command, explanation } = sampleRequest(agent);
  const name = <strong className="font-semibold">{agent.name}</strong>;
  return (
    <div className="flex flex-col gap-3">
      {agent.key ? (
        <>
          <p className="wrap-anywhere">
            Copy the key of {name} now. Holdpoint keeps only its hash and cannot show it again.
          </p>
          <CodeBlock label="Agent key" text={agent.key} />
        </>
      ) : (
        <p className="wrap-anywhere">
          Put the key of {name} in <code>HOLDPOINT_KEY</code>. It was shown only once; if you do not have it,{" "}
          <Link href={`/agents/${agent.name}`} prefetch={false} className="link">
            make a new key
          </Link>
          .
        </p>
      )}
      <p>Try it in a terminal. {explanation}</p>
      <CodeBlock label="First request" text={command} />
    </div>
  );
}
