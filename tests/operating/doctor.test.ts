import { describe, expect, it, onTestFinished } from "vitest";
import { freePort } from "@/tests/support/ports.mjs";
import { startWorld } from "../execution/world";
import { ENGINES } from "../support/engines";
import { startMailTarget } from "../support/targets";
import { emptyInstallation } from "./installation";

async function examine(env) {
  const { code, stdout } = await (await emptyInstallation("sqlite", env)).run(["doctor", "--json"]);
  const { checks } = JSON.parse(stdout);
  return { code, stdout, results: Object.fromEntries(checks.map(({ check, result }) => [check, result])) };
}

describe.each(ENGINES)("doctor on %s", (engine) => {
  it("passes a sound installation without calling its targets, and names each fault of a broken one", async () => {
    const mail = await startMailTarget({ login: { user: "agent", pass: "private-password" } });
    onTestFinished(mail.close);
    const world = await startWorld(engine, {
      crm: { headers: { Authorization: "Bearer ${secret.CRM}" } },
      connectors: { mail: { type: "smtp", url: "${secret.SMTP}", from: "agent@example.com" } },
    });
    await world.addUser("admin@example.com", "admin");
    const secrets = { HOLDPOINT_SECRET_CRM: "private-token", HOLDPOINT_SECRET_SMTP: mail.url };
    const sound = await examine({ ...world.env, ...secrets, HOLDPOINT_URL: world.url });
    const names = ["database", "audit chain", "policy", "connector crm", "connector mail", "public URL"];
    expect(sound).toMatchObject({ code: 0, results: Object.fromEntries(names.map((name) => [name, "ok"])) });
    expect([world.target.received, mail.messages]).toEqual([[], []]);

    await world.sql("update audit set actor = 'system' where seq = 2");
    await mail.close();
    const broken = await examine({
      ...world.env,
      HOLDPOINT_SECRET_SMTP: mail.url,
      HOLDPOINT_URL: `http://127.0.0.1:${await freePort()}`,
    });
    expect(broken.code).toBe(1);
    expect(names.filter((name) => broken.results[name] !== "failed")).toEqual(["database", "policy"]);
    expect(broken.stdout).toMatch(/Entry 2.*HOLDPOINT_SECRET_CRM/);
    expect(sound.stdout + broken.stdout).not.toContain("private-");
  });
});

it("doctor fails an address at which something else answers", async () => {
  const world = await startWorld("sqlite");
  expect((await examine({ ...world.env, HOLDPOINT_URL: world.target.url })).results["public URL"]).toBe("failed");
});

it("doctor reports a database that it cannot reach, without its password", async () => {
  const url = `postgres://holdpoint:private-password@127.0.0.1:${await freePort()}/holdpoint`;
  const { code, stdout, results } = await examine({ HOLDPOINT_DATABASE_URL: url });
  expect([code, results]).toEqual([1, { database: "failed" }]);
  expect(stdout).not.toContain("private-");
});
