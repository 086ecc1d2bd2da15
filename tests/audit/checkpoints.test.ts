import { execFile } from "node:child_process";
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { CHAIN_START, hashEntry } from "@/lib/model/chain";
import { findCheckpoints, findPublicKeys, requireSigned } from "@/lib/model/checkpoint";
import { DAY, HOUR, MINUTE } from "@/lib/model/time";
import { makeCheckpoint } from "@/lib/operations/audit/checkpoint";
import { inspectCheckpoints } from "@/lib/operations/audit/inspect-checkpoints";
import { listAudit } from "@/lib/operations/audit/list";
import { getPublicKey } from "@/lib/operations/audit/public-key";
import { signWhenDue } from "@/lib/operations/audit/sign-when-due";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { withoutWorkers } from "@/tests/execution/world";
import { startChannels, TYPES } from "@/tests/notify/support";
import { emptyInstallation } from "@/tests/operating/installation";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate, startNode } from "@/tests/support/gate";
import { exportLines, startWithLog } from "./support";

/** The entries with their chain computed anew, as someone who can write the database could. */
function rechained(entries) {
  let prev = CHAIN_START;
  return entries.map((entry, index) => {
    const linked = { ...entry, seq: index + 1, prev };
    prev = hashEntry({ ...linked, request: entry.request ?? null, data: JSON.stringify(entry.data) });
    return { ...linked, hash: prev };
  });
}

async function rewriteDatabase(world) {
  const entries = (await exportLines(world)).map((line) => JSON.parse(line));
  const forged = rechained(entries.with(0, { ...entries[0], actor: "system" }));
  const updates = forged.map(
    ({ seq, actor, prev, hash }) =>
      `update audit set actor = '${actor}', prev = '${prev}', hash = '${hash}' where seq = ${seq};`,
  );
  await world.sql(`${updates.join("")} update state set hash = '${forged.at(-1).hash}'; delete from signing`);
}

const latest = async (gate) => (await gate.store.read.signing()).checkpoint;
const newest = async (gate) => (await listAudit(gate, CLI, {})).items[0];

describe.each(ENGINES)("checkpoints on %s", (engine) => {
  test("the server signs a log that has grown once an hour, with a key that only its owner can read", async () => {
    const { gate, folder, ask, news, hooks, apply } = await startChannels(engine);
    await apply("", ["webhook"], ", events: [audit.*]");
    const signed = async (ms) => {
      await news(ms);
      expect(await signWhenDue(gate)).toBeNull();
      await news();
      return hooks().filter(({ type }) => type === "audit.checkpoint");
    };
    expect(await signed(0)).toMatchObject([{ data: { checkpoint: await latest(gate), seq: 5 } }]);
    expect(statSync(join(folder, "checkpoint.key")).mode & 0o777).toBe(0o600);
    await ask();
    expect(await signed(50 * MINUTE)).toHaveLength(1);
    expect(await signed(11 * MINUTE)).toHaveLength(2);
    expect(await signed(2 * HOUR)).toHaveLength(2);
  });

  test("a rewritten log is not signed, people hear of it once, and only the command can accept it", async () => {
    const world = await startChannels(engine);
    const { gate, news, verify, reviewer } = world;
    const { checkpoint } = await makeCheckpoint(gate, CLI);
    await news();
    await rewriteDatabase(world);
    expect(await verify()).toMatchObject({ ok: false, problem: expect.stringContaining("rewritten") });
    for (let round = 0; round < 2; round++) expect(await signWhenDue(gate)).toMatchObject({ code: "log_contradicted" });
    expect([await news(), await latest(gate)]).toEqual([["The audit log is no longer signed"], null]);
    expect(await inspectCheckpoints(gate, CLI)).toMatchObject({ result: "failed" });
    await expect(makeCheckpoint(gate, reviewer.actor)).rejects.toThrow("not those that were signed");
    const admin = { ...reviewer.actor, role: "admin" };
    await expect(makeCheckpoint(gate, admin, { acceptLog: true })).rejects.toMatchObject({ code: "forbidden" });

    const { seq } = await makeCheckpoint(gate, CLI, { acceptLog: true });
    expect(await newest(gate)).toMatchObject({ seq, type: "checkpoint.log_accepted", data: { givenUp: [checkpoint] } });
    expect([await signWhenDue(gate), await verify()]).toMatchObject([null, { ok: true, unvouched: 0 }]);
  });

  test("an older or damaged checkpoint in the database does not make a node forget its own", async () => {
    const { gate, sql, addAgent } = await startGate(engine);
    const older = await makeCheckpoint(gate, CLI);
    await addAgent("billing");
    const { hash } = await makeCheckpoint(gate, CLI);
    for (const stored of [older.checkpoint, "damaged"]) {
      await sql(`update signing set checkpoint = '${stored}'`);
      expect(await signWhenDue(gate)).toBeNull();
      expect([await latest(gate), readFileSync(gate.signingFiles.last, "utf8")]).toEqual(
        Array(2).fill(expect.stringContaining(hash)),
      );
    }
  });

  test("a log that was cut short, or changed after the checkpoint, is not signed", async () => {
    withoutWorkers();
    const { gate, sql, addAgent } = await startGate(engine);
    const { seq } = await makeCheckpoint(gate, CLI);
    await addAgent("billing");
    await sql(`update audit set actor = 'system' where seq = ${seq + 1}`);
    await expect(makeCheckpoint(gate, CLI)).rejects.toThrow(`entry ${seq + 1} was changed`);
    await sql(`delete from audit where seq >= ${seq}; delete from signing;
      update state set seq = ${seq - 1}, hash = (select hash from audit where seq = ${seq - 1})`);
    await expect(makeCheckpoint(gate, CLI)).rejects.toThrow(`it ends at entry ${seq - 1}`);
  });

  test("a node without the key makes none, raises no alarm while another signs, and signs once it is given the key", async () => {
    const { gate, env, folder, clock, addAgent } = await startGate(engine);
    const { keyId } = await makeCheckpoint(gate, CLI);
    const key = join(folder, "elsewhere.key");
    const other = (await startNode({ ...env, HOLDPOINT_CHECKPOINT_KEY: key }, clock)).gate;
    await addAgent("billing");
    clock.advance(1.5 * HOUR);
    expect(await signWhenDue(other)).toMatchObject({ code: "other_key", message: expect.stringContaining(keyId) });
    expect(await inspectCheckpoints(other, CLI)).toMatchObject({ result: "warning" });
    expect([existsSync(key), (await newest(gate)).type]).toEqual([false, "agent.added"]);
    clock.advance(HOUR);
    await signWhenDue(other);
    expect(await newest(gate)).toMatchObject({ type: "checkpoint.refused", data: { code: "other_key" } });
    writeFileSync(key, "not a key");
    await expect(getPublicKey(other, CLI)).rejects.toThrow("not an Ed25519 private key");
    writeFileSync(key, readFileSync(join(folder, "checkpoint.key")));
    expect(await makeCheckpoint(other, CLI)).toMatchObject({ keyId });
  });
});

