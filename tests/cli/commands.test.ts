import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DEPLOY } from "@/tests/api/support";
import { apiClient } from "@/tests/support/client";
import { ENGINES } from "@/tests/support/engines";
import { install } from "./support";

const email = "boss@example.com";
const ALLOW = "rules: [{id: deploys, action: deploy, effect: allow}]\n";

function write({ folder }, name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

describe.each(ENGINES)("the command on %s", (engine) => {
  test("without a server it manages people, tokens, agents and the policy, and verifies its own export", async () => {
    const installation = await install(engine);
    const { cli, run, applyPolicy } = installation;
    const invited = await run(["user", "add", email, "--role", "reviewer", "--json"], {
      env: { HOLDPOINT_URL: "https://gate.example.com" },
    });
    expect(JSON.parse(invited.stdout).link).toMatch(/^https:\/\/gate\.example\.com\/welcome\?token=/);
    expect(await installation.addPerson("admin@example.com", "admin")).toEqual({ email: "admin@example.com" });
    await cli("user", "role", email, "--role", "auditor");
    const [{ id, token }, { key }] = [await cli("token", "add", email), await cli("agent", "add", "support")];
    const [users, tokens, agents] = await Promise.all(["user", "token", "agent"].map((group) => cli(group, "list")));
    expect(users.items).toMatchObject([{ state: "active" }, { email, role: "auditor", state: "invited" }]);
    expect(tokens.items).toMatchObject([{ id, email, prefix: token.slice(0, 12) }]);
    expect(agents.items).toMatchObject([{ name: "support", state: "active", prefix: key.slice(0, 13) }]);
    expect((await cli("user", "reset", email)).link).toContain("/welcome?token=");

    expect(await applyPolicy(ALLOW)).toEqual({ version: 1, changed: true });
    expect(await applyPolicy(ALLOW)).toEqual({ version: 1, changed: false });
    await applyPolicy("default: block\n");
    expect(await cli("policy", "show")).toMatchObject({ version: 2, text: "default: block\n", appliedBy: "cli" });
    expect(await run(["policy", "show", "--version", "1"])).toEqual({ code: 0, stdout: ALLOW, stderr: "" });

    const { stdout } = await run(["audit", "export"]);
    const whole = await cli("audit", "verify");
    expect(whole).toMatchObject({ ok: true, entries: 8 });
    expect(await cli("audit", "verify", write(installation, "log.jsonl", stdout))).toEqual(whole);
    const changed = write(installation, "changed.jsonl", stdout.replace('"auditor"', '"admin"'));
    expect(await run(["audit", "verify", changed])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^Entry 3 /),
    });
    const csv = await run(["audit", "export", "--format", "csv", "--agent", "support"]);
    expect(csv.stdout).toMatch(/^seq,at,type,.*\r\n5,.*"agent\.added".*\r\n$/);
  });

  test("beside a running server, each change counts from the next request on", async () => {
    const { cli, applyPolicy, serve } = await install(engine);
    const { url } = await serve();
    const agent = apiClient(url, (await cli("agent", "add", "support")).key);
    expect((await cli("user", "add", email, "--role", "reviewer")).link).toContain(`${url}/welcome`);
    const [first, second] = [await cli("token", "add", email), await cli("token", "add", email)];
    const status = async ({ token }) => (await apiClient(url, token).get("/audit")).status;

    const held = await agent.submit(DEPLOY);
    expect(held.status).toBe("pending_approval");
    await applyPolicy(ALLOW);
    expect((await agent.submit(DEPLOY)).status).toBe("approved");
    const waiting = apiClient(url, first.token).read(held.id, 55);
    await cli("agent", "revoke", "support");
    expect((await agent.post("/requests", DEPLOY)).status).toBe(401);
    expect(await waiting).toMatchObject({ status: "cancelled", cause: { code: "revoked" } });

    await cli("token", "revoke", first.id);
    expect([await status(first), await status(second)]).toEqual([401, 200]);
    await cli("user", "revoke", email);
    expect(await status(second)).toBe(401);
    expect((await cli("audit", "verify")).ok).toBe(true);
  });

  test("case 19: after a kill, a held request can still be approved, and one that ran out meanwhile cannot", async () => {
    const { cli, applyPolicy, serve } = await install(engine);
    await applyPolicy("actions: {brief: {expireAfter: 2s}}");
    await cli("user", "add", email, "--role", "reviewer");
    const [{ key }, { token }] = [await cli("agent", "add", "support"), await cli("token", "add", email)];
    const before = await serve();
    const lasting = await apiClient(before.url, key).submit(DEPLOY);
    const brief = await apiClient(before.url, key).submit({ action: "brief", payload: {} });
    await before.kill();
    await expect.poll(() => Date.now(), { timeout: 5000 }).toBeGreaterThan(Date.parse(brief.expiresAt));

    const reviewer = apiClient((await serve()).url, token);
    expect((await reviewer.read(brief.id)).status).toBe("expired");
    const late = await reviewer.post(`/requests/${brief.id}/decision`, { decision: "approve", digest: brief.digest });
    expect([late.status, late.body.code]).toEqual([409, "expired"]);
    expect((await reviewer.approve(lasting)).status).toBe("approved");
  });
});

