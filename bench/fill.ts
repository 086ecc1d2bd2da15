// An installation with a history, made through the API.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Connection, connectAs, decide, REQUESTS, type Reply, requestIn } from "./connection";
import { REVIEWER, type Server, startGate } from "./stage";

export const AGENTS = ["support", "billing", "devops", "research"];

export const policyFor = (target: string): string => `
maxPending: 10000000
ratePerKey: 1000000
expireAfter: never
limits:
  - {id: all, max: 10000000, per: 1h}
connectors:
  crm: {type: http, baseUrl: "${target}", concurrency: 256}
actions:
  order.refund: {schema: {type: object, required: [order, amount], properties: {amount: {type: number}}}}
  note.create: {connector: crm, call: "POST /orders/{order}/notes"}
  ticket.get: {connector: crm, call: "GET /404/{order}", readOnly: true}
  invoice.send: {connector: crm, call: "POST /500"}
  invoice.create: {connector: crm, call: "POST /invoices", resultSchema: {type: object, required: [number]}}
  offer.send: {expireAfter: 1s}
  report.build: {reportWithin: 7d}
rules:
  - {id: routine, action: [note.create, ticket.get, "invoice.*", report.build], effect: allow}
  - {id: drops, action: "*.drop", effect: block}
  - {id: huge, action: order.refund, when: "payload.amount > 10000", effect: block}
  - {id: words, action: "*", when: "text.matches('(?i)chargeback|lawyer')", effect: hold}
`;

export interface Filled {
  server: Server;
  keys: Record<string, string>;
  token: string;
}

interface Kind {
  action: string;
  fields?: object;
  amount?: number;
  wait?: number;
  next?(asked: Reply, agent: Connection, reviewer: Connection): Promise<unknown>;
}

const cancel = (asked: Reply, agent: Connection): Promise<Reply> =>
  agent.post(`${REQUESTS}/${requestIn(asked).id}/cancel`, "");

/** Of each hundred requests. */
const MIX: [share: number, Kind][] = [
  [7, { action: "order.refund" }],
  [3, { action: "email.send" }],
  [12, { action: "note.create", wait: 30 }],
  [2, { action: "ticket.get", wait: 30 }],
  [20, { action: "table.drop" }],
  [14, { action: "order.refund", amount: 20_000 }],
  [33, { action: "email.send", fields: { dryRun: true } }],
  [2, { action: "offer.send" }],
  [2, { action: "order.refund", next: (asked, _, reviewer) => decide(reviewer, asked) }],
  [2, { action: "order.refund", next: (asked, _, reviewer) => decide(reviewer, asked, "reject") }],
  [1, { action: "email.send", next: cancel }],
  [2, { action: "report.build", fields: { claim: "a-claim-of-the-agent" } }],
];
const KINDS = MIX.flatMap(([share, kind]) => Array<Kind>(share).fill(kind));

/** What needs a person does not pile up with the years, so only the first thousand have any. */
function kindOf(n: number): Kind {
  const kind = KINDS[(n * 37) % 100];
  if (n >= 1000 || kind.action !== "ticket.get" || n % 200 < 100) return kind;
  return { action: n % 400 < 200 ? "invoice.send" : "invoice.create", wait: 30 };
}

/** Half of all requests are the first agent's. The last never refunds, so some filters find nothing together. */
function agentOf(n: number, { action }: Kind): string {
  const agent = AGENTS[[0, 1, 0, 2, 0, 3, 0][(n >> 3) % 7]];
  return agent === "research" && action === "order.refund" ? "billing" : agent;
}

export function bodyOf(n: number, { action, amount = 19.9, fields }: Kind): object {
  const payload = { order: n, amount, message: `We are sorry about parcel P${n % 1000}.` };
  return { action, run: `run-${n >> 3}`, payload, ...fields };
}

async function fill({ server, keys, token }: Filled, count: number): Promise<void> {
  let next = 0;
  const client = async (): Promise<void> => {
    const open = new Map<string, { connection: Connection; usedAt: number }>();
    // The server closes a connection that is idle for long.
    const as = (secret: string): Connection => {
      let entry = open.get(secret);
      if (!entry || performance.now() - entry.usedAt > 10_000) {
        entry?.connection.close();
        entry = { connection: connectAs(server.url, secret), usedAt: 0 };
        open.set(secret, entry);
      }
      entry.usedAt = performance.now();
      return entry.connection;
    };
    while (next < count) {
      const n = next++;
      if (n > 0 && n % 100_000 === 0) console.error(`  filled ${n.toLocaleString("en")}`);
      const kind = kindOf(n);
      const agent = as(keys[agentOf(n, kind)]);
      const asked = await agent.post(kind.wait ? `${REQUESTS}?wait=${kind.wait}` : REQUESTS, bodyOf(n, kind));
      await kind.next?.(asked, agent, as(token));
    }
    for (const { connection } of open.values()) connection.close();
  };
  await Promise.all(Array.from({ length: Math.min(192, count / 50) }, client));
}

/** A server with that many requests, a tenth of them pending. A folder that was filled before is used as it is. */
export async function startFilled(target: string, count: number, folder: string, databaseUrl = ""): Promise<Filled> {
  const server = await startGate(policyFor(target), { HOLDPOINT_DATA: folder, HOLDPOINT_DATABASE_URL: databaseUrl });
  const note = join(folder, "bench.json");
  if (existsSync(note)) {
    const kept = JSON.parse(readFileSync(note, "utf8"));
    if (kept.count !== count) throw new Error(`${folder} was filled with ${kept.count} requests, not ${count}.`);
    return { server, keys: kept.keys, token: kept.token };
  }
  if ((await server.cli("agent", "list")).items?.length > 0)
    throw new Error(`${folder} holds an installation that the benchmark did not finish filling. Name an empty folder.`);
  const keys: Record<string, string> = {};
  for (const name of AGENTS) keys[name] = (await server.addAgent(name)).key;
  const { token } = await server.addUser(REVIEWER, "admin");
  await fill({ server, keys, token }, count);
  writeFileSync(note, JSON.stringify({ count, keys, token }), { mode: 0o600 });
  return { server, keys, token };
}
