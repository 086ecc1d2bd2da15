import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { openUnmigrated } from "@/db/open";
import { eventually } from "../execution/world";
import { hasPostgres } from "../support/engines";
import { freePort } from "../support/ports.mjs";
import { query, startPostgres } from "../support/postgres.mjs";
import { emptyInstallation } from "./installation";

const PGBOUNCER = "/usr/sbin/pgbouncer";

/** "tls", "plain" or "refused". */
async function throughHoldpoint(url) {
  const opened = await openUnmigrated({ url }).catch((error) => void expect(error.code).toBe("unusable_database"));
  if (!opened) return "refused";
  const { reader, close } = opened.engine;
  const { rows } = await reader.db.execute(sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`);
  await close();
  return rows[0].ssl ? "tls" : "plain";
}

function throughPsql(url) {
  const args = ["-XAtw", "-c", "select ssl from pg_stat_ssl where pid = pg_backend_pid()", url];
  return new Promise((resolve, reject) =>
    execFile("psql", args, (error, stdout) => {
      if (error?.code === "ENOENT") reject(error);
      else resolve(error ? "refused" : { t: "tls", f: "plain" }[stdout.trim()]);
    }),
  );
}

describe.runIf(hasPostgres)("sslmode", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  const file = (name) => join(server.folder, name);

  // The certificate is self-signed and names localhost. One role must use TLS, one must not, and one may.
  beforeAll(async () => {
    server = await startPostgres();
    await query(server.url, "create role encrypted login; create role clear login");
    await query(server.url, "alter system set ssl = on");
    await query(server.url, "checkpoint");
    for (const name of ["server", "other"]) {
      const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
      const files = ["-keyout", file(`${name}.key`), "-out", file(`${name}.crt`)];
      execFileSync("openssl", [...request.split(" "), ...files], { stdio: "pipe" });
    }
    const { uid, gid } = statSync(server.folder);
    chownSync(file("server.key"), uid, gid);
    const rules = ["hostssl all encrypted all", "hostnossl all clear all", "host all holdpoint all", "local all all"];
    writeFileSync(file("pg_hba.conf"), rules.map((rule) => `${rule} trust\n`).join(""));
    server.halt();
    server.start();
  });
  afterAll(() => server.remove());

  const urlOf = (parameters, login = "holdpoint@127.0.0.1") =>
    `postgres://${login}:${new URL(server.url).port}/postgres?${parameters}`;

  async function expectBoth(cases) {
    for (const [url, expected] of cases)
      expect([await throughHoldpoint(url), await throughPsql(url)], url).toEqual([expected, expected]);
  }

  it("F3: means what it means to psql, with a self-signed certificate", async () => {
    vi.stubEnv("HOME", server.folder);
    const [right, wrong] = ["server", "other"].map((name) => `sslrootcert=${file(`${name}.crt`)}`);
    await expectBoth([
      [urlOf(""), "tls"],
      [urlOf("sslmode=disable"), "plain"],
      [urlOf("sslmode=disable", "encrypted@127.0.0.1"), "refused"],
      [urlOf("sslmode=allow"), "plain"],
      [urlOf("sslmode=allow", "encrypted@127.0.0.1"), "tls"],
      [urlOf("sslmode=prefer"), "tls"],
      [urlOf("sslmode=prefer", "clear@127.0.0.1"), "plain"],
      [urlOf(`sslmode=prefer&${wrong}`), "plain"],
      [urlOf("application_name=gate&sslmode=require"), "tls"],
      [urlOf("sslmode=require", "clear@127.0.0.1"), "refused"],
      [urlOf(`sslmode=require&${right}`), "tls"],
      [urlOf(`sslmode=require&${wrong}`), "refused"],
      [urlOf(`sslmode=require&host=${server.folder}`), "plain"],
      [urlOf("sslmode=verify-ca"), "refused"],
      [urlOf(`sslmode=verify-ca&${right}`), "tls"],
      [urlOf(`sslmode=verify-ca&${wrong}`), "refused"],
      [urlOf("sslmode=verify-full", "holdpoint@localhost"), "refused"],
      [urlOf(`sslmode=verify-full&${right}`), "refused"],
      [urlOf(`sslmode=verify-full&${right}`, "holdpoint@localhost"), "tls"],
      [urlOf(`sslmode=verify-full&${wrong}`, "holdpoint@localhost"), "refused"],
      [urlOf("sslmode=required"), "refused"],
    ]);
  });

  it("F3: falls back to no TLS only where psql does", async () => {
    await expectBoth([
      [inject("postgres"), "plain"],
      [`${inject("postgres")}?sslmode=prefer`, "plain"],
      [`${inject("postgres")}?sslmode=require`, "refused"],
    ]);
  });

  it("F3: takes PGSSLMODE and the root certificate in the home folder, as psql does", async () => {
    vi.stubEnv("HOME", file("home"));
    vi.stubEnv("PGSSLMODE", "verify-ca");
    await expectBoth([
      [urlOf(""), "refused"],
      [urlOf("sslmode=require"), "tls"],
    ]);
    mkdirSync(file("home/.postgresql"), { recursive: true });
    copyFileSync(file("server.crt"), file("home/.postgresql/root.crt"));
    await expectBoth([[urlOf(""), "tls"]]);
    copyFileSync(file("other.crt"), file("home/.postgresql/root.crt"));
    await expectBoth([[urlOf("sslmode=require"), "refused"]]);
  });

  it("goes on checking the certificate for the driver's own ssl=true", async () => {
    expect(await throughHoldpoint(urlOf("ssl=true"))).toBe("refused");
    expect(await throughHoldpoint(urlOf(`ssl=true&sslrootcert=${file("server.crt")}`, "holdpoint@localhost"))).toBe(
      "tls",
    );
  });
});

