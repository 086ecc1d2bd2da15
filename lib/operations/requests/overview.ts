import { requireReader } from "@/lib/model/permissions";
import type { Actor } from "@/lib/model/types/identity";
import type { Overview } from "@/lib/model/types/request";
import type { Gate } from "@/lib/records/gate";
import { brokenChannels } from "@/lib/records/notify/standing";
import { listSetAside } from "@/lib/records/quarantine";

export async function getOverview(gate: Gate, actor: Actor): Promise<Overview> {
  requireReader(actor);
  const { read } = gate.store;
  const config = await gate.config.current();
  const setAside = (await listSetAside(read, gate.now())).map(({ work }) => work).sort();
  const { paused } = await read.state();
  return {
    pending: (await read.queues()).reduce((total, queue) => total + queue.pending, 0),
    attention: (await read.attentionCount()) + (await read.stoppedRunCount()) + setAside.length,
    setAside,
    troubledJobs: await read.alarmedJobCount(),
    brokenChannels: (await brokenChannels(gate, config.policy)).length,
    paused: paused > 0,
    pauseEntry: paused,
    pausedAgents: [...config.agents.values()]
      .filter(({ row }) => row.paused)
      .map(({ row }) => ({ name: row.name, pauseEntry: row.paused })),
    hasAgents: config.agents.size > 0,
    hasDecisions: await read.hasDecisions(),
    hasPolicy: config.policyVersion > 0,
  };
}
