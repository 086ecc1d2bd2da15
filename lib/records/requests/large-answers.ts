import type { Outcome } from "@/lib/model/types/call";
import { type Chore, LARGE_TEXT } from "@/lib/records/apart";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import type { SendOptions, ToolAnswer } from "@/lib/transports/channel";
import { bodyMembers, type RawBody } from "@/lib/transports/http-body";
import { toolOutcome } from "@/lib/transports/mcp-answer";
import { Redactor } from "@/lib/transports/redactor";

type Reader<Answer, Result> = Chore<{ answer: Answer; secrets: string[] }, Result>;

/** The other thread has no transports, so it is told their secrets. */
function reader<Answer, Result>(
  name: string,
  read: (answer: Answer, redactor: Redactor) => Result,
): Reader<Answer, Result> {
  return {
    name,
    run(_, { answer, secrets }) {
      const redactor = new Redactor();
      redactor.learn(secrets);
      return read(answer, redactor);
    },
  };
}

export const READ_BODY: Reader<RawBody, string> = reader("readBody", bodyMembers);
export const READ_TOOL_ANSWER: Reader<ToolAnswer, Outcome> = reader("readToolAnswer", toolOutcome);

/** Should the thread fail, the transport reads the answer itself: the call has run, and its answer must not be lost. */
export function readingApart(gate: Gate, config: Config): Pick<SendOptions, "readApart" | "readToolApart"> {
  const apart = <Answer, Result>(
    chore: Reader<Answer, Result>,
    answer: Answer,
  ): Promise<Result | undefined> | undefined =>
    gate.choreApart?.(gate, config, chore, { answer, secrets: gate.transports.secrets() }).catch(() => undefined);
  return {
    readApart({ chunks, ...rest }) {
      if (chunks.reduce((length, chunk) => length + chunk.length, 0) <= LARGE_TEXT) return undefined;
      return apart(READ_BODY, { ...rest, chunks: [Buffer.concat(chunks)] });
    },
    readToolApart: (tool) => (tool.answer.length <= LARGE_TEXT ? undefined : apart(READ_TOOL_ANSWER, tool)),
  };
}
