import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BIN } from "@/tests/support/server";
import { heldLoad, policyFor } from "./mail";
import { elapsed, figure, inTurns, median, rateOf, report } from "./measure";
import { folderOnDisk, type Server, startGate } from "./stage";

export async function commands(): Promise<void> {
  const server = await startGate(policyFor());
  await server.addAgent("bench");
  const policy = join(server.folder, "policy.yaml");
  for (const args of [["agent", "list"], ["resume"], ["policy", "check", policy]]) {
    const [ms] = await inTurns(7, [() => server.cli(...args)]);
    report(`holdpoint ${args.slice(0, 2).join(" ")}`, ms, "ms", { atMost: 500 });
  }
  const times = [];
  for (let running = server, round = 0; round < 3; round++) {
    await running.kill("SIGTERM");
    times.push(await elapsed(async () => (running = await server.serve())));
  }
  report("holdpoint serve is ready", median(times), "ms", { atMost: 2000 });
}

const SAY_PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

async function runInto(file: string, { env }: Server, args: string[]): Promise<{ ms: number; megabytes: number }> {
  const output = openSync(file, "w");
  const start = performance.now();
  const child = spawn(process.execPath, ["--import", SAY_PEAK, BIN, ...args], {
    env,
    stdio: ["ignore", output, "pipe"],
  });
  const [said, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
  closeSync(output);
  if (code !== 0) throw new Error(`holdpoint ${args.join(" ")} failed: ${said}`);
  return { ms: performance.now() - start, megabytes: Number(said) / 1024 };
}

const [SHORT, LONG] = [30_000, 120_000];

/** Each command is timed from its start, on a log and on one four times as long, while no server runs. */
export async function audit(): Promise<void> {
  const server = await startGate(policyFor());
  const { key } = await server.addAgent("bench");
  const folder = folderOnDisk();
  const [exported, verdict] = [join(folder, "audit.jsonl"), join(folder, "verdict")];
  const measure = async (
    running: Server,
    added: number,
  ): Promise<Record<string, { ms: number; megabytes: number }>> => {
    await rateOf(heldLoad(running, key), 128, (sent) => sent < added);
    await running.kill("SIGTERM");
    return {
      "Verify the database": await runInto(verdict, server, ["audit", "verify"]),
      Export: await runInto(exported, server, ["audit", "export"]),
      "Verify the export": await runInto(verdict, server, ["audit", "verify", exported]),
    };
  };
  const short = await measure(server, SHORT);
  for (const [name, { ms, megabytes }] of Object.entries(await measure(await server.serve(), LONG - SHORT))) {
    const before = short[name].megabytes;
    report(`${name}: entries a second`, (LONG / ms) * 1000, "/s", { atLeast: 50_000 });
    report(
      `${name}: memory for four times the entries (${figure(before)} MB, ${figure(megabytes)} MB)`,
      megabytes / before,
      "×",
      { atMost: 1.25 },
    );
  }
}
