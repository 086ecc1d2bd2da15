import { setTimeout as sleep } from "node:timers/promises";
import { type Attempt, Command } from "./run/command";
import { type Failure, judge } from "./run/judge";
import { type Options, readOptions, USAGE } from "./run/options";
import { Reporter } from "./run/reporter";
import { messageOf, say } from "./run/say";
import { exitCodeOf, exitLike, Signals } from "./run/signals";

const EXIT = { unproven: 1, usage: 2, outputLost: 74, notRun: 75 };
const LONGEST_PAUSE_MS = 10 * 60_000;
const LAST_FLUSH_MS = 1000;

type Exit = Pick<Attempt, "exitCode" | "signal">;

interface Watch {
  options: Options;
  reporter: Reporter;
  command: Command;
  stopped: AbortSignal;
}

/** Jitter keeps jobs that cron started in the same second from coming back together. */
function pauseMs(firstMs: number, attempts: number): number {
  return Math.min(firstMs * 2 ** (attempts - 1), Math.max(firstMs, LONGEST_PAUSE_MS)) * (1 + Math.random() / 4);
}

/** Waits for the next attempt, and gives the reason if there must be none. */
async function awaitRetry(watch: Watch, attempts: number, { fault }: Failure): Promise<string | undefined> {
  const { options, reporter, command, stopped } = watch;
  if (!command.input.isRepeatable) return "It read more than 16 MiB from a pipe, which cannot be given again.";
  await sleep(pauseMs(options.retryDelayMs, attempts), null, { signal: stopped }).catch(() => {});
  if (!stopped.aborted) reporter.addRetry(attempts + 1, fault);
  const objection = stopped.aborted ? undefined : await reporter.objection();
  return stopped.aborted ? `The wrapper got ${stopped.reason}.` : objection?.message;
}

async function runAttempts(watch: Watch): Promise<{ last: Attempt; failure?: Failure; attempts: number }> {
  for (let attempts = 1; ; attempts++) {
    const last = await watch.command.attempt(attempts);
    watch.reporter.addUsage(attempts, last.usage);
    const failure = judge(last);
    if (failure?.failure !== "passing" || attempts > watch.options.retries) return { last, failure, attempts };
    const reason = await awaitRetry(watch, attempts, failure);
    if (reason === undefined) continue;
    const note = `The command is not tried again. ${reason}`;
    say(note);
    return { last, failure: { ...failure, error: `${failure.error}\n${note}` }, attempts };
  }
}

async function refuse({ reporter, stopped }: Watch, fault: string, reason: string): Promise<Exit> {
  const error = `The command was not run. ${reason}`;
  say(error);
  if (fault !== "no_gate") await reporter.finish({ error, fault });
  return stopped.aborted ? { exitCode: exitCodeOf(stopped.reason), signal: stopped.reason } : { exitCode: EXIT.notRun };
}

async function watchRun(watch: Watch): Promise<Exit> {
  const { options, reporter, command, stopped } = watch;
  const objection = await reporter.objection();
  if (objection) return refuse(watch, objection.code, objection.message);
  if (stopped.aborted) return refuse(watch, "signal", `The wrapper got ${stopped.reason}.`);

  const { last, failure, attempts } = await runAttempts(watch);
  const lost = command.lostOutput && {
    fault: "output_lost",
    error: `The command's output could not be written: ${command.lostOutput.message}`,
  };
  if (lost) say(lost.error);
  const finished = await reporter.finish({
    ...(lost ?? failure),
    output: last.output,
    exitCode: last.exitCode,
    attempts,
  });
  if (last.exitCode !== 0) return last;
  if (lost) return { exitCode: EXIT.outputLost };

  const isProven = finished?.status === "succeeded" || finished?.status === "waiting";
  if (finished && !isProven) {
    const why = failure ? `The command gave no result (${failure.fault}).` : finished.problems.join(" ");
    say(`The run ${reporter.run} is not proven. ${why}`.trim());
  }
  return options.requireProof && !(isProven && reporter.isJobRun) ? { exitCode: EXIT.unproven } : last;
}

export async function run(args: string[]): Promise<void> {
  let options: Options | "help";
  try {
    options = readOptions(args);
  } catch (error) {
    say(`The command was not run. ${messageOf(error)}\n\n${USAGE}`);
    process.exitCode = EXIT.usage;
    return;
  }
  if (options === "help") return console.log(USAGE);
  const signals = new Signals();
  const reporter = new Reporter(options);
  const command = new Command(options, reporter.run, signals);
  const exit = await watchRun({ options, reporter, command, stopped: signals.stopped });
  // A reader that has stalled must not keep the wrapper from ending on a signal.
  signals.release();
  await Promise.race([command.flushed(), ...(exit.signal && signals.stopped.aborted ? [sleep(LAST_FLUSH_MS)] : [])]);
  exitLike(exit);
}
