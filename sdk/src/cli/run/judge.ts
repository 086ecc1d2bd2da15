import { stripVTControlCharacters } from "node:util";
import { fieldsOf, isObject, parsed } from "../../fields";
import { type Fault, faultOfExitCode, faultOfLog, faultOfMessage } from "./faults";
import { faultOfNotice } from "./notices";

/** What one attempt left behind. */
export interface Evidence {
  exitCode: number;
  signal?: string;
  /** An agent's result, or else standard output. */
  output: string;
  stderr: string;
  /** What an agent's envelope calls an error. */
  agentError?: string;
}

export interface Failure extends Fault {
  error: string;
}

/** An error with its stack is shorter than this. */
const MAX_ERROR_LENGTH = 8000;
const QUOTED_LENGTH = 4000;

const LOG_PREFIX = /^(\[?\d[\d:./TZ+, -]{6,32}\]?\s+)?\W{0,3}/;
/** How programs begin an error, and how reports do not. */
const PLAIN_ERROR =
  /^([\w.]*(Error|Exception)( \[\w+\])?: (?!\d{1,2}\b)|API Error(?! [a-z])|Traceback \(most|curl: \(\d)/;
/** These begin an error only if a known fault follows. */
const LIKELY_ERROR = new RegExp(
  [
    /([\w./-]+: ){0,2}(error|fatal)( code)?(:|\]| [45]\d\d\b| -)/,
    /(failed|unable|could not) (to )?(authenticate|connect|fetch|resolve)/,
    /request (failed|timed out|rejected)/,
    /(HTTP(\/[\d.]+| error)? )?[45]\d\d:? (too many|unauthorized|forbidden|service un|bad gateway|gateway|internal)/,
    /(too many requests|(\w+ )?token (has )?(expired|revoked)|invalid api key)($|[.:,!]| [·(-])/,
    /not logged in ·|credit balance is too low/,
  ]
    .map(({ source }) => `^${source}`)
    .join("|"),
  "i",
);
/** A value that says there was none: the 0 of "Failed to connect: 0 hosts", or the word in "Error: none". */
const NONE = /^(0(\s|$)|(none|no|no errors?|false|n\/a|-|ok|success)\.?$)/i;
const PROGRESS = /(\.\.\.|…)$|^(starting|fetching|loading|connecting)\b[^:]*$/i;
const CONTINUATION = /^(\s|[{}]|Node\.js v|During handling|The above exception|$)/;

const ERROR_KEYS =
  /^(errors?|error_\w+|type|message|detail|code|status(_?code)?|ok|success|(request|session)_?id|retry_?after|documentation_url)$/i;

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}

/** Some programs always have an `error`, and fill it with "none" or `{"code": 0}` when all went well. */
function namesError(error: unknown): boolean {
  if (isObject(error))
    return Object.values(error).some(
      (member) => !isEmpty(member) && (typeof member !== "string" || namesError(member)),
    );
  return typeof error === "string" && error !== "" && !NONE.test(error);
}

/** An API's error body, with no result beside it. */
function isErrorBody(value: unknown): boolean {
  const { error, errors, ...rest } = fieldsOf(value);
  const status = Number(rest.status ?? rest.statusCode ?? rest.code);
  const isRefusal = typeof rest.message === "string" && status >= 400 && status < 600;
  const hasResult = Object.entries(rest).some(([key, member]) => !ERROR_KEYS.test(key) && !isEmpty(member));
  return (namesError(error) || isRefusal) && !hasResult && rest.ok !== true && rest.success !== true;
}

/** Its members that are not empty, down to `depth` levels. */
function leavesOf(value: unknown, depth = 4): unknown[] {
  if (typeof value === "object" && depth > 0)
    return Object.values(value ?? {}).flatMap((member) => leavesOf(member, depth - 1));
  return value === "" ? [] : [value];
}

/** A model that must answer in JSON puts its apology into the one field that it fills. */
function noticeIn(output: string): Fault | undefined {
  const value = parsed(output);
  const [text, ...others] = value === undefined ? [output] : leavesOf(value);
  if (typeof text !== "string" || others.length > 0) return undefined;
  const lines = stripVTControlCharacters(text).trim().split(/\r?\n/);
  const words = lines.map((line) => line.replace(LOG_PREFIX, ""));
  const start = words.findIndex((line) => line !== "" && !PROGRESS.test(line));
  return start < 0 ? undefined : faultOfNotice(words.slice(start).join("\n"));
}

/** Output is `nothing` or an `error` only if not one of its lines could be a result. */
function kindOf(output: string): "nothing" | "error" | "result" {
  if (output.length > MAX_ERROR_LENGTH) return "result";
  const value = parsed(output);
  if (typeof value === "object") return isEmpty(value) ? "nothing" : isErrorBody(value) ? "error" : "result";
  let kind: "nothing" | "error" = "nothing";
  for (const line of output.trim().split(/\r?\n/)) {
    const words = line.replace(LOG_PREFIX, "");
    if (line === "" || (kind === "error" && CONTINUATION.test(line))) continue;
    if (NONE.test(words.split(": ")[1] ?? "")) return "result";
    if (PLAIN_ERROR.test(words) || (LIKELY_ERROR.test(words) && faultOfMessage(words))) kind = "error";
    else if (PROGRESS.test(words)) kind = "nothing";
    else return "result";
  }
  return kind;
}

/**
 * Why an output is no result: it is only an error message, a quota notice or an apology. The wrapper asks this to
 * decide on a retry, and the server asks it of every job's output, however that is reported.
 */
export function faultOfOutput(output: string): Fault | undefined {
  if (output.length > MAX_ERROR_LENGTH) return undefined;
  if (kindOf(output) !== "error") return noticeIn(output);
  return (isObject(parsed(output)) ? faultOfMessage(output) : faultOfLog(output)) ?? { fault: "printed_error" };
}

function failure(fault: Fault, headline: string, quoted: string): Failure {
  const text = quoted.trim();
  return {
    ...fault,
    error: `${headline}\n${text.length > QUOTED_LENGTH ? "…" : ""}${text.slice(-QUOTED_LENGTH)}`.trim(),
  };
}

/** Undefined if the attempt did not fail. Whether its output proves anything is for the gate to say. */
export function judge({ exitCode, signal, output, stderr, agentError }: Evidence): Failure | undefined {
  if (signal) return failure({ fault: "signal" }, `The command was ended by ${signal}.`, stderr);
  if (agentError !== undefined) {
    const fault = faultOfMessage(agentError) ?? faultOfExitCode(exitCode) ?? { fault: "agent_error" };
    return failure(fault, "The agent reported an error.", agentError);
  }
  const printedFault = faultOfOutput(output);
  if (exitCode !== 0) {
    // A command that failed may have logged its cause as its last line, after anything else.
    const lastLine = output.trimEnd().slice(output.trimEnd().lastIndexOf("\n") + 1);
    const cause = printedFault ?? faultOfOutput(lastLine);
    const printed = printedFault ? output : cause ? lastLine : "";
    const known = cause?.failure ? cause : faultOfLog(stderr);
    const fault = faultOfExitCode(exitCode) ?? known ?? { fault: "exit_code" };
    return failure(fault, `The command exited with ${exitCode}.`, `${stderr.trimEnd()}\n${printed}`);
  }
  const headline = "The command exited with 0, but printed an error, a notice or an apology, and no result.";
  if (printedFault) return failure(printedFault, headline, output);
  const fault = kindOf(output) === "nothing" ? faultOfLog(stderr) : undefined;
  return fault && failure(fault, headline, stderr);
}
