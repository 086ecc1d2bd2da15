import { zonedTime } from "@/lib/model/time";
import type { LimitItem, Notice, RequestItem } from "@/lib/model/types/channel";
import { digestLines, digestTitle } from "./digest";
import { amount, counted, inert, visible } from "./text";

/** A notice in plain words, for every kind of channel. */
export interface Message {
  notice: Notice;
  title: string;
  text: string;
  /** Of a job with `includeOutput`; otherwise empty. */
  output: string;
  /** A page behind the sign-in. Opening it changes nothing. */
  url: string;
  /** A person has to act. */
  urgent: boolean;
}

interface Words {
  title: string;
  lines: (string | false)[];
  path: string;
  urgent?: boolean;
}

type Of<Event> = Notice & { event: Event };

const JOB_TITLES = {
  "job.succeeded": "succeeded",
  "job.failed": "failed",
  "job.silent": "has not started",
  "job.recovered": "works again",
};

const ENDINGS: Record<string, string> = {
  failed: "It failed",
  outcome_unknown: "It may have run",
  unverified: "It ran, but not provably as intended",
};

const STOPS: Record<string, string> = { loop: "it goes round in a loop", injection: "of a suspected prompt injection" };

const asked = ({ agent, action }: RequestItem): string => `${agent} asks for ${inert(action)}`;
const runPath = (agent: string, run: string): string => `/runs?${new URLSearchParams({ agent, run })}`;

/** A line for each item, and one for those that are only counted. */
function listed<Item>({ count, items }: { count: number; items: Item[] }, line: (item: Item) => string): string[] {
  return [...items.map(line), ...(count > items.length ? [`And ${amount(count - items.length)} more.`] : [])];
}

function waiting(notice: Of<"request.held" | "request.expiring">, timezone: string): Words {
  const { event, count, items } = notice;
  const only = count === 1 ? items[0] : undefined;
  const expiry = ({ expiresAt }: RequestItem): string =>
    expiresAt ? ` It expires at ${zonedTime(Date.parse(expiresAt), timezone)}.` : "";
  const [one, many] = event === "request.held" ? ["Approval needed", "need approval"] : ["Expires soon", "expire soon"];
  return {
    title: only ? `${one}: ${asked(only)}` : `${counted(count, "request")} ${many}`,
    lines: [
      ...(only
        ? [`Nothing runs until a person approves it.${expiry(only)}`]
        : listed(notice, (item) => `${asked(item)}.${expiry(item)}`)),
      notice.waiting > count && `${counted(notice.waiting, "request")} wait in all.`,
    ],
    path: only ? `/requests/${only.id}` : "/",
    urgent: true,
  };
}

function escalated(notice: Of<"request.escalated">): Words {
  const only = notice.count === 1 ? notice.items[0] : undefined;
  return {
    title: only ? `Still waiting: ${asked(only)}` : `${counted(notice.count, "request")} have waited too long`,
    lines: listed(notice, (item) => `${asked(item)}. It has escalated to ${item.to.join(", ")}.`),
    path: only ? `/requests/${only.id}` : "/",
    urgent: true,
  };
}

function expired(notice: Of<"request.expired">): Words {
  const only = notice.count === 1 ? notice.items[0] : undefined;
  return {
    title: `${counted(notice.count, "request")} expired and did not run`,
    lines: listed(notice, ({ agent, action }) => `${agent} had asked for ${inert(action)}.`),
    path: only ? `/requests/${only.id}` : "/audit?outcome=expired",
  };
}

function attention({ count, items, connector, fault, status }: Of<"request.needs_attention">): Words {
  const { id, agent, action } = items[0] as RequestItem;
  const where = connector === null ? `the agent ${agent}` : `the connector ${connector}`;
  return {
    title: `Needs attention: ${where}, ${fault}`,
    lines: [
      `${agent} asked for ${inert(action)}. ${ENDINGS[status] ?? ENDINGS.failed}.`,
      fault === "error_in_answer" && "The target took the call, but its answer reports an error.",
      count > 1 && `${counted(count - 1, "more request")} had the same fault.`,
      `This is not said again until ${where} has had a success.`,
    ],
    path: count === 1 ? `/requests/${id}` : "/attention",
    urgent: true,
  };
}

