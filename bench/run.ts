// Measures the built product through the interfaces that its users call.
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { resolve } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { audit, commands } from "./commands";
import { flat, flatOnPostgres } from "./flat";
import { hook } from "./hook";
import { jobs } from "./jobs";
import { large } from "./large";
import { mcp } from "./mcp";
import { misses } from "./measure";
import { overload } from "./overload";
import { postgres, rates } from "./rates";
import { rules } from "./rules";
import { screen } from "./screen";
import { sdk } from "./sdk";
import { soak } from "./soak";
import { endPart, type Options } from "./stage";
import { waiting } from "./waiting";

const USUAL = { rates, postgres, waiting, screen, rules, large, audit, commands, sdk, mcp, hook, jobs, flat };
const PARTS: Record<string, (options: Options) => Promise<void>> = {
  ...USUAL,
  "flat-postgres": flatOnPostgres,
  soak,
  overload,
};

function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (Number.isInteger(Number(text)) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, at least ${least}.`);
  };
}

function readCalls(file: string): Options["calls"] {
  try {
    const lines = new TextDecoder().decode(readFileSync(file)).split("\n");
    const calls = lines.filter((line) => line.trim() !== "").map((line) => JSON.parse(line));
    if (calls.length > 0 && calls.every((call) => call?.action && call.payload)) return calls;
    throw new Error('Each line must have an "action" and a "payload".');
  } catch (error) {
    throw new InvalidArgumentError(error.message);
  }
}

const command = new Command("npm run bench --")
  .description(
    "Exits with 1 if a figure misses its bound. flat-postgres, soak and overload run only when they are named.",
  )
  .addArgument(new Argument("[parts...]", "what to measure").choices(Object.keys(PARTS)))
  .option("--calls <file>", "JSON Lines of {action, payload}, for rates, postgres, sdk and soak to send", readCalls)
  .option("--keep <folder>", "where flat keeps its large database, and finds it again", (folder) => resolve(folder))
  .option("--requests <count>", "the size of that database", atLeast(1000), 1_000_000)
  .option("--minutes <count>", "the length of soak", atLeast(1), 30)
  .parse();

// The servers are other processes, and their data is large.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => endPart().finally(() => process.exit(130)));

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of command.args.length > 0 ? command.args : Object.keys(USUAL)) {
  console.log(`\n${name}`);
  try {
    await PARTS[name](command.opts());
  } catch (error) {
    console.error(error);
    misses.push(`The part ${name} failed.`);
  } finally {
    await endPart();
  }
}
console.log(misses.length > 0 ? `\nMissed:\n${misses.join("\n")}` : "\nEvery figure is within its bound.");
process.exit(misses.length > 0 ? 1 : 0);
