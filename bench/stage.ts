import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium, type Page } from "@playwright/test";
import { findBrowser } from "@/scripts/browser.mjs";
import { createDatabase, startPostgres } from "@/tests/support/postgres.mjs";
import { PASSWORD, startServer } from "@/tests/support/server";
import { listen } from "@/tests/support/targets";
import { Connection } from "./connection";

export type Server = Awaited<ReturnType<typeof startServer>>;

export interface Options {
  /** Real calls, to be sent in place of the made-up ones. */
  calls: { action: string; payload: object }[] | undefined;
  /** The folder that keeps the large database between runs. */
  keep: string | undefined;
  requests: number;
  minutes: number;
}

export const REVIEWER = "reviewer@example.com";

const cleanUps: (() => unknown)[] = [];

export function afterPart(cleanUp: () => unknown): void {
  cleanUps.unshift(cleanUp);
}

export async function endPart(): Promise<void> {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
}

/** In the home folder, because a temporary one may live in memory, where syncing costs nothing. */
export function folderOnDisk(): string {
  const folder = mkdtempSync(join(homedir(), ".holdpoint-bench-"));
  afterPart(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The built server, until the part ends. */
export async function startGate(policy: string, env: Record<string, string> = {}): Promise<Server> {
  const server = await startServer({ policy, env: { ...env, HOLDPOINT_DATA: env.HOLDPOINT_DATA ?? folderOnDisk() } });
  afterPart(server.stop);
  return server;
}

/** The URL of an empty database on a PostgreSQL server of its own. */
export async function startDatabase(): Promise<string | undefined> {
  const postgres = await startPostgres();
  if (!postgres) return void console.log("PostgreSQL is not installed, so it was not measured.");
  afterPart(postgres.remove);
  return createDatabase(postgres.url);
}

/** What a connector calls. A path such as `/404` gives that status. */
export async function startTarget(answer = (): string => '{"id":1}'): Promise<string> {
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) =>
    request.resume().on("end", () => {
      response.statusCode = Number(request.url.slice(1, 4)) || 200;
      response.end(answer());
    }),
  );
  const { port } = await listen(server);
  afterPart(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${port}`;
}

export async function startBrowser(): Promise<Browser> {
  const browser = await chromium.launch({ executablePath: findBrowser() });
  afterPart(() => browser.close());
  return browser;
}

export async function signIn(browser: Browser, { url }: Server): Promise<Page> {
  const page = await browser.newPage({ baseURL: url });
  page.setDefaultTimeout(120_000);
  await page.goto("/sign-in");
  await page.getByLabel("Email").fill(REVIEWER);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}

/** Returns the way to connect with the reviewer's session. The browser is gone by then, and costs nothing. */
export async function session(server: Server): Promise<() => Connection> {
  const browser = await startBrowser();
  const cookies = await (await signIn(browser, server)).context().cookies();
  await browser.close();
  return () => new Connection(server.url, { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join("; ") });
}
