import type { AgentRow } from "@/db/rows";
import type { Store } from "@/db/store";
import type { Tx } from "@/db/writer";
import { Problem } from "@/lib/model/problem";
import { iso } from "@/lib/model/time";
import type { Actor, AgentActor } from "@/lib/model/types/identity";
import type { Policy, Scope } from "@/lib/policy/policy";
import type { Comparison } from "./grants/likeness";
import { loadComparisons } from "./grants/shapes";

/** Policy, keys and switches as of one `configVersion`. */
export interface Config {
  version: number;
  policy: Policy;
  policyText: string;
  /** 0 while no policy has been applied. */
  policyVersion: number;
  paused: boolean;
  /** By the hash of their key. */
  keys: Map<string, AgentActor>;
  /** Those that are not revoked, by name. */
  agents: Map<string, AgentConfig>;
  /** By agent, for those with an open grant. Whether a grant still holds is asked under the lock. */
  comparisons: Map<string, Comparison>;
}

export interface AgentConfig {
  row: AgentRow;
  scope: Scope | undefined;
}

export function isPaused(config: Config, agent: string): boolean {
  return config.paused || Boolean(config.agents.get(agent)?.row.paused);
}

export function isForcedDry(config: Config, agent: string): boolean {
  return config.agents.get(agent)?.row.dryRun === 1;
}

/** Keeps the compiled scope where it has not changed. */
export async function agentConfig(row: AgentRow, before?: AgentConfig): Promise<AgentConfig> {
  if (before?.row.scope === row.scope && before.row.scopeWhen === row.scopeWhen) return { row, scope: before.scope };
  if (row.scope === "[]" && row.scopeWhen === null) return { row, scope: undefined };
  const { compileScope } = await import("@/lib/policy/scope");
  return { row, scope: compileScope({ actions: JSON.parse(row.scope), when: row.scopeWhen }) };
}

/** What was prepared before the lock no longer fits what is stored. */
export class Stale extends Error {}

export function isStale(tx: Tx, config: Config): boolean {
  return tx.state.configVersion !== config.version;
}

/** Makes every node's cached copy stale. */
export function touchConfig(tx: Tx): void {
  tx.state.configVersion++;
}

export function unknownKey(): Problem {
  return new Problem("unauthenticated", "The key or token is unknown or revoked.");
}

export function workingKey(config: Config, hash: string, now: number): AgentActor {
  const agent = config.keys.get(hash);
  if (!agent) throw unknownKey();
  if (agent.keyExpiresAt === null || agent.keyExpiresAt > now) return agent;
  throw new Problem(
    "unauthenticated",
    `The key expired at ${iso(agent.keyExpiresAt)}. An admin can give this agent a new one.`,
  );
}

const MAX_ROUNDS = 50;

export class ConfigCache {
  /** Possibly stale: good only for work that checks its version under the lock. */
  cached: Config | undefined;
  readonly #store: Store;
  readonly #now: () => number;
  #loading: { version: number; config: Promise<Config> } | undefined;

  constructor(store: Store, now: () => number) {
    this.#now = now;
    this.#store = store;
  }

  /** Reflects every change that was committed before the call. */
  async current(): Promise<Config> {
    const { configVersion: version, paused } = await this.#store.read.state();
    if (this.cached?.version === version) return this.cached;
    if (this.#loading?.version !== version) this.#loading = { version, config: this.#load(version, paused > 0) };
    return this.#loading.config;
  }

  /** Runs work that prepares before the lock, and runs it again for as long as the lock finds it `Stale`. */
  async use<Result>(actor: Actor, work: (config: Config) => Promise<Result>): Promise<Result> {
    let config = this.cached ?? (await this.current());
    for (let round = 0; round < MAX_ROUNDS; round++) {
      if (actor.kind === "agent") workingKey(config, actor.keyHash, this.#now());
      try {
        return await work(config);
      } catch (error) {
        if (!(error instanceof Stale)) throw error;
      }
      config = await this.current();
    }
    throw new Problem("unavailable", "Policy or keys keep changing. Try again.", { retryAfterSeconds: 1 });
  }

  // The version is read before the data, so a copy can be labelled too old, which is harmless, but never too new.
  async #load(version: number, paused: boolean): Promise<Config> {
    try {
      const { read } = this.#store;
      const [stored, keys, agents] = await Promise.all([read.policy(), read.agentKeys(), read.agents()]);
      const active = agents.filter((agent) => agent.revokedAt === null);
      const configs = await Promise.all(active.map((row) => agentConfig(row, this.cached?.agents.get(row.name))));
      const policyText = stored?.text ?? "";
      const config: Config = {
        version,
        policy: this.cached?.policyText === policyText ? this.cached.policy : await compileStored(policyText),
        policyText,
        policyVersion: stored?.version ?? 0,
        paused,
        keys: new Map(
          keys.map((key) => [
            key.hash,
            { kind: "agent", name: key.agent, keyHash: key.hash, keyExpiresAt: key.expiresAt },
          ]),
        ),
        agents: new Map(configs.map((agent) => [agent.row.name, agent])),
        comparisons: await loadComparisons(read, this.#now()),
      };
      // A load that a later one has overtaken must not bring back keys that are out of date.
      if (this.#loading?.version === version) this.cached = config;
      return config;
    } finally {
      if (this.#loading?.version === version) this.#loading = undefined;
    }
  }
}

async function compileStored(text: string): Promise<Policy> {
  // Most commands never judge a request, and start faster without the compilers.
  const { compileKept } = await import("@/lib/policy/draft");
  try {
    return compileKept(text);
  } catch (error) {
    const problem = new Problem("unavailable", "This version cannot read the stored policy. An admin must apply one.");
    problem.cause = (error as Error).message;
    throw problem;
  }
}