describe.runIf(hasPostgres && existsSync(PGBOUNCER))("behind PgBouncer", () => {
  async function pooled(settings) {
    const installation = await emptyInstallation("postgres");
    const url = new URL(installation.env.HOLDPOINT_DATABASE_URL);
    const [config, users] = ["pgbouncer.ini", "users.txt"].map((name) => join(installation.folder, name));
    const port = await freePort();
    writeFileSync(users, '"holdpoint" ""\n');
    writeFileSync(
      config,
      `[databases]\n* = host=127.0.0.1 port=${url.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}
unix_socket_dir =\nauth_type = trust\nauth_file = ${users}\n${settings}\n`,
    );
    // It refuses to run as root.
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    if (user.uid) chownSync(installation.folder, user.uid, user.gid);
    const pooler = spawn(PGBOUNCER, [config], { ...user, stdio: "ignore" });
    onTestFinished(async () => void (pooler.kill("SIGKILL") && (await once(pooler, "close"))));
    url.port = String(port);
    // Several server connections stand ready, as in a pool that is in use.
    await eventually(() => Promise.all([1, 2, 3].map(() => query(url.href, "select pg_sleep(0.1)"))));
    installation.env.HOLDPOINT_DATABASE_URL = url.href;
    return installation;
  }

  it.each(["pool_mode = transaction", "pool_mode = transaction\nserver_round_robin = 1", "pool_mode = statement"])(
    "F3: the refusal names the pooler, with %j",
    async (settings) => {
      const { run, serve } = await pooled(settings);
      const advice = /pooler.*transaction.*session mode/;
      expect(await run(["agent", "add", "support"])).toMatchObject({ code: 1, stderr: expect.stringMatching(advice) });
      await expect(serve()).rejects.toThrow(advice);
    },
  );

  it("works in session mode, where a pause still tells whether a server is running", async () => {
    const { cli, serve } = await pooled("pool_mode = session");
    const node = await serve();
    await cli("agent", "add", "support");
    expect(await cli("pause")).toMatchObject({ serverRunning: true });
    await node.kill();
    expect(await cli("pause")).toMatchObject({ serverRunning: false });
  });
});
