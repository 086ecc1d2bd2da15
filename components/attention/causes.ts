import type { AttentionGroup } from "@/lib/model/types/request";

/** Advice applies where the call is known to have failed. */
type Cause = [fault: RegExp, title: string, advice?: string];

const CAUSES: Cause[] = [
  [
    /^(http_401|smtp_53[045])$/,
    "the credentials were refused",
    "Renew the connector’s secret, restart Holdpoint with it, then retry.",
  ],
  [/^http_403$/, "access was denied", "Give the connector’s account the permission that it lacks, then retry."],
  [
    /^http_40[45]$/,
    "the target has no such route or record",
    "Check the connector’s base URL, the action’s call and the ids in the payload.",
  ],
  [
    /^(http_429|rate_limited)$/,
    "the rate limit did not lift",
    "Wait for the target’s limit to reset, or raise it, then retry.",
  ],
  [
    /^(http_408|timeout)$/,
    "no answer came in time",
    "Check that the target is healthy, or raise the connector’s timeout, then retry.",
  ],
  [
    /^http_4/,
    "the target refused the call",
    "Read the answer. If the payload is at fault, a retry fails again: mark it as not run.",
  ],
  [
    /^refused$/,
    "the target refused the call",
    "Read the answer and remove the cause, then retry. If the payload is at fault, mark it as not run.",
  ],
  [/^deferred$/, "the target kept asking to try again later", "Retry once the target takes calls again."],
  [/^error_in_answer$/, "the answer reports an error"],
  [/^condition_failed$/, "the policy could not tell what the answer means"],
  [
    /^not_http$/,
    "the answer cannot be read as HTTP",
    "Check the scheme and port of the connector’s address, then retry.",
  ],
  [/^not_mcp$/, "the target is not an MCP server", "Correct the connector’s URL or command, then retry."],
  [/^http_5/, "the target had an error", "Retry once the target is healthy again."],
  [/^smtp_4/, "the mail server kept deferring", "Retry once the mail server takes mail again."],
  [
    /^smtp_5/,
    "the mail server refused the message",
    "Read the answer. Retry if the fault was the server’s; for a wrong address, mark it as not run.",
  ],
  [/^not_smtp$/, "the target is not a mail server", "Correct the connector’s URL, then retry."],
  [
    /^redirect$/,
    "the target answered with a redirect",
    "Redirects are never followed. Point the connector at the final address, then retry.",
  ],
  [
    /^no_connection$/,
    "the target could not be reached",
    "Check that it is up and that the connector’s address is right, then retry.",
  ],
  [/^connection_lost$/, "the connection broke during the call"],
  [
    /^bad_certificate$/,
    "the certificate is not valid",
    "Renew the target’s certificate, or trust its issuer with NODE_EXTRA_CA_CERTS, then retry.",
  ],
  [
    /^tls_failed$/,
    "no secure connection could be agreed",
    "Check the scheme and port of the connector’s address, then retry.",
  ],
  [/^missing_secret$/, "a secret is not set", "Set the variable that is named above, restart Holdpoint, then retry."],
  [/^invalid_connector$/, "the connector is set up wrongly", "Correct it in the policy or in its secret, then retry."],
  [/^invalid_call$/, "the call could not be sent as it is", "A retry fails the same way. Mark it as not run."],
  [/^(shutdown|interrupted)$/, "Holdpoint stopped during the call"],
  [/^internal$/, "Holdpoint had a fault", "Look in the server’s log, then retry."],
  [/^expired$/, "time ran out between attempts"],
  [
    /^restored$/,
    "unfinished when the backup was made",
    "Someone may have retried these since. Look at the target before you retry.",
  ],
  [/^no_answer$/, "an attempt had no clear answer"],
  [/^no_report$/, "no result was reported"],
  [
    /^agent_error$/,
    "an approved call ended in an error",
    "Only the agent can run it again. Read its error, then record whether the call took effect.",
  ],
  [/^invalid_result$/, "the answer is not what the policy expects"],
  [/^not_confirmed$/, "the effect could not be read back"],
  [/^recipients_refused$/, "only some recipients were accepted"],
];

const ADVICE: Record<AttentionGroup["status"], string> = {
  failed: "Remove the cause, then retry; or mark each as not run.",
  outcome_unknown: "These may have run. Look at the target, then record for each whether it did.",
  unverified: "These ran and must not be repeated. Check the effect at the target, then record what you found.",
};

/** For the causes of doubt that have a next step of their own. */
const ADVICE_IN_DOUBT: Record<string, string> = {
  error_in_answer:
    "The target took the call but answered with an error, so it may have done a part or nothing. Read the error and look at the target. If nothing was done, remove the cause and retry.",
  condition_failed:
    "Read the answer, then record for each whether it ran. An admin should correct the condition in the policy, or the next call will end up here too.",
};

/** A group's cause in plain words, and what to do about it. */
export function explain({ fault, status }: AttentionGroup): { title: string; advice: string } {
  const [, title = fault.replaceAll("_", " "), advice] = CAUSES.find(([pattern]) => pattern.test(fault)) ?? [];
  return { title, advice: (status === "failed" ? advice : ADVICE_IN_DOUBT[fault]) ?? ADVICE[status] };
}
