import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { createMachine, createWorld, DIST, expectPass, HOSTS, startImpostor } from "./support";

const FILES = {
  "claude-code": ".claude/settings.json",
  codex: ".codex/hooks.json",
  cursor: ".cursor/hooks.json",
  gemini: ".gemini/settings.json",
};
const NO_SETTINGS = { HOLDPOINT_URL: "", HOLDPOINT_KEY: "" };

function withFile(world, host, content = undefined) {
  const path = join(world.project, FILES[host]);
  if (content !== undefined) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  const read = () => readFileSync(path, "utf8");
  const handler = (event = HOSTS[host].before) => {
    const entry = parse(read()).hooks[event].at(-1);
    return entry.hooks?.[0] ?? entry;
  };
  const install = (args = [], options = {}) => world.command(["install", "--host", host, ...args], options);
  return { ...world, path, read, handler, install };
}

test.each([
  ["claude-code", { type: "command", timeout: 570, onFailure: "block" }],
  ["codex", { type: "command", timeout: 570, onFailure: "block" }],
  ["cursor", { timeout: 570, failClosed: true }],
  ["gemini", { type: "command", timeout: 570_000 }],
])(
  "the hook for %s works without the variables or the package, and its key is not in the project",
  async (host, fields) => {
    const { install, read, handler, start, before, after, requests, gate, home, folder } = withFile(
      await createWorld(),
      host,
    );
    const dist = join(folder, "cache");
    cpSync(DIST, dist, { recursive: true });
    expect(await install([], { dist })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("blocked a test call"),
    });
    rmSync(dist, { recursive: true });
    expect(handler()).toEqual({ ...fields, command: expect.stringContaining("--deadline 540") });
    expect(read()).not.toContain(gate.agent.key);
    const keys = join(home, ".holdpoint/keys");
    expect(statSync(join(keys, readdirSync(keys)[0])).mode & 0o777).toBe(0o600);

    const asHost = (input) =>
      start(handler(input.hook_event_name).command, [], { shell: true, input, env: NO_SETTINGS });
    expectPass(host, await asHost(before(host, "ls")));
    await asHost(after(host, "ls", { stdout: "a" }));
    expect(await requests()).toMatchObject([
      { action: "holdpoint.check", status: "simulated" },
      { status: "completed" },
    ]);
    expect(await install(["--check"], { env: NO_SETTINGS })).toMatchObject({ code: 0 });
  },
);

test("the rest of the file stays as it was, and a second run changes only what was asked for", async () => {
  const original = [
    "\ufeff{",
    "\t// The team's settings",
    '\t"zebra": 10.50,',
    '\t"hooks": {',
    '\t\t"BeforeTool": [',
    "\t\t\t{",
    '\t\t\t\t"matcher": "write_file", /* why not */',
    '\t\t\t\t"hooks": []',
    "\t\t\t}",
    "\t\t]",
    "\t},",
    '\t"apple": "ä"',
    "}",
    "",
  ];
  const { install, read, handler } = withFile(await createWorld(), "gemini", original.join("\r\n"));
  expect(await install()).toMatchObject({ code: 0, stderr: "" });
  const first = read();
  expect(first.startsWith(original.slice(0, 9).join("\r\n"))).toBe(true);
  expect(first.endsWith(original.slice(9).join("\r\n"))).toBe(true);
  expect(first).not.toMatch(/[^\r]\n|\n /);
  expect((await install()).stdout).toContain("already");
  expect(read()).toBe(first);
  await install(["--deadline", "60"]);
  expect(read()).toBe(first.replace("--deadline 540", "--deadline 60").replace("570000", "90000"));
  expect(handler().timeout).toBe(90_000);
});

test("--user follows the host's variable, and a linked file stays a link with its mode", async () => {
  const { install, folder, home, path } = withFile(await createWorld(), "codex");
  const [real, link] = [join(folder, "dotfile.json"), join(folder, "hooks.json")];
  writeFileSync(real, "");
  chmodSync(real, 0o640);
  symlinkSync(real, link);
  expect((await install(["--user"], { env: { CODEX_HOME: folder } })).code).toBe(0);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(readFileSync(real, "utf8")).toContain("PreToolUse");
  await install(["--user"]);
  expect([existsSync(join(home, FILES.codex)), existsSync(path)]).toEqual([true, false]);
});

test("--local writes Claude Code's personal file, and is refused for other hosts", async () => {
  const { command, project } = await createWorld();
  expect((await command(["install", "--host", "claude-code", "--local"])).code).toBe(0);
  expect(readdirSync(join(project, ".claude"))).toEqual(["settings.local.json"]);
  expect(await command(["install", "--host", "cursor", "--local"])).toMatchObject({ code: 1 });
});

