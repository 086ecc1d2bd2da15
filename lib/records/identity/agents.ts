import * as z from "zod";
import type { Queries } from "@/db/queries/queries";
import type { AgentRow, Row } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { grouped } from "@/lib/model/grouped";
import { Problem } from "@/lib/model/problem";
import { AGENT_KEY_PREFIX, newSecret } from "@/lib/model/secrets";
import { requireAsShown, type ShownValues } from "@/lib/model/shown";
import { iso, isoOrNull, SPANS } from "@/lib/model/time";
import type { AuditData } from "@/lib/model/types/audit";
import type { AgentView } from "@/lib/model/types/identity";
import { agentConfig } from "@/lib/records/config";

export const span = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^(\d{1,5}[smhd]|0)$/, "must be a duration such as 30m, 12h or 90d")
  .transform((text) => Number.parseInt(text, 10) * (SPANS[text.slice(-1)] ?? 0));

/** A field that is left out stays as it is; an empty `scope` or `when` lifts that part. */
export const confinement = {
  // Pages and commands print a scope with commas, so people type it that way.
  scope: z
    .array(z.string())
    .transform((lines) =>
      lines.flatMap((line) => line.replace(/,\s*$/, "").split(",")).map((pattern) => pattern.trim()),
    )
    .pipe(z.array(z.string()).max(200))
    .optional(),
  when: z
    .string()
    .trim()
    .max(10_000)
    .regex(/^[^\0]*$/, "must hold no NUL")
    .nullish(),
  dryRun: z.boolean().optional(),
};

type Confinement = z.output<z.ZodObject<typeof confinement>>;

/** The columns for those fields. Refuses a scope that does not compile. */
export async function confinementColumns({ scope, when, dryRun }: Confinement): Promise<Partial<AgentRow>> {
  const columns: Partial<AgentRow> = {};
  if (scope !== undefined) columns.scope = JSON.stringify(scope);
  if (when !== undefined) columns.scopeWhen = when || null;
  if (dryRun !== undefined) columns.dryRun = dryRun ? 1 : 0;
  await agentConfig({ scope: "[]", scopeWhen: null, ...columns } as AgentRow);
  return columns;
}

export function confinementData({ name, scope, scopeWhen, dryRun }: AgentRow): AuditData {
  return { agent: name, scope: JSON.parse(scope), when: scopeWhen, dryRun: dryRun === 1 };
}

/** Rules match names without regard to case, so two agents must differ in more than that. */
export async function agentNamed(q: Queries, name: string): Promise<AgentRow | undefined> {
  return (await q.agents()).find((agent) => agent.name.toLowerCase() === name.toLowerCase());
}

export async function activeAgent(q: Queries, name: string): Promise<AgentRow> {
  const agent = await agentNamed(q, name);
  if (agent?.revokedAt !== null) throw new Problem("not_found", `There is no active agent named ${name}.`);
  return agent;
}

/** Returns the key, which is stored only as a hash, and what the audit log may say about it. */
export async function issueKey(
  tx: Tx,
  agent: string,
  at: number,
  lifeMs?: number,
): Promise<{ key: string; data: AuditData }> {
  if (lifeMs === 0) throw new Problem("invalid_input", "expires must be longer than nothing.");
  const { value, hash, prefix } = newSecret(AGENT_KEY_PREFIX);
  const expiresAt = lifeMs === undefined ? null : at + lifeMs;
  await tx.q.saveAgentKey({ hash, agent, prefix, createdAt: at, expiresAt });
  return { key: value, data: { agent, key: prefix, expiresAt: isoOrNull(expiresAt) } };
}

/** Whoever has just been given a new key must not lose it to an admin who has not seen it. */
export async function requireKeyAsShown(q: Queries, agent: string, shown: ShownValues): Promise<void> {
  const newest = (await q.agentKeys()).find((key) => key.agent === agent)?.prefix ?? "";
  requireAsShown(shown, { prefix: [newest, `${agent} has been given a new key (${newest}…) meanwhile.`] });
}

export function works({ expiresAt }: Row<"agentKeys">, now: number): boolean {
  return expiresAt === null || expiresAt > now;
}

export async function agentViews(q: Queries, agents: AgentRow[], now: number): Promise<AgentView[]> {
  const names = agents.map((agent) => agent.name);
  const keysByAgent = grouped(await q.agentKeys(), (key) => key.agent);
  const pending = await q.pendingCounts(names);
  const lastRequests = new Map((await q.lastRequestTimes(names)).map(({ agent, at }) => [agent, at]));
  return agents.map(({ name, scope, scopeWhen, dryRun, paused, createdAt, revokedAt }) => {
    const keys = keysByAgent.get(name) ?? [];
    const working = keys.some((key) => works(key, now)) ? "active" : "expired";
    return {
      name,
      state: revokedAt !== null ? "revoked" : paused ? "paused" : working,
      pauseEntry: paused,
      prefix: keys[0]?.prefix ?? "",
      expiresAt: isoOrNull(keys[0]?.expiresAt),
      scope: JSON.parse(scope),
      when: scopeWhen,
      dryRun: dryRun === 1,
      pending: pending.get(name) ?? 0,
      lastRequestAt: isoOrNull(lastRequests.get(name)),
      createdAt: iso(createdAt),
    };
  });
}
