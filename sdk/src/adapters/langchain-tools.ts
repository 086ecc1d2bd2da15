// Gates one tool call of a LangGraph task, for the graph adapter and the middleware.
import { AsyncLocalStorage } from "node:async_hooks";
import {
  AIMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
  type ToolCall,
  ToolMessage,
} from "@langchain/core/messages";
import core from "@langchain/core/package.json" with { type: "json" };
import { Command, GraphInterrupt, isCommand, isGraphBubbleUp } from "@langchain/langgraph";
import langgraph from "@langchain/langgraph/package.json" with { type: "json" };
import { asText, structured } from "../json";
import type { Outcome } from "../types";
import { type AdapterOptions, type AgentRun, fingerprint, wordsFor } from "./agent-run";
import { messagesIn } from "./langchain-messages";
import { type GraphTool, parseArguments, withParsedValue } from "./langchain-schema";
import { ToolArguments } from "./tool-arguments";
import { requireVersion } from "./versions";

export function requireGraphVersions(): void {
  requireVersion(core, "1.5");
  requireVersion(langgraph, "1.7");
}

export interface GraphOptions extends AdapterOptions {
  /** Leave the graph with an interrupt while a person decides, instead of waiting in it. Needs a checkpointer. */
  interrupt?: boolean;
  /** Picks what the output check reads. Default: `structuredResponse`, the last message's text, or the whole state. */
  // biome-ignore lint/suspicious/noExplicitAny: it is the caller's state
  output?: (state: any) => unknown;
}

/** The value of an interrupt that waits for people. */
export interface Held {
  holdpoint: { id: string; url: string; tool: string }[];
}

type Reply = ToolMessage | Command;

/** There is no outcome if the gate was not asked. */
type Settled = { outcome: Outcome<unknown>; reply?: Reply } | { outcome?: undefined; reply: Reply };

export interface ToolTask {
  run: AgentRun;
  options: GraphOptions;
  call: ToolCall;
  tool: GraphTool;
  state: unknown;
  config: { configurable?: Record<string, unknown>; signal?: AbortSignal };
  invoke(call: ToolCall, tool: GraphTool): Reply | Promise<Reply>;
}

/** Under this key, a guarded graph hands its `Scope` down to its nodes and to the agents within them. */
export const SCOPE = "__holdpoint";

export class Scope {
  /** A tool tried to go around the gate. A `ToolNode` turns that error into a message, so it is kept to end the task. */
  bypass: Error | undefined;

  constructor(
    readonly run: AgentRun,
    /** The graph that starts and finishes the run. */
    readonly root: object,
  ) {}

  static of(config: ToolTask["config"] | undefined): Scope | undefined {
    const scope = config?.configurable?.[SCOPE];
    return scope instanceof Scope ? scope : undefined;
  }
}

/** The tools that may start here: all within a tool that has the gate's leave, and a guarded graph's ungated ones. */
export const permitted = new AsyncLocalStorage<true | string[]>();

/** Marks a stored result that is more than a message's content. */
const ENVELOPE = "holdpoint:langgraph";
const INTERRUPTED = "The tool interrupted the graph, and is asked for anew when that resumes.";

function toStored(reply: Reply): unknown {
  if (isCommand(reply)) return { [ENVELOPE]: "command", update: reply.update, goto: reply.goto, graph: reply.graph };
  const { content, artifact } = reply;
  if (reply.status === "error") throw new Error(reply.text);
  if (artifact !== undefined) return { [ENVELOPE]: "message", content, artifact };
  // A replay must give the same text, and text from outside must not pass for an envelope.
  const value = structured(content);
  return typeof content === "string" && (asText(value) !== content || content.includes(ENVELOPE)) ? content : value;
}

function fromStored(stored: unknown, about: { name: string; tool_call_id: string }): Reply {
  const { [ENVELOPE]: kind, ...fields } = Object(typeof stored === "object" ? stored : null);
  if (kind === "command") return new Command(fields);
  const isBlocks = Array.isArray(stored) && stored.length > 0 && stored.every((block) => block?.type === "text");
  const body = kind === "message" ? fields : { content: isBlocks ? stored : asText(stored) };
  return new ToolMessage({ ...body, ...about, status: "success" });
}

function messageWithNotice(message: ToolMessage, notice: string): ToolMessage {
  const { content, id, name, tool_call_id, status, artifact, metadata } = message;
  const told =
    typeof content === "string" ? `${notice}\nResult: ${content}` : [{ type: "text", text: notice }, ...content];
  return new ToolMessage({ content: told, id, name, tool_call_id, status, artifact, metadata });
}

/** A command answers the model with one of the messages in its update. */
function withNotice(reply: Reply, callId: string, notice: string): Reply {
  if (!isCommand(reply)) return messageWithNotice(reply, notice);
  const update: [string, unknown][] = Array.isArray(reply.update) ? reply.update : Object.entries(reply.update ?? {});
  const tell = (like: BaseMessageLike): unknown => {
    const message = coerceMessageLikeToMessage(like);
    return ToolMessage.isInstance(message) && message.tool_call_id === callId
      ? messageWithNotice(message, notice)
      : like;
  };
  const told = update.map(([key, value]): [string, unknown] => [
    key,
    key === "messages" ? ([value].flat() as BaseMessageLike[]).map(tell) : value,
  ]);
  const { goto, graph, resume } = reply;
  return new Command({ update: Array.isArray(reply.update) ? told : Object.fromEntries(told), goto, graph, resume });
}

