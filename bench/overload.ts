// Floods a server of its own in one way after another, and measures what a reviewer and another agent notice of it.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { dial, message } from "@/tests/overload/sockets";
import { elapsed, percentile, report } from "./measure";
import { startGate } from "./stage";

const CONNECTIONS = 2000;
/** What the server leaves unread lies in the senders' socket buffers, on the same machine. */
const LARGE_SENDERS = 64;
const SECONDS = 4;
const GIVE_UP_MS = 15_000;

let serial = 0;
const small = () => ({ action: "order.refund", run: `run-${serial >> 4}`, payload: { order: serial++ } });
const large = () => ({ action: "file.write", payload: { text: "A line of the file. ".repeat(200_000) } });
const submission = (secret, body = small()) =>
  message("POST", "/api/v1/requests", { secret, body: JSON.stringify(body) });

/** The sign-in form as a browser without scripts sends it. */
async function signInForm(url) {
  const page = await (await fetch(`${url}/sign-in`)).text();
  const hidden = [...page.matchAll(/<input type="hidden" name="([^"]+)"(?: value="([^"]*)")?/g)];
  return async (email, password) => {
    const form = new FormData();
    for (const [, name, value = ""] of hidden) form.set(name, value.replaceAll("&quot;", '"'));
    form.set("email", email);
    form.set("password", password);
    const encoded = new Response(form);
    return { headers: { "content-type": encoded.headers.get("content-type") }, body: await encoded.text() };
  };
}

/** Each gives the number of connections, and what one of them sends: at first, and again after every answer. */
const FLOODS = {
  "one agent": ({ key }) => ({ next: () => submission(key) }),
  "one agent, pipelined": ({ key }) => ({ connections: 200, first: () => submission(key).repeat(500) }),
  "unknown keys": () => ({ next: () => submission("unknown") }),
  MCP: ({ key }) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
    const headers = { accept: "application/json, text/event-stream" };
    return { next: () => message("POST", "/mcp", { secret: key, body, headers }) };
  },
  pings: ({ pingPath }) => ({ next: () => message("GET", pingPath) }),
  "the sign-in page": () => ({ next: () => message("GET", "/sign-in") }),
  "sign-ins": async ({ form }) => {
    const { headers, body } = await form("guest@example.com", "not the password");
    return { next: () => message("POST", "/sign-in", { headers, body: body.replace("guest", `guest${serial++}`) }) };
  },
  "4 MiB bodies": ({ key }) => {
    const bytes = Buffer.from(submission(key, large()));
    return { connections: LARGE_SENDERS, next: () => bytes };
  },
  // No overload: the memory that such bodies take in any case.
  "4 MiB bodies, one by one": ({ key }) => ({ connections: 1, next: () => submission(key, large()) }),
  "4 MiB bodies that stall": ({ key }) => {
    const bytes = Buffer.from(submission(key, large()).slice(0, -1));
    return { connections: LARGE_SENDERS, first: () => bytes };
  },
  "headers that stall": () => ({ first: () => "GET /api/v1/health HTTP/1.1\r\nhost: 127" }),
  "unread answers": async (agent) => {
    const paths = ["/api/v1/requests", `/api/v1/requests/${(await agent.submit(large())).id}`];
    return { connections: 200, deaf: true, first: () => message("GET", paths[serial++ % 2], { secret: agent.key }) };
  },
  "unread exports": async ({ submit, auditor }) => {
    for (let count = 0; count < 3; count++) await submit(large());
    return { connections: 200, deaf: true, first: () => message("GET", "/api/v1/audit/export", { secret: auditor }) };
  },
  "waiting calls": async ({ key, submit }) => {
    const path = `/api/v1/requests/${(await submit(small())).id}?wait=55`;
    return { connections: 9000, next: () => message("GET", path, { secret: key }) };
  },
};

export async function measure(name) {
  const server = await startGate("maxPending: 10000000\njobs: {nightly: {agent: other, every: 1d}}");
  const sockets = [];
  try {
    const [flooder, other, reviewer, auditor] = await Promise.all([
      server.addAgent("flooder"),
      server.addAgent("other"),
      server.addUser("reviewer@example.com", "reviewer"),
      server.addUser("auditor@example.com", "auditor"),
    ]);
    const form = await signInForm(server.url);
    const signIn = { method: "POST", redirect: "manual", ...(await form(reviewer.email, reviewer.password)) } as const;
    const cookies = (await fetch(`${server.url}/sign-in`, signIn)).headers.getSetCookie();
    const headers = { cookie: cookies.map((cookie) => cookie.split(";")[0]).join("; ") };
    const inbox = async () => {
      const reply = await fetch(server.url, { headers, redirect: "manual" });
      await reply.text();
      if (reply.status !== 200) throw new Error(`The inbox answered ${reply.status}.`);
    };
    await inbox();
    const pingPath = new URL(
      (await server.addUser("admin@example.com", "admin").then((admin) => admin.get("/jobs"))).body.items[0].pingUrl,
    ).pathname;
    const flood = await FLOODS[name]({ ...flooder, auditor: auditor.token, pingPath, form });
    const { connections = CONNECTIONS, next, first = next, deaf } = flood;

    const statuses = {};
    for (let count = 0; count < connections; count++) {
      const heard = (status) => {
        statuses[status] = (statuses[status] ?? 0) + 1;
        if (next) socket.write(next());
      };
      const socket = dial(server.url, deaf ? undefined : heard);
      socket.write(first());
      sockets.push(socket);
      if (count % 100 === 99) await sleep(10);
    }
    // It stands in the system's queue behind the flood's connections.
    const connecting = elapsed(() =>
      Promise.race([
        new Promise((resolve) => {
          sockets.push(dial(server.url, resolve));
          sockets.at(-1).write(message("GET", "/api/v1/requests?agent=other&limit=1", reviewer));
        }),
        sleep(GIVE_UP_MS, null, { ref: false }),
      ]),
    );
    const times = { submit: [], decide: [], inbox: [] };
    const timed = async (kind, work) =>
      times[kind].push(await elapsed(() => Promise.race([work(), sleep(GIVE_UP_MS, null, { ref: false })])));
    for (const end = performance.now() + SECONDS * 1000; performance.now() < end; await sleep(50)) {
      let request = null;
      await timed("submit", async () => (request = await other.submit(small())));
      if (request) await timed("decide", () => reviewer.approve(request));
      await timed("inbox", inbox);
    }
    const connected = await connecting;
    const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1]) / 1024;
    console.log(`Flood of ${name}, ${connections} connections, answered ${JSON.stringify(statuses)}`);
    report("  another agent submits, median", percentile(times.submit, 0.5), "ms", { atMost: 500 });
    report("  a reviewer decides, median", percentile(times.decide, 0.5) ?? GIVE_UP_MS, "ms", { atMost: 500 });
    report("  the inbox loads, median", percentile(times.inbox, 0.5), "ms", { atMost: 1000 });
    report("  the slowest of these", Math.max(...Object.values(times).flat()), "ms");
    report("  a reviewer's new connection, opened just after the flood's", connected, "ms");
    report("  memory at its peak", peak, "MB", { atMost: 300 });
  } finally {
    for (const socket of sockets) socket.destroy();
    await server.stop();
  }
}

export async function overload(): Promise<void> {
  for (const name of Object.keys(FLOODS)) await measure(name);
}
