import { expect, test } from "vitest";
import { judge } from "@/sdk/src/cli/run/judge";
import { startWatch } from "./support";

const faultOf = (output) => judge({ exitCode: 0, output, stderr: "" })?.fault;

test.each([
  ["rate_limit", "Weekly limit reached · resets Jan 9 at 6am"],
  ["rate_limit", "5-hour limit reached ∙ resets 3pm"],
  ["rate_limit", "Claude AI usage limit reached|1799474400"],
  ["rate_limit", "You’re out of extra usage · resets May 2, 2pm (Europe/Berlin)"],
  ["rate_limit", "You've hit your usage limit. Upgrade to Pro (https://example.com/pricing) or try again at 4:10 PM."],
  ["rate_limit", "⚡ You have reached your daily gemini-2.5-pro quota limit."],
  ["rate_limit", "You exceeded your current quota, please check your plan and billing details."],
  ["rate_limit", "Loading the calendar...\r\n\u001b[31mDaily quota exhausted.\u001b[0m\r\n"],
  ["rate_limit", "Wochenlimit erreicht – wird am 9. Januar um 6 Uhr zurückgesetzt"],
  ["rate_limit", "Sie haben Ihr tägliches Nutzungslimit erreicht. Bitte versuchen Sie es morgen erneut."],
  ["rate_limit", "Dein Kontingent ist aufgebraucht."],
  ["rate_limit", "Ihr Kontingent für heute ist aufgebraucht."],
  ["rate_limit", "I couldn't create the report because the rate limit was reached"],
  ["rate_limit", "The report could not be generated: the API quota is exhausted."],
  ["rate_limit", "The rate limit was reached, so I was unable to finish the summary."],
  ["rate_limit", "Ich konnte den Bericht nicht erstellen, weil das Ratenlimit erreicht wurde."],
  ["rate_limit", "Der Bericht konnte leider nicht erstellt werden, da das Rate-Limit überschritten wurde."],
  ["rate_limit", '{"report": "Sorry, I could not write the briefing. The rate limit was reached.", "items": []}'],
  ["rate_limit", "Sorry, I hit a rate limit and couldn't finish."],
  ["rate_limit", "Wöchentliches Limit erreicht · Zurücksetzung am 9. Jan. um 6 Uhr"],
  ["expired_token", "I can't access the calendar. The token has expired. Please sign in again."],
  ["apology", "I'm sorry, but I can't help with that."],
  ["apology", "**Unfortunately**, I don't have access to your inbox. Would you like me to try something else?"],
  ["apology", "I apologize, but I wasn't able to complete this task."],
  ["apology", "Sorry, something went wrong."],
  ["apology", "Es tut mir leid, aber dabei kann ich nicht helfen."],
  ["apology", "Leider habe ich keinen Zugriff auf den Kalender."],
])("F18: %s is all that %j says", (fault, output) => {
  expect(faultOf(output)).toBe(fault);
});

test.each([
  "Müller GmbH has reached its credit limit; 3 orders are on hold.",
  "Credit limit reached: Müller GmbH",
  "Weekly limit reached for 2 of 40 customers.",
  "Weekly limit reached: customers 17 and 23.",
  "Rate limit reached: 3 clients were throttled yesterday.",
  "Sales quota exceeded. Well done!",
  "You have reached your savings goal.",
  "No customer reached the weekly limit.",
  "I couldn't find any new tickets today.",
  "I was unable to reproduce the error.",
  "Sorry for the delay. 14 tickets are open.",
  "Sorry, no news today.",
  "I couldn't access the CRM, so I used yesterday's export: 14 tickets are open.",
  "I couldn't fetch the weather. You have two meetings, at 9 and at 11.",
  "I couldn't load the calendar, but sent the mail.",
  "I couldn't fetch the weather. Two deploys failed overnight.",
  "14 tickets are open. I couldn't fetch the weather.",
  "3 invoices could not be sent because the rate limit was reached.",
  "Der Kunde Meier hat sein Wochenlimit erreicht.",
  "Kreditlimit erreicht: Müller GmbH",
  "Ich konnte keine neuen Tickets finden.",
  "Ich konnte das Wetter nicht abrufen. Heute stehen zwei Termine an.",
  "Leider ist der Umsatz um 4 % gesunken.",
  '{"open": 14, "note": "I could not fetch the weather."}',
  `I couldn't fetch the weather.\n${"Please check the error in the ticket.\n".repeat(30)}`,
])("case 52: %j is a result", (output) => {
  expect(faultOf(output)).toBeUndefined();
});

