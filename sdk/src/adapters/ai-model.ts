// The AI SDK reports a model call's tokens only after its tools have run, and not at all if the task is aborted first.
import { gateway, type LanguageModel, type LanguageModelMiddleware, wrapProvider } from "ai";
import { cacheWithin, type Usage } from "../cli/run/usage";

type Provider = Parameters<typeof wrapProvider>[0]["provider"];
type ModelUsage = Awaited<ReturnType<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>>["usage"];

export interface ModelListener {
  /** The signal covers both the caller's abort and the SDK's time-outs. */
  onCall(signal: AbortSignal | undefined): void;
  onUsage(usage: Usage): Promise<void>;
}

/** A copy of the model that tells the listener of each call, and of its tokens as soon as the provider names them. */
export function observeModel(model: LanguageModel, listener: ModelListener): LanguageModel {
  const report = (name: string, { inputTokens: input, outputTokens: output }: ModelUsage): Promise<void> =>
    listener.onUsage(cacheWithin(name, input.total, input.cacheRead, input.cacheWrite, output.total));
  const languageModelMiddleware: LanguageModelMiddleware = {
    specificationVersion: "v3",
    async wrapGenerate({ doGenerate, params, model: { modelId } }) {
      listener.onCall(params.abortSignal);
      const result = await doGenerate();
      await report(modelId, result.usage);
      return result;
    },
    async wrapStream({ doStream, params, model: { modelId } }) {
      listener.onCall(params.abortSignal);
      const result = await doStream();
      const stream: typeof result.stream = result.stream.pipeThrough(
        new TransformStream({
          async transform(part, controller) {
            if (part.type === "finish") await report(modelId, part.usage);
            controller.enqueue(part);
          },
        }),
      );
      return { ...result, stream };
    },
  };
  const resolved =
    typeof model === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model;
  // Unlike `wrapLanguageModel`, this also takes a model of the SDK's earlier specification.
  const provider = { languageModel: () => resolved } as unknown as Provider;
  return wrapProvider({ provider, languageModelMiddleware }).languageModel(resolved.modelId);
}
