// The five layers, as every adapter applies them. An adapter only finds the places in its framework.
import { createHash } from "node:crypto";
import { Holdpoint } from "../client";
import { messageOf } from "../execute";
import { asText, structured } from "../json";
import { faultOf } from "../outcome";
import type { Run } from "../run";
import type { CallOptions, Cause, Outcome, Progress, Refusal, Usage } from "../types";
import type { ToolArguments } from "./tool-arguments";

export interface AdapterOptions extends Pick<CallOptions, "onHold" | "timeoutMs"> {
  /** Default: `new Holdpoint()`. */
  holdpoint?: Holdpoint;
  /** The run's name. Default: the client's, a LangGraph thread's id, or a new one for each task. */
  run?: string;
  /** The policy's action for a tool, where it is not the tool's name. */
  actions?: Record<string, string>;
  /** Tools that run without asking the gate. */
  ungated?: string[];
}

export type Adapter<Options = AdapterOptions> = Options & { holdpoint: Holdpoint };

export function adapterOf<Options extends AdapterOptions>(options: Options): Adapter<Options> {
  const holdpoint = options.holdpoint ?? new Holdpoint();
  return { ...options, holdpoint, run: options.run ?? holdpoint.runName };
}

/** The gate has ended the agent's task, or could not be asked. */
export class RunStopped extends Error {
  override readonly name = "RunStopped";
  /** `injection`, `loop`, `limit`, `paused`, `invalid_output`, `failed`, `unavailable`, or the code of a problem. */
  readonly code: string;
  readonly rule: string | undefined;

  constructor(
    readonly run: string,
    { code, message, rule }: Cause,
  ) {
    super(message);
    this.code = code;
    this.rule = rule;
  }

  /** Finds it in what a framework threw: LangChain wraps it as a cause, and OpenAI's guardrails as their result. */
  static in(thrown: unknown): RunStopped | undefined {
    if (thrown instanceof RunStopped) return thrown;
    if (!(thrown instanceof Error)) return undefined;
    const { result } = thrown as { result?: { output?: { outputInfo?: unknown } } };
    return RunStopped.in(thrown.cause ?? result?.output?.outputInfo);
  }
}

/** A refusal, for a framework in which a tool tells the model of a failure by throwing. */
export class CallRefused extends Error {
  override readonly name = "CallRefused";

  constructor(readonly refusal: Refusal) {
    super(wordsFor(refusal));
  }
}

/** What a model is told in place of a tool's result. */
export function wordsFor({ message, result }: Refusal): string {
  return result === undefined ? message : `${message}\nResult: ${asText(result)}`;
}

export function cannotGate(tool: string, why: string): Error {
  return new Error(
    `Holdpoint cannot gate the tool "${tool}": ${why}. To let it run unchecked, name it in \`ungated\`.`,
  );
}

export function fingerprint(value: unknown): string {
  const text = JSON.stringify(value, (_key, member) => (typeof member === "bigint" ? `${member}n` : member));
  return createHash("sha256").update(text).digest("hex");
}

/** One message that a task starts with. */
export interface Said {
  role: string;
  text: string;
}

export interface ToolCall {
  name: string;
  args: ToolArguments;
  id: string | undefined;
  /** Tells this answer of the model from every other, and is the same in a replay. Some models reuse their call ids. */
  turn: unknown;
}

export class AgentRun {
  readonly #options: Adapter;
  readonly #run: Run;

  constructor(adapter: Adapter, name = adapter.run) {
    this.#options = adapter;
    this.#run = adapter.holdpoint.run(name);
  }

  get name(): string {
    return this.#run.name;
  }

  async #obey(asked: Promise<Progress>): Promise<void> {
    const { proceed, cause } = await asked;
    if (!proceed) throw new RunStopped(this.name, cause);
  }

  /** What users said is the input. Earlier tool results are content, which taints; the developer's prompt is neither. */
  async start(messages: Said[], otherInput?: unknown): Promise<void> {
    const saidBy = (role: string): string[] => messages.filter((said) => said.role === role).map(({ text }) => text);
    const input = [...saidBy("user"), ...(otherInput === undefined ? [] : [otherInput])];
    await this.#obey(this.#run.start(input.length > 1 ? input : input[0]));
    const content = saidBy("tool");
    if (content.length > 0) await this.#obey(this.#run.step({ kind: "tool", name: "earlier results", content }));
  }

  enter(node: string, id?: string): Promise<void> {
    return this.#obey(this.#run.step({ kind: "node", name: node, id }));
  }

  countModel(usage: Usage): Promise<void> {
    return this.#obey(this.#run.step({ kind: "model", name: usage.model, usage }));
  }

  /** `act` gets the value for the tool's function, and the payload that says the same in JSON. */
  async callTool<Result>(
    { name, args, id, turn }: ToolCall,
    act: (value: unknown, payload: object) => Promise<Result>,
    options: CallOptions,
  ): Promise<Outcome<Result>> {
    const { holdpoint, actions = {}, onHold, timeoutMs } = this.#options;
    let payload: object;
    try {
      payload = args.toPayload();
    } catch (error) {
      const message = `Not run: ${messageOf(error)}.`;
      return { ok: false, status: "invalid", ran: "no", code: "invalid_payload", message };
    }
    const action = Object.hasOwn(actions, name) ? (actions[name] as string) : name;
    const call = this.#run.guard(action, async (approved) => act(await args.valueFor(approved), approved));
    const callOptions: CallOptions = {
      onHold,
      timeoutMs,
      ...options,
      key: fingerprint([turn, id, name, args.written]),
      refuseEdit: (edit) => args.valueFor(edit).then(() => undefined, messageOf),
    };
    const outcome = await call(payload, callOptions);
    if (outcome.ok || outcome.code !== "idempotency_mismatch" || !outcome.id) return outcome;
    // This is a replay, and the schema has filled in another value, such as a random id. The first request stands.
    const first = await holdpoint.wait(outcome.id, { timeoutMs: 0 }).catch((error) => void faultOf(error));
    return first ? call(first.edited?.original ?? first.payload, callOptions) : outcome;
  }

  /** An empty output is recorded as unproven, and passes unless the policy has a schema for it. */
  async finish(output: unknown): Promise<void> {
    const { status, problems } = await this.#run.finish({ output: structured(output) });
    if (status === "succeeded" || status === "unproven" || status === "waiting") return;
    throw new RunStopped(this.name, { code: status, message: `The output was not accepted: ${problems.join("; ")}` });
  }

  /** Records the error that ends the task, and throws it on. */
  async fail(error: unknown): Promise<never> {
    // A gate that is down cannot be told, and a refused output is on record as such.
    if (!["unavailable", "invalid_output"].includes(RunStopped.in(error)?.code ?? ""))
      await this.#run.finish({ error: messageOf(error) });
    throw error;
  }
}