test("what arrives in each kind of channel is a checkpoint as it is, and one that has not asked gets one a day", async () => {
  const world = await startChannels("sqlite", { types: TYPES, policy: "digest: off" });
  const { gate, apply, pass, mail, slack, ntfy, webhook, addAgent } = world;
  const arrived = () => [
    mail.messages.map(({ raw }) => String(raw)),
    ...[slack, ntfy, webhook].map(({ taken }) => taken.map(({ body }) => body)),
  ];
  const signed = [];
  for (const name of ["one", "two", "three"]) {
    await addAgent(name);
    signed.push(await makeCheckpoint(gate, CLI));
    await pass(HOUR);
  }
  expect(arrived().map(({ length }) => length)).toEqual([1, 1, 1, 1]);
  await pass(DAY);
  const expectLast = ({ checkpoint, publicKey }) => {
    for (const messages of arrived()) {
      const found = findCheckpoints(messages.at(-1), "the message");
      requireSigned(found, findPublicKeys(publicKey, "the key"));
      expect(found.map(({ text }) => text)).toEqual([checkpoint]);
    }
  };
  expectLast(signed[2]);

  await apply("", TYPES);
  await world.ask();
  await pass(MINUTE);
  const before = mail.messages.length;
  const inDigest = await makeCheckpoint(gate, CLI);
  await pass(DAY);
  expect((await world.mails()).slice(before).map(({ subject }) => subject)).not.toContainEqual(
    expect.stringContaining("checkpoint"),
  );
  const digests = arrived().map((messages) => messages.findLast((text) => text.includes("Digest")));
  for (const text of digests)
    expect(findCheckpoints(text, "the digest")).toMatchObject([{ text: inDigest.checkpoint }]);
});

