// The entry of the thread that runs a busy server's transactions. It is built into dist/sqlite-thread.js.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import Database from "better-sqlite3";

export interface Setup {
  file: string;
  pragmas: string;
}

/** A statement's number, its values, and its text if the number is new or now stands for another. */
export type Step = [statement: number, values: unknown[], text?: string];

/** The rows of the last step, or the fault that ended the steps and how many had run before it. */
export type Reply = { rows: unknown[] } | { fault: string; done: number };

const port = parentPort as MessagePort;
const { file, pragmas } = workerData as Setup;
const client = new Database(file, { timeout: 0, fileMustExist: true });
client.exec(pragmas);

const texts: string[] = [];
const statements: (Database.Statement | undefined)[] = [];

function execute([number, values]: Step): unknown[] {
  const text = texts[number] as string;
  // After a fault the transaction is gone, and SQLite would commit each later statement by itself.
  if (!client.inTransaction && !text.startsWith("begin")) throw new Error("The transaction has ended.");
  statements[number] ??= client.prepare(text);
  const statement = statements[number];
  if (statement.reader) return statement.raw().all(...values);
  statement.run(...values);
  return [];
}

function executeAll(steps: Step[]): Reply {
  for (const [number, , text] of steps) {
    if (text === undefined) continue;
    texts[number] = text;
    statements[number] = undefined;
  }
  let done = 0;
  try {
    let rows: unknown[] = [];
    for (; done < steps.length; done++) rows = execute(steps[done] as Step);
    return { rows };
  } catch (error) {
    // At once, so that the lock is free again. Should this fail too, the thread ends, and its connection with it.
    if (client.inTransaction) client.exec("rollback");
    return { fault: (error as Error).message, done };
  }
}

port.on("message", (steps: Step[] | null) => {
  if (steps) return port.postMessage(executeAll(steps));
  client.close();
  port.close();
});
port.postMessage({ rows: [] } satisfies Reply);
