// Reads what `claude -p --output-format json|stream-json`, `codex exec --json` and
// `gemini --output-format json|stream-json` print.

import { type Fields, fieldsOf, isObject, parsed } from "../../fields";
import { MAX_JSON_BYTES } from "./capture";
import { Documents } from "./documents";
import { memberText } from "./json-text";
import { cacheApart, cacheWithin, count, hasTokens, outputWithReasoning, sumByModel, type Usage } from "./usage";

/** The last session's result or error, and the tokens of all. */
export interface AgentReport {
  result: string;
  error: string | undefined;
  usage: Usage[];
}

/** Output that has shown no agent by here is passed on unread, at full speed. */
const SEARCH_BYTES = 1024 * 1024;

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function errorText(error: unknown): string {
  const { message, code } = fieldsOf(error);
  return `${textOf(message) || "The agent reported an error."}${code === undefined ? "" : ` (code ${code})`}`;
}

function perModel(models: unknown, read: (model: string, counts: Fields) => Usage): Usage[] {
  return Object.entries(fieldsOf(models)).map(([model, counts]) => read(model, fieldsOf(counts)));
}

function anthropicUsage(model: unknown, usage: unknown): Usage {
  const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens } = fieldsOf(usage);
  return cacheApart(model, input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens);
}

function geminiStreamUsage(model: unknown, { input_tokens, cached, output_tokens, total_tokens }: Fields): Usage {
  return cacheWithin(model, input_tokens, cached, 0, outputWithReasoning(input_tokens, output_tokens, total_tokens));
}

export class AgentReader {
  readonly #documents = new Documents((text) => this.#read(text));
  readonly #askedModel: string | undefined;
  /** By session. These commands print running totals, so a later one replaces an earlier one. */
  readonly #totals = new Map<unknown, Usage[]>();
  /** Claude's messages since its last result, by id: all that is known if it is killed before the next. */
  readonly #messages = new Map<unknown, Usage>();
  #agent: "claude" | "codex" | "gemini" | undefined;
  #session: unknown;
  #model: unknown;
  #result = "";
  /** What a stream has said so far. Only its last event makes that a result: a pipe can hide that it was killed. */
  #said = "";
  #error: string | undefined;
  #bytes = 0;

  /** Codex does not print its model, so the command's arguments are all there is to go by. */
  constructor(command: string[]) {
    this.#askedModel = /(?:^| )(?:-m |--model[ =])([\w./:@-]+)/.exec(command.join(" "))?.[1];
  }

