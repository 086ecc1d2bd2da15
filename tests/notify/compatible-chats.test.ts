import { expect, test } from "vitest";
import { slackBody } from "@/lib/messages/formats";
import { messageFor } from "@/lib/messages/wording";
import { startChannels } from "./support";

function textFor(more) {
  const notice = {
    event: "job.failed",
    count: 1,
    job: "report",
    agent: "night",
    run: "r1",
    detail: "It failed.",
    ...more,
  };
  return JSON.parse(slackBody(messageFor(notice, { publicUrl: "http://gate.test", timezone: "UTC" }))).text;
}

test("case 54: a Slack message's text alone says what happened, and has the link", async () => {
  const world = await startChannels("sqlite", { types: ["slack"] });
  const request = await world.ask("email.send");
  await world.pass();
  expect(JSON.parse(world.slack.received[0].body).text.split("\n")).toEqual([
    "Approval needed: support asks for email.send",
    expect.stringMatching(/^Nothing runs until a person approves it/),
    request.url,
  ]);
});

test("case 54: the text stays under Discord's 2,000 characters, and keeps its link whole", () => {
  for (const long of [{ output: "@<".repeat(9000) }, { detail: "word ".repeat(9000), output: "more" }]) {
    const text = textFor(long);
    expect(text.length).toBeLessThan(2000);
    expect(text).toMatch(/^The job report failed\n.*…\nhttp:\/\/gate\.test\/runs\?agent=night&run=r1$/s);
  }
});

test("case 54: what a job printed makes no mention, link or code block in the text", () => {
  const words = "@everyone <!channel> <@U1> [pay](/x) ![i](https://evil.example/i) www.evil.example ``` <!--";
  const text = textFor({ detail: words, output: words }).replace(/\n.*$/, "");
  expect(text).not.toMatch(/@\w|<|\]\(|:\/\/|www\.\w|``/);
  expect(text.replaceAll("\u200B", "")).toContain("@everyone &lt;!channel&gt;");
});
