import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApiDocument } from "@/lib/api/openapi";
import { emptyInstallation } from "@/tests/operating/installation";
import { ENGINES, envFor } from "@/tests/support/engines";
import { query } from "@/tests/support/postgres.mjs";

/** An installation with a backup, and a checkpoint that is newer. */
async function signedAfterBackup(engine) {
  const installation = await emptyInstallation(engine);
  const file = join(installation.folder, "backup.db");
  await installation.cli("agent", "add", "support");
  await installation.cli("backup", file);
  return { ...installation, file, ...(await installation.cli("audit", "checkpoint")) };
}

test.each(ENGINES)(
  "a backup that is restored beside a newer checkpoint verifies and is signed, on %s",
  async (engine) => {
    const { env, file, checkpoint } = await signedAfterBackup(engine);
    const { HOLDPOINT_DATA } = env;
    const { cli, run } = await emptyInstallation(engine, { HOLDPOINT_DATA, ...(await envFor(engine)) });
    if (engine === "sqlite") copyFileSync(file, join(HOLDPOINT_DATA, "holdpoint.db"));
    else await cli("restore", file);
    expect(await cli("audit", "verify")).toMatchObject({ ok: true });
    expect((await run(["audit", "export"])).stdout).toContain(`"givenUp":["${checkpoint}"]`);
    expect(await cli("audit", "checkpoint")).toHaveProperty("checkpoint");
  },
);

test("a PostgreSQL database that only claims to be a backup does not make a node give up its checkpoint", async () => {
  const { env, run } = await signedAfterBackup("postgres");
  await query(
    env.HOLDPOINT_DATABASE_URL,
    "delete from audit where seq > 1; update state set backup_at = 1, seq = 1, hash = (select hash from audit)",
  );
  expect(await run(["audit", "verify"])).toMatchObject({ code: 1, stdout: expect.stringContaining("rewritten") });
});

test("on PostgreSQL, verify and doctor pass on a node that can have no data folder", async () => {
  const { folder } = await emptyInstallation("sqlite");
  writeFileSync(join(folder, "file"), "");
  const { cli, run } = await emptyInstallation("postgres", { HOLDPOINT_DATA: join(folder, "file", "data") });
  await cli("user", "add", "boss@example.com", "--role", "admin");
  expect(await cli("audit", "verify")).toMatchObject({ ok: true, absent: 0 });
  expect(await run(["doctor"])).toMatchObject({ code: 0, stdout: expect.stringContaining("checkpoint.key") });
});

test("the OpenAPI document keeps the schema names of version 0.1.0", () => {
  const { schemas } = (openApiDocument("http://127.0.0.1") as { components: { schemas: object } }).components;
  expect(Object.keys(schemas)).toEqual(
    expect.arrayContaining("Progress Finished Jobs Usage Findings RunSummary Run Request Entry Problem".split(" ")),
  );
});
