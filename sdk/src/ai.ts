import { isDeepStrictEqual } from "node:util";
import {
  asSchema,
  generateText,
  type LanguageModelUsage,
  type ModelMessage,
  type StreamTextTransform,
  streamText,
  type Tool,
  type ToolSet,
} from "ai";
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
import { asText, parse, stringify, withoutBigInts } from "./json";

type Settings = Parameters<typeof generateText>[0] & Parameters<typeof streamText>[0];

interface ModelStep {
  usage: LanguageModelUsage;
}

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

/** The library checks only what the model wrote, and `execute` relies on that check. */
async function checkEdit({ inputSchema }: Tool, edit: object): Promise<{ value: unknown } | { unfit: string }> {
  const checked = (await asSchema(inputSchema).validate?.(edit)) ?? { success: true, value: edit };
  if (!checked.success) return { unfit: `it does not fit the tool's schema (${checked.error.message})` };
  const isKept = isDeepStrictEqual(parse(stringify(checked.value)), edit);
  return isKept ? checked : { unfit: "the tool's schema would add, drop or change a field of it" };
}

function guardTool(task: Task, name: string, tool: Tool): Tool {
  const { execute } = tool;
  if (!execute) throw cannotGate(name, "it has no `execute`, so the provider or the client runs it");
  /** By call id. They go to the model only, so that the program gets the output in the tool's own type. */
  const notices = new Map<string, string>();
  return {
    ...tool,
    async toModelOutput(result) {
      const output = (await tool.toModelOutput?.(result)) ?? plainOutput(result.output);
      const notice = notices.get(result.toolCallId);
      return notice ? withNotice(output, notice) : output;
    },
    async execute(args, call) {
      // A call that the SDK's own approval has let go runs before the first step.
      await task.start();
      const { run } = task;
      let own: { value: unknown } | undefined;
      let edit: { value: unknown } | undefined;
      const refuseEdit = async (payload: object): Promise<string | undefined> => {
        const checked = await checkEdit(tool, payload);
        if ("unfit" in checked) return checked.unfit;
        edit = checked;
        return undefined;
      };
      const act = async (approved: object): Promise<unknown> => {
        own = { value: await resultOf(execute.call(tool, edit ? edit.value : approved, call)) };
        return own.value;
      };
      const asked = { name, args, id: call.toolCallId, turn: [run.name, call.messages] };
      const outcome = await run.callTool(asked, act, { signal: call.abortSignal, refuseEdit });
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
  #model: string | undefined;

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
        const last = step.steps.at(-1);
        await (last ? this.#count(last) : this.start());
        await run.enter("model");
        const prepared = await prepareStep?.(step);
        const model = prepared?.model ?? step.model;
        this.#model = typeof model === "string" ? model : model.modelId;
        return prepared;
      },
    };
  }

  start(): Promise<void> {
    this.#started ??= this.run.start(this.#said);
    return this.#started;
  }

  #count({ usage }: ModelStep): Promise<void> {
    const { inputTokens, outputTokens, inputTokenDetails } = usage;
    return this.run.countModel({
      model: this.#model,
      inputTokens,
      outputTokens,
      cachedInputTokens: inputTokenDetails.cacheReadTokens,
    });
  }

  async finish(last: ModelStep | undefined, text: string): Promise<void> {
    if (last) await this.#count(last);
    await this.run.finish(text);
  }
}

/** Breaks the stream when the run is stopped: an `error` part alone would let `textStream` end as if all were well. */
function watchStream(task: Task): StreamTextTransform<ToolSet> {
  return () => {
    let text = "";
    let last: ModelStep | undefined;
    let failed = false;
    return new TransformStream({
      async transform(part, controller) {
        if (part.type === "start-step") text = "";
        else if (part.type === "text-delta") text += part.text;
        else if (part.type === "finish-step") last = part;
        else if (part.type === "finish" && !failed)
          await task.finish(last, text).catch((error) => task.run.fail(error));
        else if (part.type === "error") {
          failed = true;
          await task.run.fail(part.error).catch(() => {});
          if (part.error instanceof RunStopped) throw part.error;
        }
        controller.enqueue(part);
      },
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
  const adapter = adapterOf(options);
  const generate = async (settings: Settings): Promise<unknown> => {
    const task = new Task(adapter, settings);
    try {
      const result = await generateText(task.settings);
      await task.finish(result.steps.at(-1), result.text);
      return result;
    } catch (error) {
      return task.run.fail(error);
    }
  };
  const stream = (settings: Settings): unknown => {
    const task = new Task(adapter, settings);
    const transforms = [settings.experimental_transform ?? [], watchStream(task)].flat();
    return streamText({ ...task.settings, experimental_transform: transforms });
  };
  return { generateText: generate as typeof generateText, streamText: stream as typeof streamText };
}
