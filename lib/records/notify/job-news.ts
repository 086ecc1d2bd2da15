import type { Queries } from "@/db/queries/queries";
import type { AuditRow } from "@/db/rows";
import { removeCredentials } from "@/lib/guards/credentials/mask";
import { fit } from "@/lib/messages/text";
import { runKey } from "@/lib/model/runs";
import { REDACTED } from "@/lib/model/secrets";
import { MINUTE } from "@/lib/model/time";
import type { Policy } from "@/lib/policy/policy";
import type { Gate } from "@/lib/records/gate";
import type { Alerts } from "./alerts";
import { withoutSecrets } from "./draft";
import type { News } from "./outbox";

type JobEvent = "job.succeeded" | "job.failed" | "job.silent" | "job.recovered";

/** The entries that are read one by one. */
export const ENTRY_TYPES = [
  "run.stopped",
  "gate.was_down",
  "job.succeeded",
  "job.failed",
  "job.silent",
  "job.recovered",
];

const MAX_OUTPUT_LENGTH = 20_000;
const MAX_JOB_NAMES = 50;
/** A shorter absence in which no job was due is a restart, and no news. */
const MIN_DOWNTIME_MS = 5 * MINUTE;

/** The output in the entry of a run's end: a text as it is, anything else as JSON. A message cannot be taken back, so it has no credentials. */
export async function outputIn(q: Queries, entry: number, max: number): Promise<string | undefined> {
  const json = await q.content(0, entry, "output");
  if (!json) return undefined;
  const text = json.startsWith('"') ? JSON.parse(json).trim() : json;
  return fit(removeCredentials(fit(text, MAX_OUTPUT_LENGTH), REDACTED), max);
}

/** What a run gave as its latest output. */
export async function outputOf(q: Queries, agent: string, run: string, max: number): Promise<string | undefined> {
  const entry = (await q.runsByKey([runKey(agent, run)]))[0]?.finishEntry;
  return entry == null ? undefined : outputIn(q, entry, max);
}

/** Trouble is told once. Only someone who was told that it may pass by itself hears again, when it will not. */
async function isNews(
  alerts: Alerts,
  event: JobEvent,
  data: { job: string; first?: boolean; failure?: string },
): Promise<boolean> {
  const subject = `job ${data.job}`;
  await alerts.load([subject]);
  const mayPass = data.failure === "passing";
  const hasWorsened = !mayPass && alerts.stands(subject, "passing");
  if (event !== "job.recovered" && !data.first && !hasWorsened) return false;
  alerts.rearm(subject);
  if (mayPass) alerts.raise(subject, "passing");
  return true;
}

async function jobNews(
  gate: Gate,
  policy: Policy,
  { seq, type, data: text }: AuditRow,
  alerts: Alerts,
): Promise<News[]> {
  const q = gate.store.read;
  const event = type as JobEvent;
  const data = JSON.parse(text);
  const { agent, run } = data;
  const job = policy.jobs.get(data.job);
  const isSuccess = event === "job.succeeded";
  if (!job || !(isSuccess ? job.notify === "always" : await isNews(alerts, event, data))) return [];
  // A recovery's entry follows that of its success, in the same transaction.
  const recovers =
    isSuccess && (await q.firstEntriesOf({ first: seq + 1, last: seq + 1 }, ["job.recovered"], 1)).length > 0;
  const draft = {
    event,
    count: 1,
    job: job.name,
    agent,
    run: run === undefined ? null : withoutSecrets(gate, run),
    detail: JSON.parse((await q.content(0, seq, "detail")) ?? '""'),
    output: job.includeOutput && run !== undefined ? await outputOf(q, agent, run, MAX_OUTPUT_LENGTH) : undefined,
  };
  return [{ draft, topic: `${isSuccess ? event : "job"} ${job.name}`, unless: recovers ? "job.recovered" : undefined }];
}

/** What one entry of `ENTRY_TYPES` has to tell. */
export async function entryNews(gate: Gate, policy: Policy, entry: AuditRow, alerts: Alerts): Promise<News[]> {
  if (entry.type.startsWith("job.")) return jobNews(gate, policy, entry, alerts);
  const { agent, run, code, from, to, jobs } = JSON.parse(entry.data);
  if (entry.type === "run.stopped")
    return [{ draft: { event: "run.stopped", count: 1, items: [{ agent, run: withoutSecrets(gate, run), code }] } }];
  if (jobs.length === 0 && Date.parse(to) - Date.parse(from) < MIN_DOWNTIME_MS) return [];
  return [{ draft: { event: "gate.was_down", count: 1, from, to, jobs: jobs.slice(0, MAX_JOB_NAMES) } }];
}
