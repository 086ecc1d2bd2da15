import { readFileSync, writeSync } from "node:fs";
import { parseArgs } from "node:util";
import { readSettings, type Settings } from "../http";
import { ask } from "./hook/ask";
import { EDIT_IGNORED, isSameInput, ranInstead } from "./hook/edit";
import { isAfter, readEvent, senderOf, toolCallOf, toolResultOf } from "./hook/event";
import { withField } from "./hook/gate";
import { HOSTS, type Host, type HostName, readDeadline, readHost } from "./hook/hosts";
import { Ledger } from "./hook/ledger";
import { uniqueMark } from "./hook/marks";
import { deliverReports, fitted } from "./hook/report";

const OPTIONS = {
  host: { type: "string" },
  deadline: { type: "string" },
  credentials: { type: "string" },
  after: { type: "boolean" },
} as const;

const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const;
/** The one exit code that every host takes for "no". With any other, it runs the tool. */
const BLOCK = 2;
const INPUT_SECONDS = 10;
const REPORT_SECONDS = 20;
/** Lets a call that runs into the deadline end with its own, more exact words. */
const GRACE_MS = 250;

const startedAt = Date.now();

/** The hook's one answer. Whatever happens, it gives one before its time is up. */
class Reply {
  host: HostName | undefined;
  /** The tool has already run, so there is nothing to block. */
  isAfter = false;
  /** What to say about a request that is waiting. */
  pending: string | undefined;
  /** The answer after a tool, if there is something to tell the model. */
  notice = "{}";
  #timer: NodeJS.Timeout | undefined;

  /** Returns the deadline. */
  within(seconds: number, late: string): number {
    clearTimeout(this.#timer);
    const deadline = startedAt + seconds * 1000;
    this.#timer = setTimeout(() => this.fail(late), deadline + GRACE_MS - Date.now());
    return deadline;
  }

  pass(): never {
    return this.#exit(0, this.isAfter || !this.host ? this.notice : HOSTS[this.host].pass, "");
  }

  /** An answer that reached the host only in part would let the original run. */
  replace(answer: object): void {
    clearTimeout(this.#timer);
    process.stdout.write(JSON.stringify(answer), (error) => (error ? this.fail(error) : process.exit(0)));
  }

  block(reason: string): never {
    const denial = { permission: "deny", user_message: reason, agent_message: reason };
    return this.#exit(BLOCK, this.host === "cursor" ? JSON.stringify(denial) : "", `${reason}\n`);
  }

  fail(error: unknown): never {
    const cause = error instanceof Error ? error.message : String(error);
    if (this.isAfter) return this.#exit(0, this.notice, `The Holdpoint hook has not reported this result. ${cause}\n`);
    if (this.pending) return this.block(`${this.pending}\n${cause}`);
    return this.block(`Not run: the Holdpoint hook could not get a verdict. ${cause} Tell the user.`);
  }

  #exit(code: number, stdout: string, stderr: string): never {
    try {
      writeSync(2, stderr);
      writeSync(1, stdout);
    } finally {
      process.exit(code);
    }
  }
}

/** A file takes the place of both variables, so that its key goes to no other address. */
function settingsFrom(file: string | undefined): Settings {
  if (file === undefined) return readSettings();
  try {
    return readSettings(JSON.parse(readFileSync(file, "utf8")), {});
  } catch {
    throw new Error(`${file} is missing or damaged. Run \`holdpoint-agent install\` again.`);
  }
}

function readOptions(args: string[]): { host: HostName; seconds: number; credentials?: string } | Error {
  try {
    const { values } = parseArgs({ args, options: OPTIONS });
    const host = readHost(values.host);
    const seconds = values.deadline === undefined ? HOSTS[host].deadlineSeconds : readDeadline(values.deadline);
    return { host, seconds, credentials: values.credentials };
  } catch (error) {
    return error as Error;
  }
}

async function answer(args: string[], reply: Reply): Promise<void> {
  // A fault in the options is raised only once the event shows whether there is anything to block.
  const options = readOptions(args);
  const given = options instanceof Error ? undefined : options;
  reply.host = given?.host;
  reply.isAfter = args.includes("--after");
  reply.within(Math.min(given?.seconds ?? 1, INPUT_SECONDS), given ? "The input did not end." : String(options));
  const event = await readEvent(process.stdin);
  reply.isAfter = isAfter(event);
  if (!given) throw options;

  reply.host = senderOf(event, given.host);
  const settings = settingsFrom(given.credentials);
  const seconds = reply.isAfter ? Math.min(given.seconds, REPORT_SECONDS) : given.seconds;
  const gate = {
    settings,
    deadline: reply.within(seconds, `Holdpoint at ${settings.url} is unavailable: no answer in time.`),
  };
  const call = toolCallOf(event, reply.host);
  // Cursor reads the answer to another host's hook by rules that are not documented.
  if (reply.host !== given.host) call.isReplaceable = false;
  const { replacing }: Host = HOSTS[reply.host];
  const ledger = new Ledger(settings, call);
  if (reply.isAfter) {
    const { ok, text } = toolResultOf(event);
    const claim = ledger.takeClaim();
    const isIgnored = claim?.edit !== undefined && !isSameInput(claim.edit, call.payload);
    if (claim?.edit && replacing) {
      const words = isIgnored ? `${EDIT_IGNORED} Tell the user.` : ranInstead(claim.edit);
      reply.notice = JSON.stringify(replacing.notice(String(event.fields.hook_event_name), words));
    }
    const told = isIgnored ? withField({ problem: EDIT_IGNORED }, "result", text) : text;
    ledger.addReport({ ok: ok && !isIgnored, text: fitted(told), action: call.action, claim, stepId: uniqueMark() });
  }
  // The gate must have checked all that the model has read before it judges the next call.
  await deliverReports(gate, ledger, call.run);
  if (reply.isAfter) reply.pass();

  const permission = await ask(gate, reply.host, call, (refusal) => {
    reply.pending = refusal;
  });
  if ("refusal" in permission) reply.block(permission.refusal);
  reply.pending = undefined;
  const { edit } = permission;
  if (edit === undefined) {
    ledger.addClaim(permission);
    reply.pass();
  }
  new Ledger(settings, { ...call, payload: edit }).addClaim(permission);
  reply.replace((replacing as NonNullable<typeof replacing>).input(JSON.parse(edit)));
}

/** Gates one tool call of a coding agent, or reports its result. It always ends the process. */
export async function run(args: string[]): Promise<void> {
  const reply = new Reply();
  process.prependListener("uncaughtException", (error) => reply.fail(error));
  for (const signal of SIGNALS) process.on(signal, () => reply.fail(`It was stopped by ${signal}.`));
  await answer(args, reply).catch((error) => reply.fail(error));
}
