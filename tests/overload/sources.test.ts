import { request } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "@/lib/api/capacity";
import { addUser } from "@/lib/operations/identity/add-user";
import { signIn } from "@/lib/operations/identity/sign-in";
import { countTry } from "@/lib/records/identity/tries";
import { readSettings } from "@/lib/server/settings";
import { addressList, sourceOf } from "@/lib/server/sources";
import { times, until } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate } from "@/tests/support/gate";

/** Each source may have four unanswered, and all together 32. */
const limits = { ...LIMITS, open: 256 };

/** Pages that answer with the source that they were told, and keep `/slow` waiting. */
async function startPages(env = {}) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const entered = [];
  const openPages = async () => async (incoming, outgoing) => {
    if (incoming.url === "/slow") {
      entered.push(incoming.url);
      await released;
    }
    outgoing.end(incoming.headers["x-forwarded-for"]);
  };
  const { url } = await startGate("sqlite", { env, options: { limits, openPages } });
  onTestFinished(() => release());
  const statuses = [];
  const ask = (localAddress, { method = "POST", path = "/", claims = undefined } = {}) =>
    new Promise((resolve, reject) => {
      const headers = claims ? { "x-forwarded-for": claims } : {};
      request(url + path, { method, localAddress, headers, agent: false }, async (reply) =>
        resolve([reply.statusCode, await text(reply)]),
      )
        .on("error", reject)
        .end();
    });
  const flood = (count, from, options = (_) => ({})) =>
    times(count, async (n) => statuses.push((await ask(from(n), { path: "/slow", ...options(n) }))[0]));
  const refused = (count) => until(() => expect(statuses).toEqual(Array(count).fill(429)));
  return { ask, flood, refused, release, entered };
}

// Other systems answer on 127.0.0.1 alone, unless they are set up for more.
describe.runIf(process.platform === "linux")("visitors", () => {
  test.each(["POST", "GET"])("one source's flood of %s turns only it away, whoever it says it is", async (method) => {
    const { ask, flood, refused, release, entered } = await startPages();
    const flooding = flood(
      40,
      () => "127.0.0.2",
      (n) => ({ method, claims: `192.0.2.${n}` }),
    );
    await refused(36);
    expect(await ask("127.0.0.3", { method, claims: "127.0.0.2" })).toEqual([200, "127.0.0.3"]);
    expect((await ask("127.0.0.2", { method }))[0]).toBe(429);
    expect(entered).toHaveLength(2);
    release();
    await flooding;
  });

  test("behind a trusted proxy, its clients are told apart and cannot pass for others", async () => {
    const { ask, flood, refused, release } = await startPages({ HOLDPOINT_TRUSTED_PROXIES: "127.0.0.2, ::1" });
    const flooding = flood(
      10,
      () => "127.0.0.2",
      (n) => ({ claims: `198.51.100.${n}, 192.0.2.1` }),
    );
    await refused(6);
    expect(await ask("127.0.0.2", { claims: "192.0.2.2" })).toEqual([200, "192.0.2.2"]);
    expect(await ask("127.0.0.3", { claims: "192.0.2.1" })).toEqual([200, "127.0.0.3"]);
    release();
    await flooding;
  });

  test("many sources get no more than the total, and the sign-in page still loads", async () => {
    const { ask, flood, refused, release, entered } = await startPages();
    const flooding = flood(40, (n) => `127.0.0.${n + 2}`);
    await refused(8);
    await until(() => expect(entered).toHaveLength(4));
    expect((await ask("127.0.0.2", { method: "GET" }))[0]).toBe(200);
    release();
    await flooding;
    expect(entered).toHaveLength(32);
  });
});

test.each([
  ["::ffff:192.0.2.1", undefined, "192.0.2.1"],
  ["::ffff:10.0.0.1", "192.0.2.1", "192.0.2.1"],
  ["10.0.0.1", "198.51.100.1, 192.0.2.1:4711, 10.9.9.9", "192.0.2.1"],
  ["10.0.0.1", "192.0.2.1, unknown", "10.0.0.1"],
  ["10.0.0.1", undefined, "10.0.0.1"],
  ["fd00::1", "[2001:DB8:0:0:1::2]:443", "2001:db8:0:0::"],
  ["2001:db8::5:6:7:8:9", "192.0.2.1", "2001:db8:0:5::"],
  ["fe80::1%eth0", undefined, "fe80:0:0:0::"],
  [undefined, "192.0.2.1", ""],
])("a request from %s that was forwarded for %s has the source %j", (remoteAddress, forwarded, source) => {
  const incoming = { socket: { remoteAddress }, headers: { "x-forwarded-for": forwarded } };
  expect(sourceOf(incoming, addressList(["10.0.0.0/8", "fd00::1"]))).toBe(source);
});

test.each(["proxy.example.com", "10.0.0.0/33", "true"])("%s as a trusted proxy stops the start", (value) => {
  expect(() => readSettings({ HOLDPOINT_TRUSTED_PROXIES: value })).toThrow("must be IP addresses or ranges");
});

describe.each(ENGINES)("guesses at one account on %s", (engine) => {
  test("make only their source wait, until so many sources guess that the further ones wait together", async () => {
    const { gate } = await startGate(engine, { options: { now: () => 1_800_000_000_000 } });
    const [email, password] = ["boss@example.com", "correct horse battery"];
    await addUser(gate, CLI, { email, role: "admin", password });
    const attempt = (source, given = "wrong") =>
      signIn(gate, { email, password: given, source: `192.0.2.${source}` }).then(
        () => "signed in",
        ({ code }) => code,
      );
    const guess = (source) => gate.store.write((tx) => countTry(tx, email, `192.0.2.${source}`, gate.now()));
    await times(4, () => guess(1));
    expect(await attempt(1)).toBe("unauthenticated");
    expect(await attempt(1, password)).toBe("throttled");
    expect(await attempt(2, password)).toBe("signed in");

    for (let n = 0; n < 10; n++) await guess(n);
    expect(await attempt(20, password)).toBe("throttled");
    expect(await attempt(0, password)).toBe("signed in");
  });
});
