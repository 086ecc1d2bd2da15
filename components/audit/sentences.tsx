import type { ReactNode } from "react";
import { VisibleText } from "@/components/call/visible-text";
import { GrantLink } from "@/components/grants/citation";
import { SOURCES } from "@/components/guards/findings";
import { guardOf, waitOf } from "@/components/guards/words";
import { RunLink } from "@/components/runs/run-link";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import type { AuditData, AuditEntry } from "@/lib/model/types/audit";
import type { FindingSource } from "@/lib/model/types/guard";

/** What the actor did, in the words that follow their name. `{field}` is filled from the entry's data. */
type Wording = string | ((data: AuditData, actor: string) => string);

const byRule = ({ rule }: AuditData): string => (rule === "default" ? "by default" : "by the rule {rule}");

/** Why a request got its status, where it was not the rules alone. */
const GROUNDS: Record<string, string> = {
  invalid_payload: "its payload is not valid",
  queue_full: "too many of its agent’s requests wait",
  revoked: "its agent was revoked",
  duplicate: "an equal request is not settled",
  rejected_before: "a person rejected an equal one before",
  already_rejected: "a person has rejected an equal one",
  call_changed: "the outbound call has changed",
  retries_exhausted: "the retries ran out",
  error_in_answer: "the answer reports an error",
  invalid_result: "the answer is not the expected one",
  not_confirmed: "the effect could not be read back",
  partial: "only some recipients were accepted",
};

/** The entry's cause, with a slot where the name of the limit, threshold or injection rule goes. */
function causeOf({ code, guard }: AuditData): { code?: string; rule?: string } {
  return { code, rule: guard ? "{guard}" : undefined };
}

function ground(data: AuditData): string {
  const guard = guardOf(causeOf(data));
  if (guard) return ` by ${guard}`;
  if (data.code === "rule" || data.code === "default") return ` ${byRule(data)}`;
  if (data.code === "grant") return " by a {grant}";
  const reason = GROUNDS[data.code ?? ""];
  return reason ? ` because ${reason}` : "";
}

const VERDICTS: Record<string, string> = { pending_approval: "held", blocked: "blocked", rejected: "rejected" };

function submitted(data: AuditData): string {
  if (data.status !== "simulated")
    return `asked for {action}, which was ${VERDICTS[data.status ?? ""] ?? "allowed"}${ground(data)}`;
  const wouldBe = data.code === "grant" || (data.verdict === "allow" && data.code === "rule") ? "allowed" : "held";
  return `asked in a dry run for {action}, which would have been ${wouldBe}${ground(data)}`;
}

const STEP_KINDS: Record<string, string> = { node: "node", model: "model call", tool: "tool call" };

const ENDINGS: Record<string, string> = {
  succeeded: "which succeeded",
  failed: "which failed",
  invalid_output: "whose output was not valid",
  unproven: "which gave no proof of success",
  waiting: "which waits for requests that it requires",
  hung: "which did not finish in time",
};

const GRANT_ENDINGS: Record<string, string> = {
  agent_revoked: "its agent was revoked",
  maker_left: "its maker is no longer a reviewer",
  erased: "the approved request was erased",
  restored: "a backup was restored",
};

function confinement({ scope, when, dryRun }: AuditData): string {
  const actions = Array.isArray(scope) && scope.length > 0 ? "{scope}" : "every action";
  return `${actions}${when ? " when {when}" : ""}, ${dryRun ? "as a dry run" : "live"}`;
}

