// What the gate adds to a read of the reference MCP server, as the real client sees it.

import { closeSync, fsyncSync, openSync, readFileSync, writeSync } from "node:fs";
import { endianness } from "node:os";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { startEverything } from "@/tests/mcp/everything";
import { freePort } from "@/tests/support/ports.mjs";
import { elapsed, percentile, report } from "./measure";
import { afterPart, folderOnDisk, startGate } from "./stage";

const WARM_UP = 1000;
const ROUNDS = 1000;
const TURN = 50;

const policyFor = (url) => `
connectors:
  all: {type: mcp, url: "${url}"}
actions:
  all.echo: {readOnly: true}
rules:
  - {id: reads, action: all.echo, effect: allow}
`;

async function connect(url, headers = {}) {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  await client.listTools();
  return client;
}

async function echo(client, name, round) {
  const result = await client.callTool({ name, arguments: { message: `ticket ${round}` } });
  if (result.content[0].text !== `Echo: ticket ${round}`) throw new Error(`Unexpected: ${JSON.stringify(result)}`);
}

const FRAME_BYTES = 24 + 2048;

/** The header of SQLite's WAL index counts commits and frames. With `synchronous=FULL`, each commit is one sync. */
function walOf(data) {
  const header = readFileSync(join(data, "holdpoint.db-shm"));
  const read = (offset) => header[`readUInt32${endianness()}`](offset);
  return { commits: read(8), frames: read(16) };
}

/** The time of a sync alone, after as many bytes as it has to flush. */
function timeSync(file, bytes, round) {
  writeSync(file, Buffer.alloc(bytes, round), 0, bytes, (round % TURN) * bytes);
  const start = performance.now();
  fsyncSync(file);
  return performance.now() - start;
}

export async function mcp(): Promise<void> {
  const data = folderOnDisk();
  const upstream = await startEverything(await freePort());
  afterPart(upstream.stop);
  const server = await startGate(policyFor(upstream.url), { HOLDPOINT_DATA: data });
  const file = openSync(join(data, "sync"), "w");
  afterPart(() => closeSync(file));
  const { key } = await server.addAgent("bench");
  const direct = await connect(upstream.url);
  const gated = await connect(`${server.url}/mcp`, { authorization: `Bearer ${key}` });
  const times = { direct: [], gated: [], sync: [] };
  let commits = 0;
  let commitBytes = FRAME_BYTES;
  // They take turns, so that whatever else the machine does slows all three alike.
  for (let first = 0; first < WARM_UP + ROUNDS; first += TURN) {
    const rounds = Array.from({ length: TURN }, (_, offset) => first + offset);
    const before = walOf(data);
    for (const round of rounds) times.gated.push(await elapsed(() => echo(gated, "all__echo", round)));
    const after = walOf(data);
    commits += after.commits - before.commits;
    // The log starts over after a checkpoint.
    if (after.frames > before.frames) {
      commitBytes = Math.round((after.frames - before.frames) / (after.commits - before.commits)) * FRAME_BYTES;
    }
    for (const round of rounds) times.direct.push(await elapsed(() => echo(direct, "echo", round)));
    for (const round of rounds) times.sync.push(timeSync(file, commitBytes, round));
  }
  const middle = (samples) => percentile(samples.slice(WARM_UP), 0.5);
  const syncs = Math.round(commits / (WARM_UP + ROUNDS));
  const added = middle(times.gated) - middle(times.direct);
  report("A direct MCP read over HTTP, median", middle(times.direct), "ms");
  report("  what the gate adds to it", added, "ms");
  report(`  of that, ${syncs} disk syncs`, syncs * middle(times.sync), "ms");
  report("  beyond its disk syncs", added - syncs * middle(times.sync), "ms", { atMost: 3 });
  await Promise.all([direct.close(), gated.close()]);
}
