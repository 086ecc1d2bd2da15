import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT, runNode, runProgram } from "@/tests/sdk/programs";
import { BIN, startServer } from "@/tests/support/server";
import { blocksOf, PAGES, proseOf } from "./manual";

const PROGRAMS = { holdpoint: BIN, "holdpoint-agent": join(ROOT, "sdk/dist/holdpoint-agent.cjs") };

/** These install something, take minutes, or need a service that a test does not have. */
const ATTENDED = /^(npm |docker |claude |holdpoint migrate-to |HOLDPOINT_OIDC_)/m;

const POLICY = `
jobs:
  briefing: {agent: support, every: 1d}
`;

describe("the manual's shell blocks", () => {
  let server: Awaited<ReturnType<typeof startServer>>;
  let [agent, boss, env] = [null, null, {}];
  const script = (name, body) => writeFileSync(join(server.folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });

  beforeAll(async () => {
    server = await startServer({ policy: POLICY });
    [agent, boss] = await Promise.all([server.addAgent("support"), server.addUser("boss@example.com", "admin")]);
    for (const name of ["bin", "backups", "my-project", "home"]) mkdirSync(join(server.folder, name));
    symlinkSync(join(ROOT, "examples"), join(server.folder, "examples"));
    for (const [name, path] of Object.entries(PROGRAMS)) script(`bin/${name}`, `exec node "${path}" "$@"`);
    script("bin/npx", 'exec "$@"');
    for (const name of ["briefing.sh", "backup.sh"]) script(name, "echo Done");
    env = {
      ...server.env,
      PATH: `${join(server.folder, "bin")}:${process.env.PATH}`,
      HOME: join(server.folder, "home"),
      HOLDPOINT_URL: server.url,
      HOLDPOINT_KEY: agent.key,
      HOLDPOINT_USAGE_FILE: "usage.json",
      TOKEN: boss.token,
      PING_URL: (await boss.get("/jobs")).body.items[0].pingUrl,
    };
  });
  afterAll(() => server.stop());

  /** A request in the state that the block takes for granted. */
  async function requestFor(code, number) {
    const payload = { to: "boss@example.com", subject: `Ticket ${number}`, body: "Please call back." };
    const request = await agent.submit({ action: "email.send", payload });
    if (/\/claim|\/grants/.test(code)) await boss.approve(request);
    if (code.includes("/erase")) await boss.reject(request);
    return { ID: request.id, DIGEST: request.digest };
  }

  const blocks = blocksOf("sh").filter(([, code]) => !ATTENDED.test(code));
  // They share one server, and the block that ends a person's token comes last.
  blocks.sort(([, a], [, b]) => Number(a.includes("user reset")) - Number(b.includes("user reset")));

  test.each(blocks.map(([page, code], index) => [page, index + 1, code]))(
    "%s: block %i runs, and no call is refused",
    async (_page, number, code) => {
      const isJob = /--job briefing|PING_URL/.test(code);
      if (isJob) await server.applyPolicy(POLICY);
      const filledIn = code
        .replaceAll("http://127.0.0.1:3000", server.url)
        .replace("HOLDPOINT_KEY=…", `HOLDPOINT_KEY=${agent.key}`)
        .replace("$GRANT", `$(holdpoint grant list --json | grep -oE '[0-9a-f-]{36}' | head -1)`)
        .replace(" /backups/", " backups/")
        .replace(/wait=\d+/, "wait=0");
      const start = `cd "${server.folder}"; curl() { command curl -sS --fail --noproxy '*' "$@"; }`;
      const variables = { ...env, ...(code.includes("$ID") && (await requestFor(code, number))) };
      const output = await runProgram("bash", ["-ec", `${start}\n${filledIn}\necho Finished`], variables);
      expect(output).toMatch(/Finished$/);
      expect(output).not.toMatch(/"ok":false|"status":"blocked"/);
      if (isJob) expect((await boss.get("/jobs")).body.items[0].state).toBe("ok");
    },
  );
});

describe("the commands that the manual names", () => {
  const helps = new Map();
  const helpOf = (program, words) => {
    const key = [program, ...words].join(" ");
    if (!helps.has(key)) helps.set(key, runNode([PROGRAMS[program], ...words, "--help"]));
    return helps.get(key);
  };
  const lists = (help, word) => new RegExp(`^ {2}${word}( |$)`, "m").test(help);

  /** The first subcommand or option of a command line that the program's help does not have. */
  async function unknownIn(line) {
    const [program, ...words] = line.split(/ (?:--|#|\|) /)[0].split(/[ [\]]+/);
    const path = [];
    let help = await helpOf(program, path);
    for (const word of words) {
      if (!/^[a-z-]+$/.test(word) || word.startsWith("-") || !/^Usage:.*(\[command]|COMMAND)$/m.test(help)) break;
      if (!lists(help, word)) return word;
      path.push(word);
      // Of holdpoint-agent's commands, only `run` has a help of its own.
      if (program === "holdpoint-agent" && word !== "run") break;
      if (words.length > path.length) help = await helpOf(program, path);
    }
    return words.find((word) => word.startsWith("--") && !help.split(/[^\w-]+/).includes(word));
  }

  test("all exist, with their options", async () => {
    const inline = PAGES.flatMap((page) => Array.from(proseOf(page).matchAll(/`([^`\n]+)`/g), ([, code]) => code));
    const attended = blocksOf("sh").flatMap(([, code]) => (ATTENDED.test(code) ? code.split("\n") : []));
    const lines = [...inline, ...attended, ...blocksOf("crontab").flatMap(([, code]) => code.split("\n"))]
      // Tables leave out the program's name.
      .map((code) =>
        code.replace(/^(?=(user|token|agent|policy|grant|channel|audit) [a-z]|erase |pause |resume )/, "holdpoint "),
      )
      .flatMap((code) => /(?<=^|npx |\* )holdpoint(-agent)? .*/.exec(code)?.[0] ?? []);
    expect(lines.length).toBeGreaterThan(50);
    for (const line of new Set(lines)) expect(await unknownIn(line), line).toBeUndefined();
  });

  test("a wrong command or option is noticed", async () => {
    expect(await unknownIn("holdpoint policy aply FILE")).toBe("aply");
    expect(await unknownIn("holdpoint policy apply FILE [--bas VERSION]")).toBe("--bas");
  });
});
