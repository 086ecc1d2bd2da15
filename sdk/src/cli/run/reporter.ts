import { randomBytes } from "node:crypto";
import { parsed } from "../../fields";
import { type Answer, type Call, GateProblem, GateUnavailable, readSettings, send } from "../../http";
import type { Cause, Finished, Progress } from "../../types";
import { MAX_JSON_BYTES, shortened } from "./capture";
import { memberText } from "./json-text";
import type { Failure } from "./judge";
import type { Options } from "./options";
import { messageOf, say } from "./say";
import type { Usage } from "./usage";

export interface Ending extends Partial<Failure> {
  output?: string;
  exitCode?: number;
  attempts?: number;
}

type StoredEnding = { status: string; output: unknown; error: string | null };

type Step = { id: string; kind: "model" | "node"; name: string; usage?: Usage };

/** The gate takes less than `JSON.parse` does. */
const UNFIT_JSON = ["duplicate_key", "too_deep", "invalid_json", "too_large"];

/** Tells the gate about one run. What does not arrive is sent again with the next call; nothing here throws. */
export class Reporter {
  readonly run: string;
  readonly #options: Options;
  readonly #steps: Step[] = [];
  #isStarted = false;
  /** Why the gate does not count this run for the job. */
  #jobRefusal: string | undefined;

  constructor(options: Options) {
    this.#options = options;
    const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
    this.run = `${options.job.replace(/[^\w.-]/g, "_").slice(0, 64)}-${time}-${randomBytes(4).toString("hex")}`;
  }

  get isJobRun(): boolean {
    return this.#isStarted && this.#jobRefusal === undefined;
  }

  async #ask<Fields>(
    method: Call["method"],
    path: string,
    body: string | undefined,
    has: keyof Fields,
  ): Promise<Answer<Fields>> {
    const settings = readSettings();
    const deadline = Date.now() + this.#options.gateTimeoutMs;
    const call = { method, path: `/runs/${this.run}${path}`, body, repeatable: true, deadline };
    const answer = await send<Fields>(settings, call);
    if (answer.fields[has] === undefined)
      throw new GateUnavailable(`The answer from ${settings.url} is not Holdpoint's.`);
    return answer;
  }

  async #progress(method: Call["method"], path: string, body: object): Promise<Cause | undefined> {
    return (await this.#ask<Progress>(method, path, JSON.stringify(body), "proceed")).fields.cause;
  }

  /** A job that the gate refuses is still a run, so that a pause stops it and its output is kept. */
  async #start(): Promise<Cause | undefined> {
    const stop = await this.#progress("PUT", "", { job: this.#options.job }).catch(async (error) => {
      if (!(error instanceof GateProblem)) throw error;
      const plain = await this.#progress("PUT", "", {});
      this.#jobRefusal = error.message;
      say(`This run does not count for the job. ${error.message}`);
      return plain;
    });
    this.#isStarted = true;
    return stop;
  }

  /** Sends what is waiting, and gives the gate's reason if it says to stop. */
  async #catchUp(): Promise<Cause | undefined> {
    let stop = this.#isStarted ? undefined : await this.#start();
    for (let step = this.#steps[0]; step; step = this.#steps[0]) {
      const { name } = step;
      const cause = await this.#progress("POST", "/steps", step).catch((error) => {
        if (!(error instanceof GateProblem) || error.code !== "invalid_input") throw error;
        return void say(`The tokens of ${name} are not counted. ${error.message}`);
      });
      stop ??= cause;
      this.#steps.shift();
    }
    return stop;
  }

  /** Why the command must not be started, if it must not. Without an answer it may be, unless the gate is required. */
  async objection(): Promise<Pick<Cause, "code" | "message"> | undefined> {
    const { requireGate } = this.#options;
    try {
      const stop = await this.#catchUp();
      return stop ?? (requireGate && this.#jobRefusal ? { code: "job_refused", message: this.#jobRefusal } : undefined);
    } catch (error) {
      if (requireGate) return { code: "no_gate", message: messageOf(error) };
      say(`The command runs unwatched. ${messageOf(error)}`);
      return undefined;
    }
  }

  addUsage(attempt: number, usages: Usage[]): void {
    for (const [index, usage] of usages.entries())
      this.#steps.push({ id: `attempt-${attempt}-usage-${index}`, kind: "model", name: usage.model, usage });
  }

  addRetry(attempt: number, fault: string): void {
    this.#steps.push({ id: `attempt-${attempt}`, kind: "node", name: `attempt ${attempt}, after ${fault}` });
  }

  /**
   * A command that uses the SDK may have finished the run itself. It need not print its result too, and what it prints
   * does not undo a failure that it has reported. After a retry, that failure may be an earlier attempt's.
   */
  async #ownEnding({ output, attempts }: Ending): Promise<Ending> {
    const { text, fields } = await this.#ask<StoredEnding>("GET", "?limit=1", undefined, "output");
    const hasFailed = fields.status === "failed" && (fields.output !== null || fields.error !== null);
    if (output?.trim() && !(hasFailed && attempts === 1)) return {};
    return { output: fields.output === null ? "" : memberText(text, ["output"]), error: fields.error ?? undefined };
  }

  async #finish({ output = "", ...facts }: Ending): Promise<Finished> {
    const post = async (outputJson: string): Promise<Finished> => {
      const body = `${JSON.stringify(facts).slice(0, -1)},"output":${outputJson}}`;
      return (await this.#ask<Finished>("POST", "/finish", body, "problems")).fields;
    };
    const asText = (): Promise<Finished> => post(JSON.stringify(shortened(output)));
    if (Buffer.byteLength(output) > MAX_JSON_BYTES || parsed(output) === undefined) return asText();
    return post(output).catch((error) => {
      if (error instanceof GateProblem && UNFIT_JSON.includes(error.code)) return asText();
      throw error;
    });
  }

  /** Undefined if the report did not arrive. */
  async finish(ending: Ending): Promise<Finished | undefined> {
    try {
      await this.#catchUp();
      return await this.#finish({ ...ending, ...(!ending.fault && (await this.#ownEnding(ending))) });
    } catch (error) {
      say(`The end of the run is not reported. ${messageOf(error)}`);
      return undefined;
    }
  }
}
