import { sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { layoutOf, rowsPerPiece } from "@/db/columns";
import { type Connection, type Engine, LOCK_TIMEOUT_MS, type Transactions, Undone } from "@/db/engine";
import type { TableName } from "@/db/rows";
import { WaitingIndex } from "@/db/waiting-index";
import { CHANNEL, LISTEN, resolveConnection } from "./connect";
import { tables } from "./schema";
import { postgresSearch } from "./search";

/** "hold" in ASCII. Advisory locks are per database, so installations on one server do not meet. */
const WRITE_LOCK = 0x686f6c64;
const RECONNECT_MS = 1000;

// Every query has an index, but a plan made while a table was empty would scan it for as long as it is cached.
const READ_SESSION = "set enable_seqscan = off; set jit = off";
// A node that freezes inside a transaction loses the lock, and a commit is on disk whatever the server's default.
const WRITE_SESSION = `${READ_SESSION};
  set lock_timeout = ${LOCK_TIMEOUT_MS};
  set idle_in_transaction_session_timeout = ${LOCK_TIMEOUT_MS};
  select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'`;

function connect(client: pg.Pool | pg.Client, waiting: Connection["waiting"]): Connection {
  const inserts = new Map<string, { name: string; text: string; keys: string[] }>();
  const inserter = (table: TableName, onConflict: string): { name: string; text: string; keys: string[] } => {
    const { target, keys, types } = layoutOf(tables, table);
    const arrays = types.map((type, position) => `$${position + 1}::${type}[]`).join(", ");
    const text = `insert into ${target} select * from unnest(${arrays}) ${onConflict}`;
    return { name: `insert${inserts.size}`, text, keys };
  };
  const each: Connection["each"] = (name) => sql`json_array_elements_text(${sql.placeholder(name)}::json)`;
  return {
    db: drizzle(client),
    tables,
    waiting,
    each,
    anyOf: (column, name) =>
      sql`${column} = any(array(select value::${sql.raw(column.getSQLType())} from ${each(name)}))`,
    async insert(table, rows, onConflict = "") {
      const insert = inserts.get(table + onConflict) ?? inserter(table, onConflict);
      inserts.set(table + onConflict, insert);
      const values = insert.keys.map((key) => rows.map((row: Record<string, unknown>) => row[key]));
      await client.query({ name: insert.name, text: insert.text, values });
    },
    exec: async (statements) => void (await client.query(statements)),
    async execUntimed(statements) {
      // The driver takes 0 for "as the connection has it", so this is the longest that a timer can hold.
      const query = { text: `set local statement_timeout = 0; ${statements}`, query_timeout: 2 ** 31 - 1 };
      await client.query(query);
    },
    hasTable: async (name) => (await client.query("select to_regclass($1) as id", [name])).rows[0].id !== null,
    search: postgresSearch(client),
    async shred(keys) {
      await client.query(
        `delete from contents using unnest($1::bigint[], $2::bigint[], $3::text[]) as gone (request, entry, name)
          where (contents.request, contents.entry, contents.name) = (gone.request, gone.entry, gone.name)`,
        [keys.map(({ request }) => request), keys.map(({ entry }) => entry), keys.map(({ name }) => name)],
      );
    },
  };
}

export async function openPostgres(url: string): Promise<Engine> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const options: pg.ClientConfig = { ...(await resolveConnection(url)), types };
  const pool = new pg.Pool({ ...options, max: 6, onConnect: (client) => client.query(READ_SESSION) });
  // An idle connection that breaks is replaced on the next query; without a listener it would end the process.
  pool.on("error", () => {});
  const waiting = { index: new WaitingIndex(), reader: (): Connection => reader };
  const reader = connect(pool, waiting);

  const clients = new Set<pg.Client>();
  const drop = (client: pg.Client): void => {
    if (clients.delete(client)) client.end().catch(() => {});
  };
  const open = async (session: string): Promise<pg.Client> => {
    const client = new pg.Client({ ...options, pipeline: true });
    clients.add(client);
    client.on("error", () => drop(client));
    try {
      await client.connect();
      await client.query(session);
      return client;
    } catch (error) {
      drop(client);
      throw error;
    }
  };

  let writer: { client: pg.Client; connection: Connection; pipelined: Connection } | undefined;
  let closed = false;
  const listen = (hint: () => void): void => {
    if (closed) return;
    const again = (): void => void setTimeout(listen, RECONNECT_MS, hint).unref();
    open(LISTEN).then((client) => client.on("notification", hint).once("end", again), again);
  };

  /** The faults of the statements that nobody has waited for. */
  let sent: Promise<Error | undefined>[] = [];
  const send = async (statement: Promise<void>): Promise<void> =>
    void sent.push(statement.then(() => undefined).catch((error: Error) => error));
  const lock = async (): Promise<NonNullable<typeof writer>> => {
    if (!writer || !clients.has(writer.client)) {
      const client = await open(WRITE_SESSION);
      const connection = connect(client, waiting);
      const insert: Connection["insert"] = (...values) => send(connection.insert(...values));
      writer = {
        client,
        connection,
        pipelined: { ...connection, insert, exec: (text) => send(connection.exec(text)) },
      };
    }
    sent = [];
    // At a stricter level the snapshot would date from before the lock was won.
    await writer.client.query(`begin isolation level read committed; select pg_advisory_xact_lock(${WRITE_LOCK})`);
    return writer;
  };
  const transactions: Transactions = {
    begin: async () => (await lock()).connection,
    async commit(announce) {
      // A statement that failed before it left has not aborted the transaction, so the commit cannot travel with it.
      const fault = (await Promise.all(sent)).find((error) => error !== undefined);
      if (fault) throw new Undone(fault.message);
      // In a failed transaction COMMIT rolls back without an error; the statement before it is what fails then.
      await writer?.client.query(`${announce ? `notify ${CHANNEL}` : "select"}; commit`);
    },
    async rollback() {
      const client = writer?.client;
      if (client && clients.has(client)) await client.query("rollback").catch(() => drop(client));
    },
  };
  const hurried: Transactions = { ...transactions, begin: async () => (await lock()).pipelined };

  return {
    name: "postgres",
    reader,
    ...transactions,
    hurried,
    overlaps: true,
    listen,
    async *snapshot(selections) {
      const client = await open("begin isolation level repeatable read read only");
      try {
        for (const selection of selections) {
          const { table, select } = selection;
          await client.query(`declare "${table}" no scroll cursor for ${select}`);
          for (;;) {
            const { rows } = await client.query(`fetch ${rowsPerPiece(table)} from "${table}"`);
            if (rows.length === 0) break;
            yield { selection, rows };
          }
        }
      } finally {
        drop(client);
      }
    },
    // Old row versions are for the server's own vacuum to reuse.
    scrub: async () => true,
    flush: async () => {},
    requireFiles() {},
    async check() {
      const { rows } = await pool.query("select current_setting('fsync') as fsync");
      return rows[0].fsync === "on" ? [] : ["The server runs with fsync off, so a power cut can lose commits."];
    },
    async close() {
      closed = true;
      for (const client of clients) drop(client);
      await pool.end();
    },
  };
}