function limit(notice: Of<"limit.near" | "limit.reached">): Words {
  const isReached = notice.event === "limit.reached";
  const line = ({ agent, run, allows, used }: LimitItem): string =>
    `It allows ${allows}; ${used} used${agent ? ` by ${agent}` : ""}${run ? ` in the run ${inert(run)}` : ""}.`;
  return {
    title: `The limit ${notice.limit} is ${isReached ? "reached" : "nearly reached"}`,
    lines: listed(notice, line),
    path: "/usage",
    urgent: isReached,
  };
}

function stopped(notice: Of<"run.stopped">): Words {
  const only = notice.count === 1 ? notice.items[0] : undefined;
  return {
    title: only ? `A run of ${only.agent} was stopped` : `${counted(notice.count, "run")} were stopped`,
    lines: [
      ...listed(notice, ({ agent, run, code }) => `${agent}'s run ${inert(run)}, because ${STOPS[code] ?? code}.`),
      "A stopped run waits until a person resumes it.",
    ],
    path: only ? runPath(only.agent, only.run) : "/attention",
    urgent: true,
  };
}

function job({ event, count, job: name, agent, run, detail }: Of<keyof typeof JOB_TITLES>): Words {
  const earlier = event === "job.succeeded" ? "earlier run succeeded" : "earlier change";
  return {
    title: `The job ${name} ${JOB_TITLES[event]}`,
    lines: [
      detail,
      count > 1 && `Since the last message: ${counted(count - 1, earlier, earlier.replace(/run|change/, "$&s"))}.`,
    ],
    path: run === null ? `/jobs?q=${name}#job-${name}` : runPath(agent, run),
    urgent: event === "job.failed" || event === "job.silent",
  };
}

function downtime({ count, from, to, jobs }: Of<"gate.was_down">, timezone: string): Words {
  const [start, end] = [from, to].map((time) => zonedTime(Date.parse(time), timezone));
  return {
    title: count === 1 ? "Holdpoint was down" : `Holdpoint was down ${amount(count)} times`,
    lines: [
      `${count === 1 ? "From" : "Last from"} ${start} to ${end}.`,
      jobs.length > 0 ? `It cannot tell whether these jobs ran: ${jobs.join(", ")}.` : "No job was due.",
    ],
    path: "/jobs",
  };
}

function wordsFor(notice: Notice, timezone: string): Words {
  switch (notice.event) {
    case "request.held":
    case "request.expiring":
      return waiting(notice, timezone);
    case "request.escalated":
      return escalated(notice);
    case "request.expired":
      return expired(notice);
    case "request.needs_attention":
      return attention(notice);
    case "limit.near":
    case "limit.reached":
      return limit(notice);
    case "run.stopped":
      return stopped(notice);
    case "gate.was_down":
      return downtime(notice, timezone);
    case "gate.set_aside":
      return {
        title: `Holdpoint has set aside ${counted(notice.count, "record")} that it cannot process`,
        lines: [
          ...listed(notice, (work) => `It could not ${work}.`),
          "Everything else goes on. An admin should run `holdpoint doctor` and read the server's log.",
        ],
        path: "/audit",
        urgent: true,
      };
    case "audit.checkpoint":
      return {
        title: `A checkpoint of the audit log, at entry ${amount(notice.seq)}`,
        lines: ["Keep this message. It can show later that the log was not rewritten.", notice.checkpoint],
        path: "/audit",
      };
    case "audit.unsigned":
      return { title: "The audit log is no longer signed", lines: [notice.detail], path: "/audit", urgent: true };
    case "digest":
      return { title: digestTitle(notice), lines: digestLines(notice, timezone), path: "/" };
    case "test":
      return { title: "A test message", lines: [`The channel ${notice.channel} works.`], path: "/channels" };
    default:
      return job(notice);
  }
}

export function messageFor(notice: Notice, { publicUrl, timezone }: { publicUrl: string; timezone: string }): Message {
  const { title, lines, path, urgent = false } = wordsFor(notice, timezone);
  const text = lines.filter(Boolean).join("\n");
  return { notice, title, text, output: visible(notice.output ?? ""), url: publicUrl + path, urgent };
}
