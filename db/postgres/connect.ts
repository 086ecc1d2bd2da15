import pg from "pg";
import { LOCK_TIMEOUT_MS } from "@/db/engine";
import { Problem } from "@/lib/model/problem";
import { connectionCandidates } from "./tls";

export const CHANNEL = "holdpoint";
/** Every version's server keeps one connection whose only statement is this. Commands never send it. */
export const LISTEN = `listen ${CHANNEL}`;

const APPLICATION_NAME = "holdpoint";

const DEFAULTS: pg.ClientConfig = {
  keepAlive: true,
  fallback_application_name: APPLICATION_NAME,
  connectionTimeoutMillis: 5000,
  query_timeout: LOCK_TIMEOUT_MS + 5000,
};

async function connectWith(config: pg.ClientConfig): Promise<pg.Client> {
  const client = new pg.Client(config);
  // The query that is under way fails too. Without a listener, the event would end the process.
  client.on("error", () => {});
  try {
    await client.connect();
    return client;
  } catch (error) {
    client.end().catch(() => {});
    throw error;
  }
}

/** Connects in the first way that the URL allows and the server accepts. */
async function negotiate(url: string): Promise<{ client: pg.Client; config: pg.ClientConfig }> {
  const reasons = new Set<string | undefined>();
  for (const candidate of connectionCandidates(url)) {
    const config = { ...DEFAULTS, ...candidate };
    try {
      return { client: await connectWith(config), config };
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      reasons.add(message || code);
    }
  }
  throw new Error([...reasons].join("; "));
}

/**
 * Each connection must have one server process to itself. A pooler in transaction or statement mode gives two clients
 * the same process or, if it takes its processes in turn, gives one client two.
 */
async function requireOwnSessions(clients: pg.Client[]): Promise<void> {
  const processes: number[] = [];
  for (const client of clients.flatMap((client) => [client, client]))
    processes.push((await client.query("select pg_backend_pid() as pid")).rows[0].pid);
  const [first, firstAgain, second, secondAgain] = processes;
  if (first === firstAgain && second === secondAgain && first !== second) return;
  throw new Problem(
    "unusable_database",
    "The PostgreSQL address leads to a connection pooler, such as PgBouncer, in transaction or statement mode. Holdpoint needs sessions of its own. Use the database's direct address, or a pooler in session mode.",
  );
}

/** Finds the settings with which all connections are opened, and refuses a pooler that shares sessions. */
export async function resolveConnection(url: string): Promise<pg.ClientConfig> {
  const { client, config } = await negotiate(url);
  const clients = [client];
  try {
    clients.push(await connectWith(config));
    await requireOwnSessions(clients);
    return config;
  } finally {
    await Promise.all(clients.map((client) => client.end()));
  }
}

/** Whether a server is connected. Another role's statements are hidden, so its connections count by their name. */
export async function hasListener(url: string): Promise<boolean> {
  const { client } = await negotiate(url);
  try {
    const { rows } = await client.query(
      `select from pg_stat_activity where datname = current_database()
        and (query = $1 or (application_name = $2 and usename <> session_user and state is null))`,
      [LISTEN, APPLICATION_NAME],
    );
    return rows.length > 0;
  } finally {
    await client.end();
  }
}
