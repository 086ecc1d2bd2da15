import { conditionCompiler } from "./conditions";
import { listCalls, registerCallCredentials } from "./declared-calls";
import { choice, count, expiry, keep, list, mapping, section, timezone } from "./fields";
import { idReader } from "./ids";
import type { Connections, Policy } from "./policy";
import { readActions, undeclaredActions } from "./read-actions";
import { NOTIFICATION_KEYS, readNotifications } from "./read-channels";
import { readAnswerConditions, readConnectors } from "./read-connectors";
import { GUARD_KEYS, readGuards } from "./read-guards";
import { readJobs } from "./read-jobs";
import { readLimits } from "./read-limits";
import { readModels } from "./read-models";
import { readRules } from "./read-rules";
import { indexRules } from "./rule-index";
import { Source } from "./source";
import { toolSchemaCompiler } from "./tool-schemas";

// A heading with nothing under it is null, as it is when every entry has been commented out.
const PARTS = {
  connectors: mapping.nullish(),
  actions: mapping.nullish(),
  rules: list.nullish(),
  limits: list.nullish(),
  agents: mapping.nullish(),
  models: mapping.nullish(),
  jobs: mapping.nullish(),
};

export const FILE = section({
  default: choice(["hold", "block"]).optional(),
  ...PARTS,
  expireAfter: expiry.optional(),
  maxPending: count(1_000_000_000).optional(),
  timezone: timezone.optional(),
  retention: section({ payloads: keep.optional(), results: keep.optional() }).nullish(),
  ...GUARD_KEYS,
  ...NOTIFICATION_KEYS,
});

/** Compiles a policy file; the empty text holds everything. Throws `invalid_policy`, with the line of every fault. */
export function compilePolicy(text: string): Policy {
  const source = Source.parse(text);
  return compileFile(source, (source.value ?? {}) as Record<string, unknown>);
}

/** Compiles only what can hold a credential, which is quick however many actions and rules the policy has. */
export function compileConnections(text: string): Connections {
  const source = Source.parse(text);
  const { connectors, channels, heartbeat, injection, agents, actions } = mapping.safeParse(source.value).data ?? {};
  const injections = Object.entries(PARTS.agents.safeParse(agents).data ?? {}).map(([name, agent]) => [
    name,
    { injection: memberOf(agent, "injection") },
  ]);
  return {
    ...compileFile(source, { connectors, channels, heartbeat, injection, agents: Object.fromEntries(injections) }),
    declaredCalls: listCalls(PARTS.actions.safeParse(actions).data ?? {}),
  };
}

function compileFile(source: Source, file: Record<string, unknown>): Policy {
  const settings = source.read(FILE, file, []);

  // The parts are read even after a fault above, so that one attempt shows all there is to fix.
  const declaredConnectors = PARTS.connectors.safeParse(file.connectors).data ?? {};
  const connectors = readConnectors(source, declaredConnectors);
  const compileCondition = conditionCompiler();
  const answerConditions = readAnswerConditions(source, declaredConnectors, compileCondition);
  const declaredActions = PARTS.actions.safeParse(file.actions).data ?? {};
  const declaredCalls = listCalls(declaredActions);
  registerCallCredentials(connectors, declaredCalls);
  const actions = readActions(source, declaredActions, {
    connectors,
    answerConditions,
    connectorNames: Object.keys(declaredConnectors),
    compileCondition,
  });
  const readId = idReader();
  const rules = readRules(source, PARTS.rules.safeParse(file.rules).data ?? [], readId, compileCondition);
  const declaredModels = PARTS.models.safeParse(file.models).data ?? {};
  const priceOf = readModels(source, declaredModels);
  const declaredLimits = PARTS.limits.safeParse(file.limits).data ?? [];
  const limits = readLimits(source, declaredLimits, {
    readId,
    paidActions: Object.keys(declaredActions).filter((name) => memberOf(declaredActions[name], "cost") !== undefined),
    hasPrices: Object.keys(declaredModels).length > 0,
  });
  const declaredAgents = PARTS.agents.safeParse(file.agents).data ?? {};
  const guards = readGuards(source, declaredAgents, {
    topLevel: settings ?? {},
    limits,
    limitIds: declaredLimits.map((limit) => memberOf(limit, "id")),
  });
  const jobs = readJobs(source, PARTS.jobs.safeParse(file.jobs).data ?? {}, settings?.timezone ?? "UTC");
  const declaredChannels = NOTIFICATION_KEYS.channels.safeParse(file.channels).data ?? {};
  const notifications = readNotifications(source, declaredChannels, settings ?? {}, connectors);
  source.throwFaults();
  const undeclared = undeclaredActions({ connectors, answerConditions });

  return {
    file,
    defaultEffect: settings?.default ?? "hold",
    expireAfterMs: settings?.expireAfter ?? null,
    maxPending: settings?.maxPending ?? 1000,
    retention: {
      payloads: settings?.retention?.payloads ?? Infinity,
      results: settings?.retention?.results ?? Infinity,
    },
    connectors,
    rules,
    timezone: settings?.timezone ?? "UTC",
    limits,
    usesClock:
      rules.some(({ condition }) => condition?.readsClock) ||
      [...actions.values()].some(
        ({ readOnly, cost }) => cost?.readsClock || (typeof readOnly === "object" && readOnly.readsClock),
      ),
    action: (name) => actions.get(name.toLowerCase()) ?? undeclared(name),
    declaredActions: Object.keys(declaredActions),
    declaredCalls,
    declaredAgents: Object.keys(declaredAgents),
    toolSchema: toolSchemaCompiler(),
    rulesFor: indexRules(rules),
    ...guards,
    priceOf,
    jobs,
    ...notifications,
  };
}

/** Looks into an entry that may have faults. */
function memberOf(entry: unknown, key: string): unknown {
  return mapping.safeParse(entry).data?.[key];
}
