import type { Config } from "./config";
import type { Gate } from "./gate";
import { prepareSubmission, type Submission, type Submitted } from "./submission";

/** Beyond this length, parsing, judging and scanning would hold up other requests for milliseconds. */
const LARGE_BODY = 32 * 1024;

/** Prepares a small body here, and a large one on another thread. */
export function prepareOnce(gate: Gate, config: Config, submitted: Submitted): Submission | Promise<Submission> {
  return gate.prepareApart && submitted.body.length > LARGE_BODY
    ? gate.prepareApart(config, submitted)
    : prepareSubmission(config.policy, config.agents.get(submitted.agent)?.scope, submitted);
}
