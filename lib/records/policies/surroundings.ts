import type { Actor } from "@/lib/model/types/identity";
import type { Trust } from "@/lib/policy/studies";
import type { Surroundings } from "@/lib/policy/warnings";
import type { Gate } from "@/lib/records/gate";

const RECENT_REQUESTS = 5000;

/** The secrets, agents, actions and people that a draft's names are checked against. */
export async function loadSurroundings({ store, transports }: Gate, actor: Actor): Promise<Surroundings> {
  const q = store.read;
  const agents = (await q.agents()).filter(({ revokedAt }) => revokedAt === null);
  const approvers = (await q.users()).filter(({ revokedAt, role }) => revokedAt === null && role !== "auditor");
  return {
    secrets: { names: [...transports.secretsByName().keys()], where: actor.kind === "cli" ? "shell" : "server" },
    names: {
      agents: agents.map(({ name }) => name),
      actions: await q.recentActions(RECENT_REQUESTS),
      approvers: approvers.map(({ email }) => email),
    },
  };
}

/** What a draft's use of secrets is held against; null for the command line, whose user can read them anyway. */
export async function loadTrust({ store, transports }: Gate, actor: Actor): Promise<Trust | null> {
  if (actor.kind === "cli") return null;
  return {
    commandLineText: (await store.read.newestPolicyBy("cli")) ?? "",
    secretNames: [...transports.secretsByName().keys()],
  };
}
