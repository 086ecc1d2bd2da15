// Each way in for a large body: its time at 4 MiB against 1 MiB, and what small submissions suffer meanwhile.
import { Connection, connectAs, REQUESTS, type Reply, requestIn } from "./connection";
import { mail, policyFor } from "./mail";
import { elapsed, figure, median, report, slowestDuring } from "./measure";
import { REVIEWER, session, startGate, startTarget } from "./stage";

const MIB = 2 ** 20;
const ROUNDS = 3;
const CLAIM = "a-claim-of-the-agent";

/** Nearly that many bytes of JSON. */
export function table(bytes: number): string {
  const row = (n: number): object => ({ id: 1_000_000 + n, name: "A row of the export", price: 10.5 });
  return JSON.stringify(Array.from({ length: Math.floor(bytes / 58) }, (_, n) => row(n)));
}

/** Gets ready, and returns the work to time. */
type Way = (rows: string, n: number) => Promise<() => Promise<Reply>>;

export async function large(): Promise<void> {
  let answer = "";
  const target = await startTarget(() => answer);
  const server = await startGate(policyFor(target), { HOLDPOINT_SECRET_CRM: "a-secret-to-look-for" });
  const { key } = await server.addAgent("bench");
  const { token } = await server.addUser(REVIEWER, "reviewer");
  const visit = await session(server);
  const once = (connection: Connection, method: string, path: string, body = "", expected = ""): Promise<Reply> =>
    connection.send(method, path, body, expected).finally(() => connection.close());
  const post = (path: string, body: string, expected = "", secret = key): Promise<Reply> =>
    once(connectAs(server.url, secret), "POST", `/api/v1${path}`, body, expected);
  const submit = (rows: string, n: number): Promise<Reply> =>
    post(
      "/requests",
      `{"action":"table.import","run":"r${n}","payload":{"n":${n},"rows":${rows}}}`,
      "pending_approval",
    );
  const mcpHeaders = { authorization: `Bearer ${key}`, accept: "application/json, text/event-stream" };

  const ways: Record<string, Way> = {
    "A submission": async (rows, n) => () => submit(rows, n),
    "A scan": async (rows) => {
      const body = JSON.stringify({ text: rows.replaceAll('"', " ") });
      return () => post("/scan", body, "findings");
    },
    "A result": async (rows, n) => {
      const { id } = requestIn(
        await post("/requests", JSON.stringify({ ...mail(n), action: "web.search", claim: CLAIM })),
      );
      return () => post(`/requests/${id}/result`, `{"claim":"${CLAIM}","ok":true,"result":${rows}}`, "completed");
    },
    "A target's answer": async (rows, n) => {
      answer = rows;
      return () => post("/requests?wait=30", JSON.stringify({ ...mail(n), action: "note.create" }), "completed");
    },
    "A run's input": async (rows, n) => () =>
      once(connectAs(server.url, key), "PUT", `/api/v1/runs/r${n}`, `{"input":${rows}}`),
    "A step": async (rows, n) => () => post(`/runs/r${n}/steps`, `{"kind":"tool","name":"read","content":${rows}}`),
    "A run's output": async (rows, n) => () => post(`/runs/r${n}/finish`, `{"output":${rows}}`, "succeeded"),
    "An edit": async (rows, n) => {
      const { id, digest } = requestIn(await submit("[]", n));
      const body = `{"decision":"approve","digest":"${digest}","payload":{"n":${n},"rows":${rows}}}`;
      return () => post(`/requests/${id}/decision`, body, '"status":"approved"', token);
    },
    "An MCP call": async (rows, n) => {
      const params = `{"name":"note__create","arguments":{"subject":"Restart ${n}","rows":${rows}}}`;
      const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
      return () => once(new Connection(server.url, mcpHeaders), "POST", "/mcp?wait=0", body, "pending_approval");
    },
    "A request's page": async (rows, n) => {
      const { id } = requestIn(await submit(rows, n));
      // The browser fetches a large request once it has the page.
      return async () => {
        await once(visit(), "GET", `/requests/${id}`);
        return once(visit(), "GET", `/inbox/review/${id}`, "", "A row of the export");
      };
    },
  };

  const tables = [table(MIB), table(4 * MIB)];
  let serial = 0;
  for (const [name, way] of Object.entries(ways)) {
    const small = connectAs(server.url, key);
    const [times, slowest] = [[[], []], []];
    await (await way(tables[0], serial++))();
    for (let round = 0; round < ROUNDS; round++) {
      for (const [size, rows] of tables.entries()) {
        const work = await way(rows, serial++);
        const timed = async (): Promise<unknown> => times[size].push(await elapsed(work));
        const wait = await slowestDuring(timed, () => small.post(REQUESTS, mail(serial++)));
        if (size === 1) slowest.push(wait);
      }
    }
    small.close();
    const [one, four] = times.map(median);
    report(
      `${name}: time for each byte at 4 MiB against 1 (${figure(one)} ms, ${figure(four)} ms)`,
      four / one / 4,
      "×",
      { atMost: 1.5 },
    );
    report(`${name}: the slowest small submission meanwhile`, median(slowest), "ms", { atMost: 100 });
  }
}