test.each([
  ['{\n  "a": 1,\n}', "line 3, column 1"],
  ["[]", "does not hold a JSON object"],
  ['{"hooks": {}, "hooks": {}}', 'repeats the key "hooks"'],
  ['{"hooks": []}', "hooks is not an object"],
  ['{"hooks": {"PreToolUse": {}}}', "hooks.PreToolUse is not a list"],
  [Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
])("the broken file %j is refused and left alone", async (content, cause) => {
  const { url } = await startImpostor(() => {});
  const { install, path, home } = withFile(
    createMachine({ HOLDPOINT_URL: url, HOLDPOINT_KEY: "key" }),
    "claude-code",
    content,
  );
  expect(await install()).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(readFileSync(path)).toEqual(Buffer.from(content));
  expect(readdirSync(home)).toEqual([]);
});

test("with a wrong key or no gate, nothing is installed", async () => {
  const { install, path, home } = withFile(await createWorld(), "cursor");
  const { url } = await startImpostor((_request, response) => response.end("<html>"));
  expect(await install([], { env: { HOLDPOINT_KEY: "wrong" } })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/key/),
  });
  expect((await install([], { env: { HOLDPOINT_URL: url } })).stderr).toContain("is unavailable");
  expect([existsSync(path), readdirSync(join(home, ".holdpoint/keys"))]).toEqual([false, []]);
});

test("case 4: --check reports a wrong hook path, which blocks meanwhile", async () => {
  const { install, home, handler, start, before } = withFile(await createWorld(), "gemini");
  await install();
  rmSync(join(home, ".holdpoint/hook"), { recursive: true });
  expect(await install(["--check"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/does not start.*Cannot find module/s),
  });
  const answer = await start(handler().command, [], { shell: true, input: before("gemini", "ls") });
  expect(answer).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/\S/) });
});

test("--check reports settings under which the host would run the tool anyway", async () => {
  const { install, read, path } = withFile(await createWorld(), "claude-code");
  expect((await install(["--check"])).stderr).toContain("no Holdpoint hook for PreToolUse");
  await install();
  const settings = { ...JSON.parse(read()), disableAllHooks: true };
  const [group] = settings.hooks.PreToolUse;
  Object.assign(group, {
    matcher: "Bash",
    hooks: [{ ...group.hooks[0], timeout: 60, onFailure: undefined, async: true }],
  });
  writeFileSync(path, JSON.stringify(settings));
  const { code, stderr } = await install(["--check"]);
  for (const fault of ["disableAllHooks", "onFailure", "after 60 s", "matcher", "async"])
    expect(stderr).toContain(fault);
  expect([code, read()]).toEqual([1, JSON.stringify(settings)]);
});

test.each([
  ["claude-code", "project", ".claude/settings.local.json", '{"disableAllHooks": true}', "disableAllHooks is true"],
  ["claude-code", "home", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks is true"],
  ["codex", "home", ".codex/config.toml", "\ufeff[features]\r\nhooks = false # for now\r\n", "features.hooks is false"],
  ["codex", "project", ".codex/config.toml", "features = { codex_hooks = false }", "features.codex_hooks is false"],
  ["gemini", "home", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled is false"],
])(
  "F26: for %s, a switch in the %s folder's %s fails the check and the install",
  async (host, place, name, text, says) => {
    const world = withFile(await createWorld(), host);
    expect((await world.install()).code).toBe(0);
    const path = join(world[place], name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    for (const args of [["--check"], []])
      expect(await world.install(args)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`${says} in ${path}`),
      });
  },
);

test("F26: a file of higher precedence switches hooks on again, and a broken one is named", async () => {
  const { install, home, project } = withFile(await createWorld(), "codex");
  await install();
  mkdirSync(join(home, ".codex"));
  writeFileSync(join(home, ".codex/config.toml"), "[features]\nhooks = false");
  const path = join(project, ".codex/config.toml");
  writeFileSync(path, "[features]\nhooks = true\n[other]\nhooks = false");
  expect((await install(["--check"])).code).toBe(0);
  writeFileSync(path, "[features");
  expect(await install(["--check"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${path} cannot be used`),
  });
});

test("F26: a hook that Gemini CLI lists as disabled fails the check", async () => {
  const { install, read, path, handler } = withFile(await createWorld(), "gemini");
  await install();
  writeFileSync(path, JSON.stringify({ ...parse(read()), hooksConfig: { disabled: [handler().command] } }));
  expect(await install(["--check"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("hooksConfig.disabled"),
  });
});
