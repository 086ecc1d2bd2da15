import { setFlagsFromString } from "node:v8";
import { threadForChores, threadForStudies } from "@/lib/server/apart";
import { createLog } from "@/lib/server/log";
import { openPages } from "@/lib/server/pages";
import { type Running, serve } from "@/lib/server/serve";
import { readSettings, type Settings } from "@/lib/server/settings";
import { onNpmShellExit } from "./npm-shell";
import type { Output } from "./output";

/** Serves until a signal arrives. A second signal ends the process at once, as a crash would. */
export async function serveUntilSignal(settings: Settings): Promise<Running> {
  // With memory to spare, V8 lets the heap grow to four times what is alive before it collects.
  setFlagsFromString("--heap-growing-percent=25");
  // A group of requests is all alive at once, so V8 may conclude that such objects last, and put every later one among
  // the old. A server to which that has happened is a third slower until it ends.
  setFlagsFromString("--no-allocation-site-pretenuring");
  const log = createLog(settings.logLevel);
  const starting = serve({
    settings,
    log,
    openPages,
    choreApart: threadForChores(),
    studyApart: threadForStudies(),
  });
  let signalledAt: number | undefined;
  const shutDown = async (signal: string): Promise<void> => {
    // npm passes on the Ctrl+C that the terminal has sent already, which is not a second signal.
    if (signalledAt !== undefined) return void (performance.now() - signalledAt > 500 && process.exit(1));
    signalledAt = performance.now();
    log.logger.info({ signal }, "finishing the calls in flight");
    await (await starting).stop();
    process.exit(0);
  };
  process.on("SIGTERM", shutDown).on("SIGINT", shutDown);
  onNpmShellExit(() => signalledAt ?? process.emit("SIGTERM", "SIGTERM"));
  const running = await starting;

  // Next keeps the process alive after any fault, in a state that nobody knows. Leases make a fresh start safe.
  const crash = (error: unknown): void => {
    log.fault(error);
    process.exit(1);
  };
  process.removeAllListeners("uncaughtException").on("uncaughtException", crash);
  // Our own promises all have a handler. Those of a page may not, and a visitor must not be able to end the server.
  process.removeAllListeners("unhandledRejection").on("unhandledRejection", log.fault);
  log.logger.info({ url: running.gate.publicUrl, engine: running.gate.store.engine.name }, "serving");
  return running;
}

export async function serveCommand(): Promise<Output> {
  const { gate, url, setupLink } = await serveUntilSignal(readSettings(process.env));
  const lines = [`Holdpoint is running at ${gate.publicUrl}`];
  if (setupLink) lines.push("", "Open this link to create the admin. It works once, for 24 hours:", setupLink);
  if ((await gate.store.read.state()).paused) lines.push("", "It is paused: nothing runs until `holdpoint resume`.");
  return { json: { url: gate.publicUrl, listening: url, link: setupLink ?? undefined }, text: lines.join("\n") };
}
