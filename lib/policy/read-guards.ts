import { z } from "zod";
import { INJECTION_RULES } from "@/lib/guards/injection/rules";
import { agentName } from "@/lib/model/input";
import { amount, choice, count, embeddedSchema, mapping, orOff, reading, section } from "./fields";
import { matchesName } from "./names";
import { outputCompiler } from "./outputs";
import type { AgentGuards, Limit, Policy } from "./policy";
import { classifier } from "./read-classifier";
import { maxOf } from "./read-limits";
import type { Source } from "./source";
import { didYouMean } from "./suggest";

const DEFAULTS: AgentGuards = {
  ratePerKey: 2000,
  breaker: { repeats: 5, visits: 100 },
  injection: { input: "block", content: "hold", ignore: new Set(), classifier: null },
  limitMax: new Map(),
  outputSchema: null,
};

const mode = choice(["block", "hold", "off"]);
const ruleIds = z.array(choice(INJECTION_RULES.map(({ id }) => id)), {
  error: `must be a list of rules, such as [${INJECTION_RULES[0].id}]`,
});

/** The keys that stand at the top level, and that an agent may set for itself. */
export const GUARD_KEYS = {
  ratePerKey: count(1_000_000_000).optional(),
  breaker: orOff(
    section({
      repeats: orOff(count(100, 2), Infinity).optional(),
      visits: orOff(count(1_000_000_000), Infinity).optional(),
    }),
    { repeats: Infinity, visits: Infinity },
  ).nullish(),
  injection: section({
    input: mode.optional(),
    content: mode.optional(),
    ignore: ruleIds.nullish(),
    classifier: orOff(classifier, null).optional(),
  }).nullish(),
};

type Settings = z.output<z.ZodObject<typeof GUARD_KEYS>>;

interface Surroundings {
  topLevel: Settings;
  limits: Limit[];
  /** Includes those of limits with faults, which are reported where they are declared. */
  limitIds: unknown[];
}

/** Works out each agent's guards once. */
export function readGuards(
  source: Source,
  declared: Record<string, unknown>,
  around: Surroundings,
): Pick<Policy, "guardsFor" | "classifiers"> {
  const common = merge(DEFAULTS, around.topLevel);
  const shape = agentShape();
  const limits = new Map(around.limits.map((limit) => [limit.id, limit]));

  const readMaxima = (agent: string, maxima: Record<string, unknown>): Map<string, number> => {
    const read = new Map<string, number>();
    for (const [id, value] of Object.entries(maxima)) {
      const path = ["agents", agent, "limits", id];
      const limit = limits.get(id);
      if (!limit) {
        if (!around.limitIds.includes(id))
          source.fault(path, `is not the id of a limit${didYouMean(id, limits.keys())}`);
      } else if (limit.shared) source.fault(path, "is a shared limit, which has one max for all its agents");
      else if (!matchesName(limit.agents, agent)) source.fault(path, "is a limit that does not apply to this agent");
      else read.set(id, source.read(maxOf(limit.count), value, path) ?? limit.max);
    }
    return read;
  };

  const agents = new Map<string, AgentGuards>();
  for (const [name, value] of source.entriesIgnoringCase("agents", declared, "agent")) {
    const path = ["agents", name];
    if (name.includes("*")) source.fault(path, "must name one agent; settings for all belong at the top level");
    else source.read(agentName, name, path);
    const settings = source.read(shape, value ?? {}, path);
    if (!settings) continue;
    agents.set(name.toLowerCase(), {
      ...merge(common, settings),
      limitMax: readMaxima(name, settings.limits ?? {}),
      outputSchema: settings.outputSchema ?? null,
    });
  }
  return {
    guardsFor: (agent) => agents.get(agent.toLowerCase()) ?? common,
    classifiers: [common, ...agents.values()].flatMap(({ injection }) => injection.classifier?.connector ?? []),
  };
}

/** A classifier is replaced whole, so that one endpoint's key is never sent to another. */
function merge(base: AgentGuards, { ratePerKey, breaker, injection }: Settings): AgentGuards {
  return {
    ...base,
    ratePerKey: ratePerKey ?? base.ratePerKey,
    breaker: { ...base.breaker, ...breaker },
    injection: {
      ...base.injection,
      ...injection,
      ignore: new Set([...base.injection.ignore, ...(injection?.ignore ?? [])]),
    },
  };
}

/** The keys of one agent, also for the JSON Schema. Zod infers the type. */
export function agentShape() {
  return section({
    ...GUARD_KEYS,
    limits: mapping.meta({ additionalProperties: amount.in.meta() }).nullish(),
    outputSchema: embeddedSchema.transform(reading(outputCompiler())).optional(),
  });
}
