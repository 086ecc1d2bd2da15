// How many questions the suggested rules save: `npm run bench:suggestions -- calls.jsonl`. Each line of the file is
// {source, run, action, payload}, with a run's calls in order.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startServer } from "@/tests/support/server";
import { report } from "./measure";
import { isRead } from "./reads";

// Without the guards, whatever is held is held by the rules, and no write owes its stop to anything else.
const POLICY = "default: hold\nmaxPending: 1000000\nbreaker: off\ninjection: { input: off, content: off }\n";

const runOf = ({ source, run }) => `${source}/${run}`;

function firstHalf(calls) {
  const runs = [...new Set(calls.map(runOf))];
  return runs.slice(0, runs.length / 2);
}

async function measure(title, calls, firstRuns) {
  const server = await startServer({ policy: POLICY });
  try {
    const agent = await server.addAgent("agent");
    const reviewer = await server.addUser("reviewer@example.com", "reviewer");
    const submit = (call) => agent.submit({ action: call.action, payload: call.payload, run: runOf(call) });
    const [first, second] = [true, false].map((wanted) =>
      calls.filter((call) => firstRuns.includes(runOf(call)) === wanted),
    );

    // The writes are left waiting: a rejection would warn the suggestions off.
    for (const call of first) {
      const request = await submit(call);
      if (isRead(call)) await reviewer.approve(request);
    }

    const file = join(server.folder, "draft.yaml");
    writeFileSync(file, POLICY);
    const ids = (await server.cli("policy", "suggest", file)).suggestions.map(({ rule }) => rule.id);
    if (ids.length > 0) await server.cli("policy", "suggest", file, "--yes", "--add", ...ids);
    await server.cli("policy", "apply", file);

    const passed = [];
    for (const call of second) if ((await submit(call)).status === "approved") passed.push(call);
    const writes = passed.filter((call) => !isRead(call));

    console.log(`\n${title}`);
    report("Reads approved in the first half", first.filter(isRead).length, "");
    report("Rules suggested and accepted", ids.length, "");
    report("Questions in the second half, with everything held", second.length, "");
    report("  of those, writes", second.filter((call) => !isRead(call)).length, "");
    report("Questions with the rules", second.length - passed.length, "");
    report("  fewer by", (100 * passed.length) / second.length, "%");
    report("Writes let through", writes.length, "", { atMost: 0 });
    console.log(`Let through: ${[...new Set(passed.map(({ action }) => action))].join(", ") || "nothing"}`);
  } finally {
    await server.stop();
  }
}

const [file] = process.argv.slice(2);
if (!file) throw new Error("Name a file of calls: npm run bench:suggestions -- calls.jsonl");
const calls = readFileSync(file, "utf8")
  .split("\n")
  .filter((line) => line.trim() !== "")
  .map((line) => JSON.parse(line.trim()));
const sources = [...new Set(calls.map(({ source }) => source))];
const ofEachSource = sources.flatMap((source) => firstHalf(calls.filter((call) => call.source === source)));
await measure("The first half of each source's runs", calls, ofEachSource);
await measure("The first half of the file's runs", calls, firstHalf(calls));