  add(chunk: Buffer): void {
    if (!this.#agent && this.#bytes > SEARCH_BYTES && !this.#documents.isMidLine) return;
    const isLastLine = !this.#agent && this.#bytes > SEARCH_BYTES && chunk.includes("\n");
    const searched = isLastLine ? chunk.indexOf("\n") + 1 : chunk.length;
    this.#bytes += chunk.length;
    this.#documents.add(chunk.subarray(0, searched));
    if (this.#agent) this.#documents.add(chunk.subarray(searched));
  }

  /** Undefined if no agent has printed. Zeros are what these commands print when they do not know. */
  end(): AgentReport | undefined {
    this.#documents.endLine();
    const usage = sumByModel([...[...this.#totals.values()].flat(), ...this.#messages.values()].filter(hasTokens));
    return this.#agent && { result: this.#result, error: this.#error, usage };
  }

  #read(text: string): void {
    const document = parsed(text);
    const isList = Array.isArray(document);
    for (const [index, item] of (isList ? document : [document]).entries()) {
      const event = fieldsOf(item);
      try {
        this.#claude(event, (name) => memberText(text, isList ? [index, name] : [name]));
        this.#codex(event);
        this.#gemini(event);
      } catch {
        // The command is still running, and must not lose its pipe to something that it printed.
        this.#error = "The agent's output could not be read.";
      }
    }
  }

  #begin(agent: "claude" | "codex" | "gemini", session: unknown, model: unknown): void {
    [this.#agent, this.#session, this.#model] = [agent, session, model];
    [this.#result, this.#said, this.#error] = ["", "", undefined];
  }

  #claude(event: Fields, member: (name: string) => string): void {
    const { type, subtype, session_id: session } = event;
    if (type === "system" && subtype === "init" && session) this.#begin("claude", session, event.model);
    if (type === "assistant" && this.#agent === "claude") {
      const { id, model, usage } = fieldsOf(event.message);
      this.#messages.set(id, anthropicUsage(model, usage));
    }
    if (type !== "result" || (typeof event.is_error !== "boolean" && !(subtype && event.usage))) return;
    this.#begin("claude", session, this.#model ?? this.#askedModel);
    // `usage` leaves out subagents and helper models.
    const models = perModel(event.modelUsage, (model, used) =>
      cacheApart(model, used.inputTokens, used.cacheReadInputTokens, used.cacheCreationInputTokens, used.outputTokens),
    );
    const totals = models.length > 0 ? models : [anthropicUsage(this.#model, event.usage)];
    if (totals.some(hasTokens)) {
      this.#totals.set(session ?? Symbol(), totals);
      this.#messages.clear();
    }
    if (event.is_error || textOf(subtype).startsWith("error")) {
      const words = [event.result, event.errors].flat().map(textOf).filter(Boolean).join(" ");
      this.#error = errorText({ message: words || subtype, code: event.api_error_status ?? undefined });
    } else this.#result = event.structured_output == null ? textOf(event.result) : member("structured_output");
  }

  #codex(event: Fields): void {
    const { type } = event;
    const usage = fieldsOf(event.usage);
    if (type === "thread.started" && event.thread_id) this.#begin("codex", event.thread_id, this.#askedModel);
    if (this.#agent !== "codex") return;
    const item = fieldsOf(event.item);
    if (type === "item.completed" && item.type === "agent_message") this.#said = textOf(item.text);
    if (type === "error") this.#error = errorText(event);
    if (type === "turn.failed") this.#error = errorText(event.error);
    if (type !== "turn.completed") return;
    this.#result = this.#said;
    // It also prints an error for each reconnection that it survives.
    this.#error = undefined;
    const total = cacheWithin(
      this.#model ?? "codex",
      usage.input_tokens,
      usage.cached_input_tokens,
      usage.cache_write_input_tokens,
      usage.output_tokens,
    );
    this.#totals.set(this.#session, [total]);
  }

  #gemini(event: Fields): void {
    const { type } = event;
    const stats = fieldsOf(event.stats);
    if (type === undefined && isObject(stats.models) && ("response" in event || "tools" in stats)) {
      this.#begin("gemini", Symbol(), undefined);
      const totals = perModel(stats.models, (model, { tokens }) => {
        const { prompt, tool, cached, candidates, thoughts } = fieldsOf(tokens);
        return cacheWithin(model, count(prompt) + count(tool), cached, 0, count(candidates) + count(thoughts));
      });
      this.#totals.set(this.#session, totals);
      this.#result = textOf(event.response);
      if (event.error) this.#error = errorText(event.error);
    }
    if (type === "init" && event.session_id && event.model) this.#begin("gemini", Symbol(), event.model);
    if (this.#agent !== "gemini") return;
    // What it says before it uses a tool is not its answer.
    if (type === "tool_use") this.#said = "";
    if (type === "message" && event.role === "assistant" && this.#said.length <= MAX_JSON_BYTES)
      this.#said += textOf(event.content);
    if (type === "error" && event.severity === "error") this.#error = errorText(event);
    if (type !== "result") return;
    this.#result = this.#said;
    if (event.status === "error") this.#error = errorText(event.error);
    const models = perModel(stats.models, geminiStreamUsage);
    this.#totals.set(this.#session, models.length > 0 ? models : [geminiStreamUsage(this.#model, stats)]);
  }
}
