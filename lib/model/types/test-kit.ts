import type { Call } from "./call";
import type { RequestView } from "./request";

export interface TestGateOptions {
  /** The policy's text. With neither this nor `policyFile`, everything is held. */
  policy?: string;
  policyFile?: string | URL;
  /** The name of the agent whose key the gate hands out; `agent` by default. */
  agent?: string;
  /** What a connector's stand-in answers. Without one, or for `undefined`, it is a success with an empty object. */
  respond?(call: Call): StandInAnswer | undefined | Promise<StandInAnswer | undefined>;
}

/** `status` is an HTTP status, classified as a real one would be. `noAnswer` is a call that may have run. */
export type StandInAnswer = { status?: number; body?: unknown } | { noAnswer: true };

/** A request as the API answers it. */
export interface TestRequest extends Omit<RequestView, "payload" | "edited" | "context" | "call" | "result"> {
  payload: Record<string, unknown>;
  edited: { by: string; at: string; original: Record<string, unknown> } | null;
  context: Record<string, unknown> | null;
  call: Call | null;
  result: unknown;
}

export interface TestSubmission {
  action: string;
  payload: object;
  reason?: string;
  context?: object;
  run?: string;
  dryRun?: boolean;
}

/** The methods that return a request wait until Holdpoint has nothing more to do for it right now. */
export interface TestGate {
  /** For the agent under test: its HOLDPOINT_URL and HOLDPOINT_KEY. */
  url: string;
  key: string;
  /** What would have reached a live endpoint, in order. */
  calls: Call[];
  submit(submission: TestSubmission): Promise<TestRequest>;
  /** Every request so far, oldest first. */
  requests(): Promise<TestRequest[]>;
  /** The oldest request that waits for a person, as soon as there is one. Fails after `timeoutMs`, by default 3,000. */
  held(timeoutMs?: number): Promise<TestRequest>;
  approve(request: Pick<TestRequest, "id" | "digest">, note?: string): Promise<TestRequest>;
  /** Approves it with this payload in place of the agent's. */
  edit(request: Pick<TestRequest, "id" | "digest">, payload: object, note?: string): Promise<TestRequest>;
  reject(request: Pick<TestRequest, "id">, note?: string): Promise<TestRequest>;
  /** Moves the gate's clock on, for expiry, retries and the windows of limits. */
  advance(ms: number): Promise<void>;
  /** Stops the gate and deletes its data. */
  stop(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

export type StartTestGate = (options?: TestGateOptions) => Promise<TestGate>;
