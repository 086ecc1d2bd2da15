import { runOf } from "@/lib/model/input";
import type { Actor } from "@/lib/model/types/identity";
import { closeRun } from "@/lib/operations/runs/close";
import { dismissalBody, dismissFindings } from "@/lib/operations/runs/dismiss";
import { finishBody, finishRun } from "@/lib/operations/runs/finish";
import { getRun, runQuery } from "@/lib/operations/runs/get";
import { listRuns, runsQuery } from "@/lib/operations/runs/list";
import { resumeBody, resumeRun } from "@/lib/operations/runs/resume";
import { scan, scanBody } from "@/lib/operations/runs/scan";
import { startBody, startRun } from "@/lib/operations/runs/start";
import { reportStep, stepBody } from "@/lib/operations/runs/step";
import { readFields } from "@/lib/records/bodies";
import type { Gate } from "@/lib/records/gate";
import { fieldsOf, NO_QUERY, type Route } from "./route";

/** For an operation on one run: its input is the body's fields and the path's name. */
function onRun(
  operation: (gate: Gate, actor: Actor, input: { run: string }) => Promise<object>,
): Pick<Route, "query" | "handle"> {
  return {
    query: NO_QUERY,
    handle: async (asked) => ({ view: await operation(asked.gate, asked.actor, await fieldsOf(asked, "run")) }),
  };
}

export const RUN_ROUTES: Route[] = [
  {
    method: "GET",
    path: "/runs",
    name: "listRuns",
    summary: "List runs, newest first; an agent sees its own",
    query: runsQuery,
    answers: "runs",
    handle: async ({ gate, actor, query }) => ({ view: await listRuns(gate, actor, query) }),
  },
  {
    method: "GET",
    path: "/runs/:run",
    name: "getRun",
    summary: "Read a run with its transcript",
    query: runQuery,
    answers: "run",
    handle: async ({ gate, actor, query, id }) => ({ view: await getRun(gate, actor, { ...query, run: id }) }),
  },
  {
    method: "PUT",
    path: "/runs/:run",
    name: "startRun",
    summary: "Start a run and have its input checked (agents)",
    body: startBody,
    answers: "progress",
    ...onRun(startRun),
  },
  {
    method: "POST",
    path: "/runs/:run/steps",
    name: "reportStep",
    summary: "Report a step, and learn whether to go on (agents)",
    body: stepBody,
    answers: "progress",
    ...onRun(reportStep),
  },
  {
    method: "POST",
    path: "/runs/:run/finish",
    name: "finishRun",
    summary: "End a run and have its output checked (agents)",
    body: finishBody,
    answers: "finished",
    ...onRun(finishRun),
  },
  {
    method: "POST",
    path: "/runs/:run/resume",
    name: "resumeRun",
    summary: "Let a stopped run go on (reviewers and admins)",
    body: resumeBody,
    answers: "summary",
    ...onRun(resumeRun),
  },
  {
    method: "POST",
    path: "/runs/:run/close",
    name: "closeRun",
    summary: "Leave a run stopped, and cancel its waiting requests (reviewers and admins)",
    body: runOf.omit({ run: true }),
    answers: "summary",
    ...onRun(closeRun),
  },
  {
    method: "POST",
    path: "/runs/:run/dismiss",
    name: "dismissFindings",
    summary: "Call a run's findings false alarms (reviewers and admins)",
    body: dismissalBody,
    answers: "summary",
    ...onRun(dismissFindings),
  },
  {
    method: "POST",
    path: "/scan",
    name: "scan",
    summary: "Look for prompt injection in a text",
    query: NO_QUERY,
    body: scanBody,
    answers: "findings",
    handle: async ({ gate, actor, body }) => ({ view: await scan(gate, actor, await readFields(gate, body)) }),
  },
];
