import type { Policy, Scope } from "@/lib/policy/policy";
import type { Config } from "./config";
import type { Gate } from "./gate";

/** Beyond this length, parsing, judging and scanning would hold up other requests for milliseconds. */
export const LARGE_TEXT = 32 * 1024;

/** What a chore may use. Another thread makes its own, because these hold functions. */
export interface Means {
  policy: Policy;
  /** That of the input's `agent`. */
  scope: Scope | undefined;
  redact(jsonText: string): string;
}

/** Work whose time grows with a text from outside. It takes and returns plain data, and lib/server/thread.ts lists it. */
export interface Chore<Input, Result> {
  name: string;
  run(means: Means, input: Input): Result;
}

export type Apart = <Input extends object, Result>(
  gate: Gate,
  config: Config,
  chore: Chore<Input, Result>,
  input: Input & { agent?: string },
) => Promise<Result>;

/** Does a chore here if the text is short, and otherwise on the gate's other thread, if it has one. */
export function doChore<Input extends object, Result>(
  gate: Gate,
  config: Config,
  chore: Chore<Input, Result>,
  input: Input & { agent?: string },
  length: number,
): Result | Promise<Result> {
  if (gate.choreApart && length > LARGE_TEXT) return gate.choreApart(gate, config, chore, input);
  const scope = input.agent === undefined ? undefined : config.agents.get(input.agent)?.scope;
  return chore.run({ policy: config.policy, scope, redact: gate.transports.redact }, input);
}
