import { asc, desc, eq } from "drizzle-orm";
import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { Row, StateRow } from "@/db/rows";
import { statement } from "./statement";

/** The state row, policies, agents and their keys. */
export function configQueries({ db, tables, insert }: Connection) {
  const { state, policies, agents, agentKeys } = tables;
  const readState = statement(() => db.select().from(state));
  return {
    state: async (): Promise<StateRow> => (await readState())[0] as StateRow,
    saveState: (row: StateRow): Promise<void> => insert("state", [row], replacing(tables, "state", "id")),

    /** The given version, or the newest. */
    async policy(version?: number): Promise<Row<"policies"> | undefined> {
      const chosen = version === undefined ? undefined : eq(policies.version, version);
      return (await db.select().from(policies).where(chosen).orderBy(desc(policies.version)).limit(1))[0];
    },
    insertPolicy: (row: Row<"policies">): Promise<void> => insert("policies", [row]),

    agents: async (): Promise<Row<"agents">[]> => db.select().from(agents).orderBy(asc(agents.name)),
    saveAgent: (row: Row<"agents">): Promise<void> =>
      insert("agents", [row], replacing(tables, "agents", "name", ["created_at"])),
    agentKeys: async (): Promise<Row<"agentKeys">[]> => db.select().from(agentKeys).orderBy(desc(agentKeys.createdAt)),
    saveAgentKey: (row: Row<"agentKeys">): Promise<void> =>
      insert("agentKeys", [row], replacing(tables, "agentKeys", "hash")),
    deleteAgentKeys: async (agent: string): Promise<void> =>
      void (await db.delete(agentKeys).where(eq(agentKeys.agent, agent))),
  };
}
