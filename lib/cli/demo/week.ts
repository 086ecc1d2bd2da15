import { DAY, HOUR } from "@/lib/model/time";
import type { Actor } from "@/lib/model/types/identity";
import { addAgent } from "@/lib/operations/identity/add-agent";
import { addUser } from "@/lib/operations/identity/add-user";
import { authenticate } from "@/lib/operations/identity/authenticate";
import { watchJobs } from "@/lib/operations/jobs/watch";
import { collectNews } from "@/lib/operations/notify/collect";
import { deliverNext } from "@/lib/operations/notify/deliver";
import { queueDigest } from "@/lib/operations/notify/digest";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { foldUsage } from "@/lib/operations/usage/fold";
import { closeGate, type Gate, openGate } from "@/lib/records/gate";
import { localUrl, type Settings } from "@/lib/server/settings";
import { createTransports } from "@/lib/transports/transports";
import { policyFor } from "./policy";
import { planWeek, type Stage } from "./scenes";
import { Agenda } from "./stage";
import type { Targets } from "./targets";

const CLI: Actor = { kind: "cli" };
const REVIEWER = "sample-reviewer@example.com";
const ROUND_MS = 2 * HOUR;

/** What a server's workers would do. */
async function doDuties(gate: Gate): Promise<void> {
  await watchJobs(gate);
  await foldUsage(gate);
  await collectNews(gate);
  await queueDigest(gate);
  for (const channel of await gate.store.read.dueChannels(gate.now())) while (await deliverNext(gate, channel));
}

/** Applies the policy a week ago, and lives through that week on a moved clock. No server may run meanwhile. */
export async function playSampleWeek(
  { location, env, publicUrl, host, port }: Settings,
  targets: Targets,
): Promise<Stage["cast"]> {
  const end = Date.now();
  const agenda = new Agenda(end - 7 * DAY, end);
  const gate = await openGate({
    location: { ...location, throwAway: true },
    transports: createTransports(env),
    publicUrl: publicUrl ?? localUrl(host, port),
    now: agenda.now,
  });
  const hire = async (name: string): Promise<Actor> => authenticate(gate, (await addAgent(gate, CLI, { name })).key);
  try {
    await applyPolicy(gate, CLI, { text: policyFor(targets) });
    await addUser(gate, CLI, { email: REVIEWER, role: "reviewer" });
    const cast = {
      assistant: await hire("sample-assistant"),
      billing: await hire("sample-billing"),
      devops: await hire("sample-devops"),
      reviewer: { kind: "user", email: REVIEWER, role: "reviewer" } as const,
    };
    planWeek({ gate, agenda, targets, cast });
    // The last round is at the very end, so that the server finds no downtime.
    for (let at = end; at > agenda.now(); at -= ROUND_MS) agenda.plan(at, () => doDuties(gate));
    await agenda.play();
    return cast;
  } finally {
    await closeGate(gate);
  }
}
