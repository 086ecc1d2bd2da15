import {
  asSchema,
  generateText,
  jsonSchema,
  type ModelMessage,
  type StreamTextTransform,
  streamText,
  type Tool,
  type ToolSet,
} from "ai";
import library from "ai/package.json" with { type: "json" };
import {
  type Adapter,
  type AdapterOptions,
  AgentRun,
  adapterOf,
  CallRefused,
  cannotGate,
  RunStopped,
  type Said,
} from "./adapters/agent-run";
import { observeModel } from "./adapters/ai-model";
import { ToolArguments } from "./adapters/tool-arguments";
import { requireVersion } from "./adapters/versions";
import type { Usage } from "./cli/run/usage";
import { asText, withoutBigInts } from "./json";

type Settings = Parameters<typeof generateText>[0] & Parameters<typeof streamText>[0];

function saidIn({ role, content }: ModelMessage): Said[] {
  if (typeof content === "string") return [{ role, text: content }];
  return content.flatMap((part) => {
    if (part.type === "tool-result")
      return { role: "tool", text: asText("value" in part.output ? part.output.value : "") };
    return part.type === "text" ? { role, text: part.text } : [];
  });
}

/** A tool may stream its progress; the last value is its result. */
async function resultOf(returned: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(returned))) return returned;
  let last: unknown;
  for await (last of returned as AsyncIterable<unknown>);
  return last;
}

type ModelOutput = Awaited<ReturnType<NonNullable<Tool["toModelOutput"]>>>;

/** What the library gives the model for a tool without a `toModelOutput`. */
function plainOutput(output: unknown): ModelOutput {
  return typeof output === "string"
    ? { type: "text", value: output }
    : { type: "json", value: (output ?? null) as null };
}

function withNotice(output: ModelOutput, notice: string): ModelOutput {
  if (output.type === "content") return { ...output, value: [{ type: "text", text: notice }, ...output.value] };
  return "value" in output ? { type: "text", value: `${notice}\nResult: ${asText(output.value)}` } : output;
}

function guardTool(task: Task, name: string, tool: Tool): Tool {
  const { execute } = tool;
  if (!execute) throw cannotGate(name, "it has no `execute`, so the provider or the client runs it");
  /** By call id. They go to the model only, so that the program gets the output in the tool's own type. */
  const notices = new Map<string, string>();
  const schema = asSchema(tool.inputSchema);
  /** What the model wrote, by the value that the schema made of it. The library gives `execute` only the latter. */
  const written = new WeakMap<object, unknown>();
  const validate: typeof schema.validate = async (input) => {
    const checked = (await schema.validate?.(input)) ?? { success: true, value: input };
    if (checked.success) written.set(Object(checked.value), input);
    return checked;
  };
  const parser = async (input: object): Promise<unknown> => {
    const checked = await validate(input);
    if (!checked.success) throw checked.error;
    return checked.value;
  };
  return {
    ...tool,
    inputSchema: jsonSchema(() => schema.jsonSchema, { validate }),
    async toModelOutput(result) {
      const output = (await tool.toModelOutput?.(result)) ?? plainOutput(result.output);
      const notice = notices.get(result.toolCallId);
      return notice ? withNotice(output, notice) : output;
    },
    async execute(parsed, call) {
      // A call that the SDK's own approval has let go runs before the first step.
      await task.start();
      const { run } = task;
      let own: { value: unknown } | undefined;
      const act = async (value: unknown): Promise<unknown> => {
        own = { value: await resultOf(execute.call(tool, value, call)) };
        return own.value;
      };
      const args = new ToolArguments(written.get(parsed) ?? parsed, parsed, parser);
      const asked = { name, args, id: call.toolCallId, turn: [run.name, call.messages] };
      const outcome = await run.callTool(asked, act, { signal: call.abortSignal });
      if (outcome.edit) notices.set(call.toolCallId, outcome.message);
      else notices.delete(call.toolCallId);
      if (outcome.ok) return own ? own.value : withoutBigInts(outcome.result);
      throw "error" in outcome && !outcome.edit ? outcome.error : new CallRefused(outcome);
    },
  } as Tool;
}

