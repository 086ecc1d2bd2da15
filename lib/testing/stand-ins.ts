import type { Call, Outcome } from "@/lib/model/types/call";
import type { StandInAnswer, TestGateOptions } from "@/lib/model/types/test-kit";
import { type SendOptions, unanswered } from "@/lib/transports/channel";
import { httpOutcome } from "@/lib/transports/http-answer";
import { Redactor } from "@/lib/transports/redactor";
import type { Transports } from "@/lib/transports/transports";

function emptyAnswer(call: Call): object {
  if (call.type === "smtp") return { accepted: call.recipients, rejected: [] };
  return call.type === "mcp" ? { content: [] } : {};
}

/** The real transports' own code classifies the answer, so a stand-in's 429 is retried and its 401 is not. */
function outcomeOf(call: Call, answer: StandInAnswer, options: SendOptions): Outcome {
  if ("noAnswer" in answer) return unanswered(call.connector, "timeout", true);
  const body = JSON.stringify(answer.body ?? emptyAnswer(call));
  const reply = { status: answer.status ?? 200, headers: {}, chunks: [Buffer.from(body)], truncated: false };
  const outcome = httpOutcome(call.connector, reply, options, new Redactor());
  return call.type === "http"
    ? outcome
    : { ...outcome, result: body, head: call.type === "mcp" ? outcome.head : undefined };
}

/** Transports that open no connection: they note each call in `calls`, and answer it themselves. */
export function standIns(calls: Call[], respond: TestGateOptions["respond"]): Transports {
  return {
    async send(_connector, call, options) {
      calls.push(call);
      try {
        return outcomeOf(call, (await respond?.(call)) ?? {}, options);
      } catch (error) {
        return {
          kind: "needs_person",
          fault: "stand_in",
          detail: `The test's respond() threw: ${error}`,
          result: null,
        };
      }
    },
    probe: async () => ({ ok: true, detail: "It is a stand-in." }),
    missingSecrets: () => [],
    secretsByName: () => new Map(),
    redact: (text) => text,
    secrets: () => [],
    close: async () => {},
  };
}
