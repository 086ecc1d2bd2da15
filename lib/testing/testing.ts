// `holdpoint/testing`: the real gate in the test's own process. It is built into dist/testing.js.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Exact, parseExact } from "@/lib/model/json";
import { isUnderWay } from "@/lib/model/status";
import type { Call } from "@/lib/model/types/call";
import type { Actor, UserActor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import type { StartTestGate, TestGate, TestRequest } from "@/lib/model/types/test-kit";
import { sweepDeadlines } from "@/lib/operations/execution/sweep";
import { addAgent } from "@/lib/operations/identity/add-agent";
import { addUser } from "@/lib/operations/identity/add-user";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { decideRequest } from "@/lib/operations/requests/decide";
import { getRequest } from "@/lib/operations/requests/get";
import { listRequests } from "@/lib/operations/requests/list";
import { submitRequest } from "@/lib/operations/requests/submit";
import type { Gate } from "@/lib/records/gate";
import { renderRequest } from "@/lib/records/requests/render";
import { createLog } from "@/lib/server/log";
import { serve } from "@/lib/server/serve";
import { readSettings } from "@/lib/server/settings";
import { standIns } from "./stand-ins";

const ADMIN: Actor = { kind: "cli" };
const REVIEWER: UserActor = { kind: "user", email: "reviewer@example.com", role: "reviewer" };
const SETTLE_MS = 60_000;

const parsed = (view: RequestView): TestRequest => JSON.parse(renderRequest(view));

/** Asks again after each commit, until there is an answer. */
async function eventually<Value>(
  gate: Gate,
  what: string,
  timeoutMs: number,
  ask: () => Promise<Value | undefined>,
): Promise<Value> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const unlisten = gate.changes.listen(wake);
    const timer = setTimeout(wake, deadline - performance.now());
    try {
      const value = await ask();
      if (value !== undefined) return value;
      if (performance.now() >= deadline) throw new Error(`Waited ${timeoutMs} ms for ${what}.`);
      await woken;
    } finally {
      clearTimeout(timer);
      unlisten();
    }
  }
}

function settled(gate: Gate, { id }: { id: string }): Promise<TestRequest> {
  return eventually(gate, `request ${id} to run`, SETTLE_MS, async () => {
    const view = await getRequest(gate, REVIEWER, { id });
    return view.call !== null && isUnderWay(view) ? undefined : parsed(view);
  });
}

async function allRequests(gate: Gate, status?: string): Promise<TestRequest[]> {
  const views: RequestView[] = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await listRequests(gate, REVIEWER, { status, cursor, limit: 1000 });
    views.push(...page.items);
    cursor = page.next;
  }
  return views.reverse().map(parsed);
}

/** A gate on throw-away data, whose connectors are recording stand-ins. It reads no variable and reaches no target. */
export const startTestGate: StartTestGate = async ({ policy, policyFile, agent = "agent", respond } = {}) => {
  if (policy !== undefined && policyFile !== undefined) throw new TypeError("Give policy or policyFile, not both.");
  const text = policyFile === undefined ? policy : readFileSync(policyFile, "utf8");
  const folder = mkdtempSync(join(tmpdir(), "holdpoint-testing-"));
  const calls: Call[] = [];
  let skippedMs = 0;
  const running = await serve({
    settings: readSettings({ HOLDPOINT_DATA: folder, PORT: "0", NODE_ENV: "test" }),
    log: createLog("error"),
    transports: standIns(calls, respond),
    openPages: async () => async (_incoming, outgoing) => void outgoing.writeHead(404).end("A test gate has no pages."),
    now: () => Date.now() + skippedMs,
  });
  const { gate, url } = running;
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopping ??= running.stop().finally(() => rmSync(folder, { recursive: true, force: true }));
    return stopping;
  };
  const decide = async (input: {
    id: string;
    decision: string;
    digest?: string;
    note?: string;
    payload?: Exact;
  }): Promise<TestRequest> => settled(gate, await decideRequest(gate, REVIEWER, input));

  try {
    if (text !== undefined) await applyPolicy(gate, ADMIN, { text });
    await addUser(gate, ADMIN, { email: REVIEWER.email, role: REVIEWER.role });
    const { key } = await addAgent(gate, ADMIN, { name: agent });
    const actor = await authenticate(gate, key);
    return {
      url,
      key,
      calls,
      submit: async (body) => settled(gate, (await submitRequest(gate, actor, { body: JSON.stringify(body) })).request),
      requests: () => allRequests(gate),
      held: (timeoutMs = 3000) =>
        eventually(
          gate,
          "a request to be held",
          timeoutMs,
          async () => (await allRequests(gate, "pending_approval"))[0],
        ),
      approve: ({ id, digest }, note) => decide({ id, decision: "approve", digest, note }),
      edit: ({ id, digest }, payload, note) =>
        decide({ id, decision: "approve", digest, note, payload: parseExact(JSON.stringify(payload)) }),
      reject: ({ id }, note) => decide({ id, decision: "reject", note }),
      async advance(ms) {
        skippedMs += ms;
        await sweepDeadlines(gate);
      },
      stop,
      [Symbol.asyncDispose]: stop,
    } satisfies TestGate;
  } catch (error) {
    await stop();
    throw error;
  }
};
