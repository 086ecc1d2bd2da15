// Reads LangChain's messages, for the graph adapter and the middleware.
import {
  AIMessage,
  type BaseMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
} from "@langchain/core/messages";
import { cacheWithin, outputWithReasoning, type Usage } from "../cli/run/usage";
import { fingerprint, type Said } from "./agent-run";

/** None, if the state is a list of other things or has such a list under `messages`. */
export function messagesIn(state: unknown): BaseMessage[] {
  const messages = Array.isArray(state) ? state : ((state as { messages?: unknown } | null)?.messages ?? []);
  try {
    return (Array.isArray(messages) ? messages : [messages]).map((message: BaseMessageLike) =>
      coerceMessageLikeToMessage(message),
    );
  } catch {
    return [];
  }
}

export function saidIn(messages: BaseMessage[]): Said[] {
  const roles: Record<string, string> = { human: "user", generic: "user", tool: "tool", function: "tool" };
  return messages.map(({ type, text }) => ({ role: roles[type] ?? type, text }));
}

/** LangChain's input count includes the cached tokens. */
export function usageOf(message: unknown, askedModel?: string): Usage {
  const { usage_metadata: usage, response_metadata: metadata } = AIMessage.isInstance(message) ? message : {};
  const { cache_read: read, cache_creation: written } = usage?.input_token_details ?? {};
  const output = outputWithReasoning(usage?.input_tokens, usage?.output_tokens, usage?.total_tokens);
  return cacheWithin(askedModel ?? metadata?.model_name ?? metadata?.model, usage?.input_tokens, read, written, output);
}

/** The structured response, or else the last message's text, or else the whole state. */
export function outputOf(state: unknown): unknown {
  return (
    (state as { structuredResponse?: unknown } | null)?.structuredResponse ?? messagesIn(state).at(-1)?.text ?? state
  );
}

/** A thread is one run, because what the model has read stays in it. */
export function runOfThread(thread: unknown): string | undefined {
  if (thread == null) return undefined;
  return /^[!-~]{1,200}$/.test(String(thread)) ? String(thread) : fingerprint(thread);
}