/** One call of `generateText` or `streamText`. */
class Task {
  readonly run: AgentRun;
  readonly settings: Settings;
  readonly #said: Said[];
  #started: Promise<void> | undefined;
  /** The report of the latest model call. It rejects if the gate has stopped the run. */
  #counted: Promise<void> = Promise.resolve();
  #ended: Promise<void> | undefined;
  readonly #listening = new AbortController();

  constructor(adapter: Adapter, settings: Settings) {
    const run = new AgentRun(adapter);
    const tools = Object.entries(settings.tools ?? {}).map(([name, tool]) => [
      name,
      adapter.ungated?.includes(name) ? tool : guardTool(this, name, tool),
    ]);
    const { prompt, messages, experimental_prepareStep, prepareStep = experimental_prepareStep } = settings;
    this.#said =
      typeof prompt === "string" ? [{ role: "user", text: prompt }] : (prompt ?? messages ?? []).flatMap(saidIn);
    this.run = run;
    this.settings = {
      ...settings,
      tools: settings.tools && Object.fromEntries(tools),
      // Unlike the `on…` callbacks, this one can stop the loop.
      prepareStep: async (step) => {
        await this.start();
        await this.#counted;
        await run.enter("model");
        const prepared = await prepareStep?.(step);
        return { ...prepared, model: observeModel(prepared?.model ?? step.model, this) };
      },
    };
  }

  start(): Promise<void> {
    this.#started ??= this.run.start(this.#said);
    return this.#started;
  }

  /** An aborted task must end even if nobody reads its stream any more. */
  onCall(signal: AbortSignal | undefined): void {
    signal?.addEventListener("abort", () => this.fail(signal.reason), { signal: this.#listening.signal });
  }

  /** A stop is thrown before the next step. */
  onUsage(usage: Usage): Promise<void> {
    this.#counted = this.run.countModel(usage);
    return this.#counted.catch(() => {});
  }

  async finish(text: string): Promise<void> {
    if (this.#ended) return this.#ended;
    await this.#counted;
    this.#listening.abort();
    await this.run.finish(text);
  }

  /** Records the first error that ends the task. */
  fail(error: unknown): Promise<void> {
    this.#listening.abort();
    this.#ended ??= Promise.allSettled([this.#counted]).then(() => this.run.fail(error).catch(() => {}));
    return this.#ended;
  }
}

/** Breaks the stream when the run is stopped: an `error` part alone would let `textStream` end as if all were well. */
function watchStream(task: Task): StreamTextTransform<ToolSet> {
  return () => {
    let text = "";
    const breakWith = async (error: unknown): Promise<never> => {
      await task.fail(error);
      throw error;
    };
    return new TransformStream({
      async transform(part, controller) {
        if (part.type === "start-step") text = "";
        else if (part.type === "text-delta") text += part.text;
        else if (part.type === "finish") await task.finish(text).catch(breakWith);
        else if (part.type === "abort") await task.fail(part.reason ?? "The task was aborted.");
        else if (part.type === "error")
          await (part.error instanceof RunStopped ? breakWith(part.error) : task.fail(part.error));
        controller.enqueue(part);
      },
      // The model's stream broke.
      ...{ cancel: (reason: unknown) => task.fail(reason) },
    });
  };
}

/**
 * Gives `generateText` and `streamText` behind the gate; each call is one task. A refused tool call is a tool error
 * that the model reads (`CallRefused`); a stopped run throws `RunStopped`.
 */
export function withHoldpoint(options: AdapterOptions = {}): {
  generateText: typeof generateText;
  streamText: typeof streamText;
} {
  requireVersion(library, "6.0");
  const adapter = adapterOf(options);
  const generate = async (settings: Settings): Promise<unknown> => {
    const task = new Task(adapter, settings);
    try {
      const result = await generateText(task.settings);
      await task.finish(result.text);
      return result;
    } catch (error) {
      await task.fail(error);
      throw error;
    }
  };
  const stream = (settings: Settings): unknown => {
    const task = new Task(adapter, settings);
    const transforms = [settings.experimental_transform ?? [], watchStream(task)].flat();
    return streamText({ ...task.settings, experimental_transform: transforms });
  };
  return { generateText: generate as typeof generateText, streamText: stream as typeof streamText };
}