const WORDINGS: Record<string, Wording> = {
  "request.submitted": submitted,
  "request.waiting": (data) => `made {request} wait ${waitOf(causeOf(data))}`,
  "request.simulated": "did not run {request}, which became part of a dry run",
  "request.held": (data) =>
    `held {request} for a person${data.lapsedGrant ? " because its grant no longer holds" : ground(data)}`,
  "request.approved": "approved {request}",
  "request.partly_approved": "gave {request} one of the approvals that it needs",
  "request.edited": ({ lifted }) =>
    `edited {request}${Array.isArray(lifted) ? ", which took it out from under a rule that says who decides" : ""}`,
  "request.escalated": "let more people decide {request}, which had waited too long",
  "request.rejected": "rejected {request}",
  "request.blocked": (data) => `blocked {request}${ground(data)}`,
  "request.cancelled": (data) => `cancelled {request}${ground(data)}`,
  "request.expired": "let {request} expire",
  "request.executing": "started {request}",
  "request.verifying": "began to read back the effect of {request}",
  "request.retry_scheduled": "scheduled another attempt at {request}",
  "request.completed": "completed {request}",
  "request.failed": (data) => `recorded that {request} failed${ground(data)}`,
  "request.outcome_unknown": (data) => `cannot tell whether {request} ran${ground(data)}`,
  "request.unverified": (data) => `could not prove that {request} ran as intended${ground(data)}`,
  "request.resolved": ({ decision }) => `recorded that {request} ${decision === "ran" ? "ran" : "did not run"}`,
  "request.retried": "had {request} retried",
  "request.late_answer": "recorded a late answer to {request}",
  "request.erased": "erased the contents of {request}",
  "run.erased": "erased what {agent}’s run {run} reported",
  "job.erased": "erased what the job {job} logged",
  "retention.erased": ({ parts, requests }) =>
    `erased the ${parts} of ${requests ? plural(Number(requests), "request") : "some runs"}, whose time was over`,
  "run.started": ({ dryRun, job }) =>
    `started the ${dryRun ? "dry run" : "run"} {run}${job ? " of the job {job}" : ""}`,
  "run.step": (data) =>
    `reported the ${STEP_KINDS[String(data.kind)]} {name} in the run {run}${data.code ? `, and was told to stop${ground(data)}` : ""}`,
  "run.finished": ({ ending }) => `finished the run {run}, ${ENDINGS[String(ending)]}`,
  "run.stopped": ({ code }) =>
    `stopped {agent}’s run {run} for ${code === "loop" ? "a loop" : "a possible injection"} ({rule})`,
  "run.tainted": ({ source }) =>
    `found a possible injection ({rule}) in ${SOURCES[source as FindingSource]}, and tainted {agent}’s run {run}`,
  "run.resumed": "resumed {agent}’s run {run}",
  "run.closed": "closed {agent}’s stopped run {run}",
  "run.findings_dismissed": ({ dismissed }) =>
    `dismissed ${plural(Number(dismissed), "false alarm")} in {agent}’s run {run}`,
  "grant.created": ({ uses }) =>
    `made a {grant} for ${uses ? `at most ${plural(Number(uses), "request")}` : "requests"} like {request}, until {expiresAt}`,
  "grant.revoked": "revoked a {grant} for {request}",
  "grant.ended": ({ ending }) => `ended a {grant} for {request} because ${GRANT_ENDINGS[String(ending)]}`,
  "job.succeeded": "found that the job {job} proved itself in the run {run}",
  "job.failed": ({ reason }) => `marked the job {job} as failed for the run {run}, ${ENDINGS[String(reason)]}`,
  "job.silent": "noticed that the job {job} has not started",
  "job.recovered": "noticed that the job {job} works again",
  "job.logged": "sent a log line for the job {job}",
  "job.ping_renewed": "gave the job {job} a new ping URL",
  "channel.tested": ({ fault }) => `sent a test to the channel {channel}${fault ? ", which failed ({fault})" : ""}`,
  "channel.broken": "found the channel {channel} broken ({fault})",
  "channel.mended": "found that the channel {channel} works again",
  "gate.was_down": ({ jobs }) =>
    `was down from {from} to {to}${Array.isArray(jobs) && jobs.length > 0 ? ", and could not watch {jobs}" : ""}`,
  "gate.set_aside": "could not {work}, and set it aside",
  "agent.changed": (data) => `set the agent {agent} to ${confinement(data)}`,
  "agent.key_rotated": "gave the agent {agent} a new key",
  "agent.paused": "paused the agent {agent}",
  "agent.resumed": "resumed the agent {agent}",
  "agent.added": "added the agent {agent}",
  "agent.revoked": "revoked the agent {agent}",
  "user.added": ({ email, via }, actor) =>
    actor === `user:${email}` ? "became the first admin" : `added {email} as {role}${via ? ", by their groups" : ""}`,
  "user.role_changed": ({ via }) => `changed the role of {email} from {was} to {role}${via ? ", by their groups" : ""}`,
  "user.left_groups": "ended the access of {email}, whose groups no longer give a role",
  "user.last_admin_kept": "kept {email} as the last admin, although their groups no longer say so",
  "user.password_set": "set a password",
  "user.password_reset": "reset the password of {email}",
  "user.revoked": "revoked the account of {email}",
  "user.signed_in": ({ via }) => `signed in${via ? " by single sign-on" : ""}`,
  "user.signed_out": "signed out",
  "user.sign_in_failed": ({ email, via }) =>
    via ? `refused a single sign-on${email ? " as {email}" : ""} ({code})` : "refused a sign-in as {email}",
  "checkpoint.refused": "did not sign the log ({code})",
  "checkpoint.key_changed": "changed the key for checkpoints from {was} to {key}",
  "checkpoint.log_accepted": "accepted the log as it stood, and gave up the earlier checkpoints",
  "token.added": "created an API token for {email}",
  "token.revoked": "revoked an API token of {email}",
  "policy.applied": ({ restores }) =>
    restores === undefined
      ? "applied version {version} of the policy"
      : "rolled the policy back to version {restores}, which is now version {version}",
  "credentials.revealed": ({ run }) => `revealed the credentials in ${run ? "{agent}’s run {run}" : "{request}"}`,
  "audit.exported": ({ filters }) =>
    `exported ${Array.isArray(filters) && filters.length > 0 ? "a part of " : ""}the audit log with its credentials`,
  "gate.paused": "paused Holdpoint",
  "gate.resumed": "resumed Holdpoint",
  "database.move_started": "began the move to another database",
  "backup.created": "made a backup",
  "backup.restored": "was restored from the backup of {backupAt}, and paused",
};