test("a command that makes a new database says so, and policy check makes none", async () => {
  const installation = await install("sqlite");
  const { cli, run, env } = installation;
  expect(await cli("policy", "check", write(installation, "policy.yaml", ALLOW))).toMatchObject({ ok: true, rules: 1 });
  expect(existsSync(env.HOLDPOINT_DATA)).toBe(false);
  expect((await run(["user", "add", email, "--role", "admin"])).stderr).toMatch(/new database.*HOLDPOINT_DATA/);
  expect(await run(["agent", "list"])).toEqual({ code: 0, stdout: "There are no agents yet.\n", stderr: "" });
});

test("a mistake exits with 1 and its cause, as a problem with --json, and changes nothing", async () => {
  const installation = await install("sqlite");
  const { cli, run, folder } = installation;
  await cli("agent", "add", "support");
  const typo = write(installation, "typo.yaml", `default: hold\n${ALLOW.replace("allow", "alow")}`);
  const mistakes = [
    [["agent", "add", "SUPPORT"], "already_exists", "support"],
    [["agent", "add", "two words"], "invalid_input", "name must be"],
    [["agent", "add", "billing", "--scope", ""], "invalid_input", "scope's action"],
    [["agent", "add", "billing", "--when", "payload.a =="], "invalid_input", "scope's condition"],
    [["agent", "add", "billing", "--when", " "], "invalid_input", "--when is empty"],
    [["agent", "add", "billing", "--expires", "soon"], "invalid_input", "expires must be a duration"],
    [["agent", "set", "support"], "invalid_input", "Name what to change"],
    [["agent", "rotate", "billing"], "not_found", "billing"],
    [["pause", "--agent", "billing"], "not_found", "billing"],
    [["pause", "--agent", ""], "invalid_input", "agent must be"],
    [["user", "add", "boss", "--role", "admin"], "invalid_input", "e-mail address"],
    [["user", "add", email, "--role", "admin", "--password-stdin"], "invalid_input", "at least 10 characters"],
    [["token", "add", email], "not_found", email],
    [["policy", "check", typo], "invalid_policy", "line 2"],
    [["policy", "apply", typo], "invalid_policy", "line 2"],
    [["policy", "apply", write(installation, "latin.yaml", Buffer.from("# é", "latin1"))], "invalid_policy", "UTF-8"],
    [["policy", "apply", write(installation, "empty.yaml", "")], "invalid_policy", "is empty"],
    [["policy", "show", "--version", "1"], "not_found", "version 1"],
    [["audit", "verify", join(folder, "missing.jsonl")], "invalid_input", "missing.jsonl"],
    [["audit", "verify", folder], "invalid_input", "directory"],
    [["audit", "export", "--from", "yesterday"], "invalid_input", "from must be a date"],
  ];
  for (const [args, code, cause] of mistakes) {
    const result = await run([...args, "--json"]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    expect(JSON.parse(result.stdout).code).toBe(code);
  }
  expect((await cli("audit", "verify")).entries).toBe(1);
});
