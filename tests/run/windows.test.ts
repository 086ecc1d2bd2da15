import { expect, test } from "vitest";
import { MAX_JSON_BYTES } from "@/sdk/src/cli/run/capture";
import { startWatch } from "./support";

const report = "Grüße: 5 €";
const JSON_TEXT = `{\r\n    "report":  "${report}"\r\n}\r\n`;
const ENCODINGS = ["utf-8", "utf-16le", "utf-16be"];
const encode = (text, encoding) =>
  encoding === "utf-16be" ? Buffer.from(text, "utf-16le").swap16() : Buffer.from(text, encoding);
const marked = (text, encoding) => encode(`\ufeff${text}`, encoding);

test.each(ENCODINGS)("case 50: output in %s with a byte order mark meets its schema", async (encoding) => {
  const { job, last, print, watch, write } = await startWatch();
  const proven = { outcome: "succeeded", output: { report } };
  await fetch((await job("strict")).pingUrl, { method: "POST", body: marked(JSON_TEXT, encoding) });
  expect(await last("strict")).toMatchObject(proven);
  await print(marked(JSON_TEXT, encoding), { job: "strict" });
  expect(await last("strict")).toMatchObject(proven);

  const usage = { input_tokens: 7, output_tokens: 3 };
  const envelope = { type: "result", is_error: false, structured_output: { report }, usage };
  write("agent", marked(`${JSON.stringify(envelope)}\r\n`, encoding));
  await watch("head -c 1 agent; sleep 0.1; tail -c +2 agent", { job: "strict" });
  expect(await last("strict")).toMatchObject({ ...proven, tokens: 10 });

  const counts = '{"model": "m", "inputTokens": 5, "outputTokens": 1}\r\n';
  write("usage", marked(counts, encoding));
  write("more", encode(counts, encoding));
  await watch("cat more >> usage; echo Done", { env: { HOLDPOINT_USAGE_FILE: "usage" } });
  expect((await last()).tokens).toBe(6);

  write("log", marked("Error: 429 Too Many Requests\r\n", encoding));
  await watch("cat log >&2; exit 1");
  expect((await last()).fault).toBe("rate_limit");
});

test("case 50: both ends of a long output in UTF-16 are read", async () => {
  const { last, print } = await startWatch();
  await print(marked(`Start ${"ä".repeat(MAX_JSON_BYTES / 2)} end`, "utf-16le"));
  expect((await last()).output).toMatch(/^Start ä+\n\[Cut .*\nä+ end$/);
});

test("case 50: a ping is read in the charset that it declares, and as UTF-8 if that is unknown", async () => {
  const { job, last } = await startWatch();
  for (const [type, body] of [
    ["text/plain; charset=windows-1252", Buffer.from(report.replace("€", "\x80"), "latin1")],
    ['application/json; Charset="UTF-16"', encode(report, "utf-16le")],
    ["text/plain; charset=none", Buffer.from(report)],
    ["nonsense", Buffer.from(report)],
  ]) {
    await fetch((await job()).pingUrl, { method: "POST", headers: { "content-type": type }, body });
    expect((await last()).output, type).toBe(report);
  }
});
