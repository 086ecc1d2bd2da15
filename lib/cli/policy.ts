import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { createTwoFilesPatch } from "diff";
import { Problem } from "@/lib/model/problem";
import type { Applied } from "@/lib/model/types/policy";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { listPolicies } from "@/lib/operations/policies/history";
import { rollBackPolicy } from "@/lib/operations/policies/roll-back";
import { showPolicy } from "@/lib/operations/policies/show";
import { type CaseResult, readCases, runCase } from "@/lib/policy/cases";
import { compilePolicy } from "@/lib/policy/compile";
import { policySchema } from "@/lib/policy/json-schema";
import { type Output, table } from "./output";
import { withGate } from "./with-gate";

/** Strictly, because a rule with a misread letter would never match. */
export async function readPolicy(file: string): Promise<string> {
  const bytes = await readFile(file);
  // A download or a redirection that failed leaves such a file, and applying it would drop every block.
  if (bytes.length === 0)
    throw new Problem("invalid_policy", `${file} is empty. To hold every request, write "default: hold".`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Problem("invalid_policy", `${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export async function policyCheck(file: string): Promise<Output> {
  const { rules, connectors } = compilePolicy(await readPolicy(file));
  const json = { ok: true, rules: rules.length, connectors: connectors.size };
  return { json, text: `The policy is valid. Rules: ${json.rules}; connectors: ${json.connectors}.` };
}

export async function policyApply(file: string, { base }: { base?: unknown }): Promise<Output> {
  const input = { text: await readPolicy(file), base: base as number | undefined };
  return applied(await withGate(applyPolicy, input, { create: true }));
}

export async function policyRollback(version: string, { base }: { base?: unknown }): Promise<Output> {
  return applied(await withGate(rollBackPolicy, { version, base }));
}

function applied(json: Applied): Output {
  return {
    json,
    text: json.changed ? `Applied version ${json.version}.` : `Version ${json.version} is this policy already.`,
  };
}

export async function policyShow(_: string, { version }: { version?: unknown }): Promise<Output> {
  const json = await withGate(showPolicy, { version });
  return {
    json,
    text: json.version === 0 ? "# No policy has been applied, so every request is held." : json.text.replace(/\n$/, ""),
  };
}

export async function policyHistory(
  _: string,
  { limit, before }: { limit?: unknown; before?: unknown },
): Promise<Output> {
  const { items, next } = await withGate(listPolicies, { limit, cursor: before });
  const { text } = table(items, "No policy has been applied.");
  return { json: { items, next }, text: next ? `${text}\nFor older ones, add --before ${next}.` : text };
}

export function policyDiff(version: string, { from }: { from?: unknown }): Promise<Output> {
  return withGate(async (gate, actor) => {
    const newer = await showPolicy(gate, actor, { version });
    const earlier = from ?? newer.version - 1;
    const older = earlier === 0 ? { version: 0, text: "" } : await showPolicy(gate, actor, { version: earlier });
    const names = [`version ${older.version}`, `version ${newer.version}`] as const;
    const diff = createTwoFilesPatch(...names, older.text, newer.text, undefined, undefined, { stripTrailingCr: true });
    return { json: { from: older.version, to: newer.version, diff }, text: diff.replace(/^=+\n|\n$/g, "") };
  });
}

export async function policySchemaCommand(): Promise<Output> {
  const json = policySchema();
  return { json, text: JSON.stringify(json, null, 2) };
}

function describe({ name, expected, actual }: CaseResult): string {
  const wanted = expected.rule ? `${expected.effect} by ${expected.rule}` : expected.effect;
  return `Failed: ${name}: expected ${wanted}, got ${actual.effect} by ${actual.rule}${actual.detail ? ` (${actual.detail})` : ""}`;
}

/** A fault's line means little without its file, and here there are two. */
async function fromFile<Value>(file: string, read: (text: string) => Value): Promise<Value> {
  const text = await readPolicy(file);
  try {
    return read(text);
  } catch (error) {
    throw error instanceof Problem ? new Problem(error.code, `${file}:\n${error.message}`, error.extras) : error;
  }
}

/** Tests the policy of `--policy`, else the one that the table names, else the applied one. */
export async function policyTest(file: string, options: { policy?: unknown }): Promise<Output> {
  const { policyFile, cases } = await fromFile(file, (text) => readCases(text, Date.now()));
  const named = (options.policy as string | undefined) ?? (policyFile && resolve(dirname(file), policyFile));
  const policy = named ? await fromFile(named, compilePolicy) : compilePolicy((await withGate(showPolicy, {})).text);
  const results = cases.map((item) => runCase(policy, item));
  const failures = results.filter(({ passed }) => !passed);
  const json = {
    ok: failures.length === 0,
    passed: results.length - failures.length,
    failed: failures.length,
    results,
  };
  return {
    json,
    text: [...failures.map(describe), `${json.passed} passed, ${json.failed} failed`].join("\n"),
    failed: !json.ok,
  };
}