/** A thread's message keeps its id through a resume and a fork. Without one, only a task's retry is a replay. */
function turnOf({ state, config: { configurable = {} } }: ToolTask): unknown {
  const messages = messagesIn(state);
  const position = messages.findLastIndex((message) => AIMessage.isInstance(message));
  const id = messages[position]?.id;
  return configurable.thread_id != null && id ? [configurable.thread_id, position, id] : configurable.checkpoint_ns;
}

/** LangChain gives a call's arguments to `JSON.stringify`. A `bigint` that a double would round goes as a string. */
function toCallArgs(payload: object): ToolCall["args"] {
  const text = JSON.stringify(payload, (_key, member) => {
    if (typeof member !== "bigint") return member;
    return String(Number(member)) === String(member) ? Number(member) : String(member);
  });
  return JSON.parse(text);
}

async function settle(task: ToolTask, args: ToolArguments): Promise<Settled> {
  const { run, options, call, tool, config } = task;
  const resumable = Boolean(config.configurable?.__pregel_checkpointer);
  if (options.interrupt && !resumable)
    throw new Error("Holdpoint's `interrupt` option needs a graph with a checkpointer.");
  const waiting = {
    signal: config.signal,
    detach: options.interrupt,
    keepOpen: resumable && options.timeoutMs === undefined,
  };
  for (let resumes = 0; ; resumes++) {
    let reply: Reply | undefined;
    let bubble: unknown;
    const act = async (value: unknown, payload: object): Promise<unknown> => {
      try {
        const approved = { ...call, args: toCallArgs(payload) };
        reply = await permitted.run(true, () => task.invoke(approved, withParsedValue(tool, value)));
      } catch (error) {
        if (!isGraphBubbleUp(error as Error)) throw error;
        bubble = error;
        throw new Error(INTERRUPTED);
      }
      return toStored(reply);
    };
    const outcome = await run.callTool(
      { name: call.name, args, id: call.id, turn: [turnOf(task), resumes] },
      act,
      waiting,
    );
    if (bubble) throw bubble;
    const wasInterrupted =
      outcome.status === "failed" && (outcome.result as { error?: unknown })?.error === INTERRUPTED;
    if (!wasInterrupted) return { outcome, reply };
  }
}

/** The calls under way in each task. A task that left at its first held call would abandon the others in mid-run. */
const underWay = new Map<unknown, Map<ToolTask, Promise<Settled>>>();

async function parseAndSettle(task: ToolTask): Promise<Settled> {
  const parsed = await parseArguments(task.tool, task.call.args);
  // Nobody is asked about arguments that do not fit. The node handles the error as it would without the gate.
  return parsed instanceof ToolArguments ? settle(task, parsed) : { reply: await task.invoke(task.call, parsed) };
}

async function settleTogether(task: ToolTask): Promise<Settled> {
  const name = task.config.configurable?.checkpoint_ns;
  const calls = underWay.get(name) ?? new Map<ToolTask, Promise<Settled>>();
  const own = parseAndSettle(task);
  underWay.set(name, calls.set(task, own));
  await own.catch(() => {});
  await Promise.allSettled(calls.values());
  if (underWay.get(name) === calls) underWay.delete(name);
  const held: Held["holdpoint"] = [];
  for (const [{ call }, settled] of task.options.interrupt ? calls : []) {
    const { status, id = "", url = "" } = (await settled).outcome ?? {};
    if (status === "pending_approval") held.push({ id, url, tool: call.name });
  }
  // Not `interrupt()`: the gate has the answer, so no resume value is needed, and none can go to the wrong call.
  if (held.length > 0) throw new GraphInterrupt([{ id: fingerprint(name).slice(0, 32), value: { holdpoint: held } }]);
  return own;
}

/** Gives the tool's own reply, the stored one in a replay, or a refusal. `rethrow` passes on what the tool threw. */
export async function gateToolCall(task: ToolTask, { rethrow }: { rethrow: boolean }): Promise<Reply> {
  const { call, options } = task;
  if (options.ungated?.includes(call.name)) return permitted.run(true, () => task.invoke(call, task.tool));
  const { outcome, reply } = await settleTogether(task);
  if (!outcome) return reply;
  const about = { name: call.name, tool_call_id: call.id ?? "" };
  if (outcome.ok) {
    const result = reply ?? fromStored(outcome.result, about);
    return outcome.edit ? withNotice(result, about.tool_call_id, outcome.message) : result;
  }
  // After an edit, the tool's own error would read as one about the original.
  if (reply && outcome.status === "failed" && !outcome.edit) return reply;
  if (rethrow && "error" in outcome && !outcome.edit) throw outcome.error;
  const status = outcome.status === "simulated" ? "success" : "error";
  return new ToolMessage({
    ...about,
    status,
    content: wordsFor(outcome),
    artifact: { holdpoint: { ...outcome, result: undefined, error: undefined, edit: undefined } },
  });
}
