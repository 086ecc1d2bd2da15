import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { print, printFailure } from "@/lib/cli/output";
import { serveUntilSignal } from "@/lib/cli/serve";
import type { Actor } from "@/lib/model/types/identity";
import { addAgent } from "@/lib/operations/identity/add-agent";
import { addUser } from "@/lib/operations/identity/add-user";
import { holdpoint } from "@/lib/server/handle";
import { readSettings } from "@/lib/server/settings";
import { runSupportAgent } from "./agent";
import { fillInbox } from "./queue";
import { HOOK_PATH, startTargets } from "./targets";
import { playSampleWeek } from "./week";

const EMAIL = "admin@example.com";

const NOTICE = "Demo: names that begin with “sample” belong to a made-up week.";

/** The real server on throw-away data. It never touches the installation that the environment names. */
export async function demo(_: string, options: { json?: unknown }): Promise<undefined> {
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-demo-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const say = options.json ? console.error : console.log;
  const { PORT, HOLDPOINT_HOST, HOLDPOINT_URL, NODE_ENV } = process.env;
  const settings = readSettings({
    PORT,
    HOLDPOINT_HOST,
    HOLDPOINT_URL,
    NODE_ENV,
    HOLDPOINT_DATA: folder,
    HOLDPOINT_LOG_LEVEL: "error",
  });
  const targets = await startTargets((count, to) =>
    say(`The mail catcher got message ${count}, for ${to.join(", ")}.`),
  );
  // A signal that nothing handles would end the process without deleting the folder.
  const leave = (): never => process.exit(0);
  process.on("SIGINT", leave).on("SIGTERM", leave);
  const cast = await playSampleWeek(settings, targets);
  process.off("SIGINT", leave).off("SIGTERM", leave);
  const { gate, url } = await serveUntilSignal(settings).catch((error) => {
    printFailure(error, options.json === true);
    // The targets would keep the process alive.
    process.exit(1);
  });

  const actor: Actor = { kind: "cli" };
  const password = randomBytes(12).toString("base64url");
  await addUser(gate, actor, { email: EMAIL, role: "admin", password });
  holdpoint().demo = { notice: NOTICE, email: EMAIL, password };
  const link = `${gate.publicUrl}/sign-in?demo=${password}`;
  const { key } = await addAgent(gate, actor, { name: "support" });
  const notifications = targets.httpUrl + HOOK_PATH;
  const json = { url: gate.publicUrl, link, email: EMAIL, password, mailCatcher: targets.httpUrl, key, notifications };
  const text = `The Holdpoint demo is running. Ctrl+C ends it and deletes its data.

  Inbox:         ${link}
  Signs in as:   ${EMAIL} with ${password}
  Mail catcher:  ${json.mailCatcher}
  Agent's key:   ${key}

Start in the inbox with the mail to the boss. Then try:

  sample.reply.send      It has a slip. Edit it, then approve.
  sample.reminder.send   A flood. Open its group below the list, and find the one that stands out.
  sample.payout          It needs two people, and you are the second.
  Policy                 It suggests a rule. Add it to the draft, and see the replay before you save.

The other pages show a made-up week, whose names begin with "sample".
What its channel was told: ${notifications}
`;
  print({ json, text }, options.json === true);
  let tell = (line: string): void => say(`The agent ${line}`);
  // That the agent loses its gate on Ctrl+C is no news.
  const hush = (): void => {
    tell = () => {};
  };
  process.on("SIGINT", hush).on("SIGTERM", hush);
  runSupportAgent(url, key, tell, () => fillInbox(gate, cast)).catch((error) => tell(`stopped: ${error.message}`));
}
