// The same work on a small and a large database, in turns.
import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, connectAs, decide, REQUESTS, type Reply, requestIn } from "./connection";
import { bodyOf, type Filled, startFilled } from "./fill";
import { figure, forSeconds, inTurns, reportRatio } from "./measure";
import { folderOnDisk, type Options, REVIEWER, session, startDatabase, startTarget } from "./stage";

const SMALL = 1000;
const AT_MOST = 1.5;
const SECONDS_PER_ROW = 3;
/** Few enough that the small database fills a page too, and no filter gains by having less to send. */
const LIMIT = 5;

/** Each row's filters are measured alone and in every combination. Those of the second find nothing together. */
const LIST_FILTERS = [
  ["status=pending_approval", "agent=support", "action=order.refund", "run=run-0"],
  ["status=rejected", "agent=research", "action=order.refund"],
  ["status=blocked", "agent=support", "action=email.send"],
  ["status=outcome_unknown", "agent=support"],
];
const AUDIT_FILTERS = [
  ["agent=support", "action=order.refund", "outcome=approved", `person=${REVIEWER}`],
  ["agent=research", "action=order.refund", "outcome=rejected"],
  ["agent=support", "action=email.send", "outcome=blocked"],
  ["from=2020-01-01", "to=2099-01-01", "agent=support"],
];
const SEARCHES = ["q=parcel", "q=parcel&agent=support", "q=nowhere"];
const PAGES = `/ /?agent=billing /?action=email.send /requests/ID /attention /runs /runs?agent=support&run=run-0 /jobs
  /usage /audit /audit?agent=support /audit?request=ID /grants /channels /policy /agents /agents/support /people`;

function combinations(rows: string[][]): string[] {
  const subsets = (filters: string[]): string[][] =>
    Array.from({ length: 2 ** filters.length }, (_, bits) => filters.filter((_, n) => (bits >> n) & 1));
  return [...new Set(rows.flatMap(subsets).map((subset) => subset.join("&")))];
}

type Side = Filled & { id: string };

/** A connection lasts for one row, because the server closes those that are idle. */
async function compare(
  name: string,
  rounds: number,
  connections: Connection[],
  work: (connection: Connection, side: number, round: number) => unknown,
): Promise<void> {
  const works = connections.map((connection, side) => (round: number) => work(connection, side, round));
  reportRatio(name, await inTurns(rounds, works, forSeconds(SECONDS_PER_ROW)), AT_MOST);
  for (const connection of connections) connection.close();
}

async function writes(sides: Side[]): Promise<void> {
  const held: Reply[][] = [[], []];
  const first = Date.now();
  const agents = sides.map(({ server, keys }) => connectAs(server.url, keys.support));
  await compare("Submit", 300, agents, async (agent, side, round) => {
    held[side].push(await agent.post(REQUESTS, bodyOf(first + round, { action: "order.refund" }), "pending_approval"));
  });
  const reviewers = sides.map(({ server, token }) => connectAs(server.url, token));
  await compare("Decide", held[0].length, reviewers, (reviewer, side, round) => decide(reviewer, held[side][round]));
}

async function reads(sides: Side[], name: string, path: string, queries: string[]): Promise<void> {
  for (const query of queries) {
    const reviewers = sides.map(({ server, token }) => connectAs(server.url, token));
    await compare(`${name} ${query.replace(REVIEWER, "…")}`.trim(), 60, reviewers, (reviewer, side) =>
      reviewer.get(`${path}?limit=${LIMIT}&${query.replace("ID", sides[side].id)}`),
    );
  }
}

async function pages(sides: Side[]): Promise<void> {
  const sessions = [await session(sides[0].server), await session(sides[1].server)];
  for (const path of PAGES.split(/\s+/)) {
    const visitors = sessions.map((connect) => connect());
    await compare(`Page ${path}`, 18, visitors, (visitor, side) => visitor.get(path.replace("ID", sides[side].id)));
  }
}

/** Usage figures and the search index trail the log, and a reader brings them up to date. */
async function settle(filled: Filled): Promise<Side> {
  const reviewer = connectAs(filled.server.url, filled.token);
  await reviewer.get("/api/v1/usage");
  while (!(await reviewer.get("/api/v1/audit?q=nowhere")).raw.includes('"unsearched":0')) await sleep(1);
  const { id } = requestIn(await reviewer.get(`${REQUESTS}?status=pending_approval&limit=1`));
  reviewer.close();
  return { ...filled, id };
}

async function sideBySide({ requests }: Options, largeFolder: string, urls: string[] = []): Promise<void> {
  const target = await startTarget();
  const large = await settle(await startFilled(target, requests, largeFolder, urls[1]));
  const sides = [await settle(await startFilled(target, SMALL, folderOnDisk(), urls[0])), large];
  console.log(
    `The time at ${figure(requests)} requests against that at ${figure(SMALL)}; a tenth of them are pending.`,
  );
  await reads(sides, "List", REQUESTS, combinations(LIST_FILTERS));
  await reads(sides, "Audit", "/api/v1/audit", [...combinations(AUDIT_FILTERS), "request=ID", ...SEARCHES]);
  await pages(sides);
  await writes(sides);
}

export function flat(options: Options): Promise<void> {
  return sideBySide(options, options.keep ?? folderOnDisk());
}

export async function flatOnPostgres(options: Options): Promise<void> {
  const url = await startDatabase();
  if (url) await sideBySide(options, folderOnDisk(), [url, await startDatabase()]);
}
