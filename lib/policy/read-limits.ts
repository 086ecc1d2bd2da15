import { z } from "zod";
import { Invalid } from "@/lib/calls/invalid";
import { DECIMALS, formatAmount, toUnits } from "@/lib/guards/amounts";
import { amount, choice, flag, patterns, readDuration, reading, section, text, writtenDuration } from "./fields";
import type { IdReader } from "./ids";
import { matchesName } from "./names";
import type { Limit } from "./policy";
import type { Source } from "./source";

const OF_REQUESTS: Limit["count"][] = ["requests", "paidRequests", "cost"];
const OF_STEPS: Limit["count"][] = ["tokens", "modelCalls", "steps", "modelCost"];

/** What people write for `per`, and what they mean. */
const PER_HINTS: [written: RegExp, meant: string][] = [
  [/^(1 ?)?sec/i, "1s"],
  [/^(1 ?)?min/i, "1m"],
  [/^(1 ?)?hour/i, "1h"],
  [/^(1 ?)?da(y|ily)/i, "day for the calendar day, or 24h for a sliding window"],
  [/^(1 ?)?w/i, "7d"],
  [/^(1 ?)?mo/i, "month for the calendar month, or 30d for a sliding window"],
  [/^(1 ?)?y/i, "365d"],
  [/^task/i, "run"],
];

interface Surroundings {
  readId: IdReader;
  /** The actions that have a `cost`, and whether there are `models`. Both include entries with faults. */
  paidActions: string[];
  hasPrices: boolean;
}

/** The limits that are free of faults. */
export function readLimits(source: Source, declared: unknown[], around: Surroundings): Limit[] {
  const shape = limitShape(around.readId);

  return declared.flatMap((value, index) => {
    const path = ["limits", index];
    const settings = source.read(shape, value, path);
    if (!settings) return [];
    const { id, count, per, shared, action, agent = ["*"], description = null } = settings;
    const actions = action ?? ["*"];
    const fault = (key: string, cause: string): void => source.fault([...path, key], cause);

    if (action && OF_STEPS.includes(count)) {
      fault("action", `does not go with count: ${count}, which comes from a run's steps and not from actions`);
    }
    if (shared && per === "run") fault("shared", "does not go with per: run, since a run belongs to one agent");
    const needsCost = count === "cost" || count === "paidRequests";
    if (needsCost && !around.paidActions.some((name) => matchesName(actions, name))) {
      fault("count", `would never be reached: no action ${action ? "that it names " : ""}has a cost under actions`);
    }
    if (count === "modelCost" && !around.hasPrices) fault("count", "modelCost needs prices under models");

    const max = source.read(maxOf(count), settings.max, [...path, "max"]);
    return max === undefined ? [] : { id, description, actions, agents: agent, count, max, per, shared };
  });
}

/** The `max` of a limit, in the units of its count. */
export function maxOf(count: Limit["count"]): z.ZodType<number> {
  return amount.transform(
    reading((max) => {
      const units = toUnits(count, max);
      const decimals = DECIMALS[count];
      if (!Number.isSafeInteger(units)) {
        throw new Invalid(`must be at most ${formatAmount(count, Number.MAX_SAFE_INTEGER)}`);
      }
      if (Number(max.toFixed(decimals)) === max) return units;
      throw new Invalid(
        decimals === 0 ? `must be a whole number of ${count}` : `must have at most ${decimals} decimal places`,
      );
    }),
  );
}

function readPer(value: unknown): Limit["per"] {
  if (value === "day" || value === "month" || value === "run") return value;
  const meant = typeof value === "string" && PER_HINTS.find(([written]) => written.test(value))?.[1];
  return readDuration(value, "366d", `, or day, month or run${meant ? `; write ${meant}` : ""}`);
}

/** The keys of one limit, also for the JSON Schema. Zod infers the type. */
export function limitShape(readId: IdReader) {
  return section({
    id: readId("limit"),
    max: amount,
    per: z
      .unknown()
      .meta(writtenDuration("day", "month", "run"))
      .transform(reading(readPer)),
    count: choice([...OF_REQUESTS, ...OF_STEPS]).default("requests"),
    action: patterns.optional(),
    agent: patterns.optional(),
    shared: flag.default(false),
    description: text.optional(),
  });
}