test.each([
  "No errors found",
  "0 failed",
  "Keine Fehler",
  "Es ist kein Fehler aufgetreten.",
  "Ich hatte keine Zugriffsprobleme.",
  "I didn't have any access problems.",
  "I couldn't fetch the weather. The build passed without error.",
  "An error occurred in 3 of 200 imports.",
  "Error: None",
  "LastError: N/A",
  "API Error rate: 0.1%",
  "Token expired: no",
  "Too many requests: 0",
  "Unable to connect: 0 of 12 hosts",
  '{"error": "none"}',
  '{"error": "No error"}',
  '{"error": {"code": 0, "message": ""}}',
  '{"code": 20000, "message": "ok"}',
])("case 52: the good news %j is no failure", (output) => {
  expect(faultOf(output)).toBeUndefined();
});

test.each([
  "Error: no such file",
  "Error: 0x80070005",
  "Failed to connect: 0.0.0.0:5432",
  '{"error": "No error handler is set"}',
  '{"error": {"code": 0, "message": "Connection refused"}}',
  '{"code": 503, "message": "Try later"}',
])("case 52: %j only looks like good news", (output) => {
  expect(faultOf(output)).toBeDefined();
});

test("JSON of any depth, and a word that repeats a model's name, are read", () => {
  for (const output of [`${"[".repeat(3999)}1${"]".repeat(3999)}`, "gpt".repeat(260)])
    expect(faultOf(output)).toBeUndefined();
});

const NOTICE = "Weekly limit reached · resets Jan 9 at 6am";
const APOLOGY = "Es tut mir leid, ich konnte den Bericht nicht erstellen.";
const REPORT = "Two customers have reached their weekly limit.";

test("case 52: a notice or an apology fails a job by wrapper, by API and by ping, and a report does not", async () => {
  const { agent, print, job, reviewer } = await startWatch();
  let serial = 0;
  const ways = [
    print,
    async (output) => {
      await agent.send("PUT", `/runs/r${++serial}`, { job: "report" });
      await agent.post(`/runs/r${serial}/finish`, { output });
    },
    async (body) => fetch((await job()).pingUrl, { method: "POST", body }),
  ];
  for (const report of ways) {
    await report(NOTICE);
    expect(await job()).toMatchObject({ state: "failed", failedRun: { fault: "rate_limit", failure: "passing" } });
    await report(APOLOGY);
    expect(await job()).toMatchObject({ state: "failed", failedRun: { fault: "apology", failure: null } });
    await report(REPORT);
    expect((await job()).state).toBe("ok");
  }
  expect((await reviewer.get("/audit/export")).text.match(/"job\.succeeded"/g)).toHaveLength(ways.length);
  expect((await agent.post("/runs/chat/finish", { output: APOLOGY })).body.status).toBe("succeeded");
});

test("F18: a command that has finished its run with an apology does not succeed by printing a line", async () => {
  const { watch, write, job } = await startWatch();
  write(
    "agent.mjs",
    `const { HOLDPOINT_URL: url, HOLDPOINT_KEY: key, HOLDPOINT_RUN: run } = process.env;
     const body = JSON.stringify({ output: process.env.SAYS });
     await fetch(url + "/api/v1/runs/" + run + "/finish", { method: "POST", headers: { authorization: "Bearer " + key }, body });
     console.log("Done");`,
  );
  await watch('"$NODE" agent.mjs', { env: { SAYS: APOLOGY } });
  expect(await job()).toMatchObject({ state: "failed", failedRun: { fault: "apology" } });
  await watch('"$NODE" agent.mjs', { env: { SAYS: REPORT } });
  expect((await job()).state).toBe("ok");
});
