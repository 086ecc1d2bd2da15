import type { Tone } from "@/components/ui/badge";
import { duration } from "@/components/ui/duration";
import { plural } from "@/components/ui/plural";
import type { JobPage, JobRunView, JobState, JobView } from "@/lib/model/types/job";

const STATES: Record<JobState, [Tone, string]> = {
  new: ["neutral", "New"],
  ok: ["ok", "OK"],
  running: ["accent", "Running"],
  stopped: ["danger", "Stopped"],
  dry_run: ["warn", "Dry run"],
  late: ["warn", "Late"],
  silent: ["danger", "Silent"],
  failed: ["danger", "Failed"],
};

export const OUTCOMES: Record<JobRunView["outcome"], [Tone, string]> = {
  running: ["accent", "Running"],
  stopped: ["danger", "Stopped"],
  waiting: ["accent", "Waiting"],
  succeeded: ["ok", "Succeeded"],
  failed: ["danger", "Failed"],
  invalid_output: ["danger", "Invalid output"],
  unproven: ["danger", "Unproven"],
  hung: ["danger", "Hung"],
  lost: ["neutral", "End not seen"],
};

export function stateOf({ state, waiting }: JobView): [Tone, string] {
  return state === "running" && waiting ? OUTCOMES.waiting : STATES[state];
}

/** Which jobs the page shows, where it does not show all. */
export function describePage({ items, offset, total }: JobPage): string {
  if (total === 0) return "No job or agent has such a name.";
  const [first, last] = [offset + 1, offset + items.length].map((n) => n.toLocaleString("en"));
  const range = items.length < total ? `${first} to ${last} of ` : "";
  return `${range}${plural(total, "job")}${total > 1 ? ", any in trouble first" : ""}.`;
}

/** A round duration, without the parts that are zero: "15 min". */
export function span(ms: number): string {
  return duration(ms).replace(/ 0 \w+$|\.0(?= s$)/, "");
}

/** In the job's own zone, which is the one that its schedule is written in. */
export function zoned(at: string, { schedule: { timezone } }: JobView): string {
  const parts = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" } as const;
  return `${new Date(at).toLocaleString("en-GB", { timeZone: timezone, ...parts })} ${timezone}`;
}

/** What the run said about its own failure. */
export function factsOf({ fault, exitCode, attempts, failure }: JobRunView): string[] {
  const outlook = { passing: "may pass by itself", lasting: "will not pass by itself" };
  return [
    fault && fault !== "exit_code" ? fault.replaceAll("_", " ") : "",
    exitCode ? `exit code ${exitCode}` : "",
    attempts && attempts > 1 ? plural(attempts, "attempt") : "",
    failure ? outlook[failure] : "",
  ].filter(Boolean);
}