function name(text: string): ReactNode {
  return (
    <span className="font-medium">
      <VisibleText text={text} code />
    </span>
  );
}

function actorOf({ actor }: AuditEntry): string {
  if (actor === "system") return "Holdpoint";
  return actor === "cli" ? "The command line" : actor.slice(actor.indexOf(":") + 1);
}

function fill(slot: string, { actor, data }: AuditEntry, action: ReactNode): ReactNode {
  if (slot === "action") return action;
  if (slot === "expiresAt") return <Time exact at={String(data.expiresAt)} />;
  if (slot === "grant") return <GrantLink id={String(data.grant)} />;
  if (slot === "run") return <RunLink agent={String(data.agent)} run={String(data.run)} />;
  if (slot !== "request") return name([data[slot]].flat().join(", "));
  return actor.startsWith("agent:") ? (
    action
  ) : (
    <>
      {data.agent}’s {action}
    </>
  );
}

/** The entry in plain words. A type that has none is given by its name. */
export function sentenceOf(entry: AuditEntry, action: ReactNode): ReactNode {
  const wording = WORDINGS[entry.type] ?? `recorded ${entry.type}`;
  const template = typeof wording === "string" ? wording : wording(entry.data, entry.actor);
  // Splitting on a group leaves the slots at the odd places.
  const parts = template
    .split(/\{(\w+)\}/)
    .map((part, place) => (place % 2 ? <span key={part}>{fill(part, entry, action)}</span> : part));
  return (
    <>
      {name(actorOf(entry))} {parts}.
    </>
  );
}
