import type { AgentView } from "@/lib/model/types/identity";

const MAIL = `{
    "action": "email.send",
    "payload": {
      "to": ["boss@example.com"],
      "subject": "Escalation: ticket #4821",
      "body": "The customer has waited three days. Can you take a look?"
    },
    "reason": "The ticket is past its deadline."
  }`;

export interface SampleAgent extends Pick<AgentView, "name" | "scope" | "when"> {
  publicUrl: string;
  /** Missing once it has been shown. */
  key?: string;
}

/** A scope names real actions, so its sample is a dry run. */
function sampleFor({ scope: [pattern], when }: SampleAgent): { body: string; explanation: string } {
  const condition = when ? " Change its payload first, so that it meets the agent’s condition." : "";
  if (pattern === undefined) {
    const explanation = `The command asks to send an e-mail and waits up to 55 seconds for the outcome.${condition}`;
    return { body: MAIL, explanation };
  }
  const body = JSON.stringify({ action: pattern.replaceAll("*", "sample"), payload: {}, dryRun: true });
  return { body, explanation: `The command asks for an action in the agent’s scope, as a dry run.${condition}` };
}

/** A command that sends an agent's first request, and a sentence that says what it does. */
export function sampleRequest(agent: SampleAgent): { command: string; explanation: string } {
  const { body, explanation } = sampleFor(agent);
  const command = `curl '${agent.publicUrl}/api/v1/requests?wait=55' \\
  -H "Authorization: Bearer ${agent.key ?? "$HOLDPOINT_KEY"}" \\
  -H 'Content-Type: application/json' \\
  -d '${body.replaceAll("'", "'\\''")}'`;
  return { command, explanation };
}
