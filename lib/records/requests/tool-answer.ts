import type { Outcome } from "@/lib/model/types/call";
import { type Chore, LARGE_TEXT } from "@/lib/records/apart";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import type { SendOptions, ToolAnswer } from "@/lib/transports/channel";
import { toolOutcome } from "@/lib/transports/mcp-answer";
import { Redactor } from "@/lib/transports/redactor";

export const READ_TOOL_ANSWER: Chore<ToolAnswer & { secrets: string[] }, Outcome> = {
  name: "readToolAnswer",
  run(_, { secrets, ...answer }) {
    const redactor = new Redactor();
    redactor.learn(secrets);
    return toolOutcome(answer, redactor);
  },
};

/** Should the thread fail, the transport reads the answer itself: the call has run, and its result must not be lost. */
export function readingToolApart(gate: Gate, config: Config): SendOptions["readToolApart"] {
  return (answer) => {
    if (answer.answer.length <= LARGE_TEXT) return undefined;
    const input = { ...answer, secrets: gate.transports.secrets() };
    return gate.choreApart?.(gate, config, READ_TOOL_ANSWER, input).catch(() => undefined);
  };
}