test("an export, the public key and a checkpoint expose all damage, to the command and to the lines in the docs", async () => {
  const world = await startWithLog("sqlite");
  const { checkpoint, publicKey, seq } = await makeCheckpoint(world.gate, CLI);
  await world.addAgent("later");
  const entries = (await exportLines(world)).map((line) => JSON.parse(line));
  const { folder, run, env } = await emptyInstallation("sqlite");
  const save = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const script = save("check.mjs", /```js\n(.*?)```/s.exec(readFileSync("docs/audit.md", "utf8"))[1]);
  const [key, signed] = [save("key.pem", publicKey), save("checkpoint.txt", `${checkpoint}\n`)];
  const linesOf = (log) => log.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  const verify = (...args) => run(["audit", "verify", ...args]);
  async function check(log, withCheckpoint = signed) {
    const file = save("log.jsonl", linesOf(log));
    const [{ code, stdout, stderr }, byDocs] = await Promise.all([
      verify(file, "--key", key, "--checkpoint", withCheckpoint),
      promisify(execFile)(process.execPath, [script, file, key, withCheckpoint]).then(
        () => 0,
        ({ code }) => code,
      ),
    ]);
    expect(byDocs).toBe(code);
    return `${code} ${stdout}${stderr}`;
  }

  expect(await check(entries)).toMatch(new RegExp(`^0 .*checkpoint: ${seq}\\. .*not vouched for: 1\\.`, "s"));
  const changed = entries.with(5, { ...entries[5], actor: "user:boss@example.com" });
  expect(await check(changed)).toMatch(/^1 Entry 6 was changed/);
  for (const forged of [changed, entries.toSpliced(5, 1), entries.toSpliced(5, 2, entries[6], entries[5])])
    expect(await check(rechained(forged))).toMatch(new RegExp(`^1 Entry ${seq} .* rewritten`));
  expect(await check(entries.slice(0, seq - 1))).toMatch(new RegExp(`^1 Entry ${seq} is missing`));
  const moved = checkpoint.replace(entries[seq - 1].hash, rechained(changed)[seq - 1].hash);
  expect(await check(rechained(changed), save("forged.txt", moved))).toMatch(/^1 .*signature is wrong/);

  const robbed = entries.with(4, { ...entries[4], contents: { ...entries[4].contents, payload: undefined } });
  expect(await check(robbed)).toMatch(/^1 Entry 5 lacks a content, and no erasure names it/);
  const lenient = [[], ["--key", key, "--checkpoint", signed, "--allow-absent"]];
  for (const args of lenient)
    expect(JSON.parse((await verify(join(folder, "log.jsonl"), "--json", ...args)).stdout)).toMatchObject({
      ok: true,
      absent: 1,
    });
  const excuse = { ...entries.at(-1), type: "request.erased", data: { parts: ["payloads"], entries: "5" } };
  expect(await check(rechained([...robbed, excuse]))).toMatch(/^1 Entry 5 lacks a content, and no signed erasure/);

  await eraseRequest(world.gate, CLI, { id: world.rejected.id, confirm: true });
  const afterErasure = (await exportLines(world)).map((line) => JSON.parse(line));
  await world.addAgent("after-the-export");
  expect(await check(afterErasure)).toContain(`audit checkpoint --entry ${afterErasure.length}`);
  const upToExport = await makeCheckpoint(world.gate, CLI, { entry: String(afterErasure.length) });
  expect(await check(afterErasure, save("later.txt", upToExport.checkpoint))).toMatch(/^0 .*not vouched for: 0/s);
  await expect(makeCheckpoint(world.gate, CLI, { entry: 99 })).rejects.toThrow("no entry 99");

  const asSaved = (name, text) => save(name, `\uFEFF\n${text}\n\n`.replaceAll("\n", "\r\n"));
  const log = asSaved("log.jsonl", linesOf(entries));
  const saved = await verify(log, "--key", asSaved("k", publicKey), "--checkpoint", asSaved("c", checkpoint), "--json");
  expect(JSON.parse(saved.stdout)).toMatchObject({ ok: true, entries: seq + 1, unvouched: 1 });
  expect((await verify(log, "--checkpoint", signed)).stderr).toContain("Give both");
  expect((await verify(log, "--key", key, "--checkpoint", checkpoint.slice(0, -1))).stderr).toContain("cut short");
  expect((await verify(log, "--key", signed, "--checkpoint", signed)).stderr).toContain("no Ed25519 public key");
  expect(existsSync(env.HOLDPOINT_DATA)).toBe(false);
});

test("a restored backup asks for its key, and after a change of key both keys check their checkpoints", async () => {
  const [first, second] = await Promise.all([emptyInstallation("sqlite"), emptyInstallation("sqlite")]);
  await first.cli("agent", "add", "support");
  const { publicKey } = await first.cli("audit", "key");
  const old = await first.cli("audit", "checkpoint");
  const file = join(first.folder, "backup.db");
  await first.cli("backup", file);
  await second.cli("restore", file);
  expect((await second.run(["audit", "checkpoint"])).stderr).toContain(`signed with the key ${old.keyId}`);
  const [from, to] = [first, second].map(({ env }) => join(env.HOLDPOINT_DATA, "checkpoint.key"));
  renameSync(from, to);
  expect(await second.cli("audit", "checkpoint")).toMatchObject({ publicKey });

  const fresh = await first.cli("audit", "checkpoint", "--new-key");
  const args = [
    "audit",
    "verify",
    "--checkpoint",
    old.checkpoint,
    "--checkpoint",
    fresh.checkpoint,
    `--key=${fresh.publicKey}`,
  ];
  expect((await first.run(args)).stderr).toContain(`names the key ${old.keyId}`);
  expect(await first.cli(...args, `--key=${publicKey}`)).toMatchObject({ ok: true, unvouched: 0 });
});
