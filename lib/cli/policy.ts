import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { createTwoFilesPatch } from "diff";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import type { Applied, PolicyPreview } from "@/lib/model/types/policy";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { listPolicies } from "@/lib/operations/policies/history";
import { previewDraft } from "@/lib/operations/policies/preview";
import { rollBackPolicy } from "@/lib/operations/policies/roll-back";
import { showPolicy } from "@/lib/operations/policies/show";
import { type CaseResult, readCases, runCase } from "@/lib/policy/cases";
import { compilePolicy } from "@/lib/policy/compile";
import { policySchema } from "@/lib/policy/json-schema";
import { listWarnings, type Surroundings } from "@/lib/policy/warnings";
import type { Gate } from "@/lib/records/gate";
import { loadSurroundings } from "@/lib/records/policies/surroundings";
import { secretsByName } from "@/lib/transports/secrets";
import { confirm } from "./confirm";
import { type Output, table } from "./output";
import { previewLines, warningLines } from "./policy-preview";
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

/** A file can be checked where there is no installation, as in CI. Its names are then compared with nothing. */
async function findSurroundings(): Promise<Surroundings> {
  try {
    return await withGate(loadSurroundings);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { secrets: { names: [...secretsByName(process.env).keys()], where: "shell" } };
  }
}

export async function policyCheck(file: string): Promise<Output> {
  const text = await readPolicy(file);
  const policy = compilePolicy(text);
  const warnings = listWarnings(text, policy, await findSurroundings());
  const json = { ok: true, rules: policy.rules.length, connectors: policy.connectors.size };
  const summary = `The policy is valid. Rules: ${json.rules}; connectors: ${json.connectors}.`;
  return {
    json: { ...json, ...(warnings.length > 0 && { warnings }) },
    text: [summary, ...warningLines(warnings)].join("\n"),
  };
}

interface SaveOptions {
  base?: unknown;
  yes?: unknown;
}

/** Asks before an erasure, saves, and says what the new version changed. */
async function saveAndReport(
  preview: PolicyPreview,
  { yes }: SaveOptions,
  save: (erase: boolean) => Promise<Applied>,
): Promise<Output> {
  const { retentionCut, changes, warnings } = preview;
  const erases = retentionCut !== null && retentionCut.withinHour.contents > 0;
  if (erases && !yes && !(await confirm(`${retentionCut.summary} Apply it?`)))
    throw new Problem("invalid_input", `${retentionCut.summary} Nothing was applied. Confirm it, or add --yes.`);
  const applied = await save(erases || yes === true);
  const removed = changes.filter(({ kind }) => kind === "removed").map(({ entry }) => entry);
  const { version, changed } = applied;
  return {
    json: {
      ...applied,
      ...(removed.length > 0 && { removed }),
      ...(erases && { retentionCut }),
      ...(warnings.length > 0 && { warnings }),
    },
    text: [
      changed ? `Applied version ${version}.` : `Version ${version} is this policy already.`,
      ...previewLines(preview),
      ...(removed.length > 0 ? [`To undo this: holdpoint policy rollback ${preview.version}`] : []),
    ].join("\n"),
  };
}

export async function policyApply(file: string, options: SaveOptions): Promise<Output> {
  const text = await readPolicy(file);
  const base = options.base as number | undefined;
  const apply = async (gate: Gate, actor: Actor): Promise<Output> =>
    saveAndReport(await previewDraft(gate, actor, { text }), options, (erase) =>
      applyPolicy(gate, actor, { text, base, erase }),
    );
  return withGate(apply, undefined, { create: true });
}

export function policyRollback(version: string, options: SaveOptions): Promise<Output> {
  return withGate(async (gate, actor) => {
    const { text } = await showPolicy(gate, actor, { version });
    return saveAndReport(await previewDraft(gate, actor, { text, base: version }), options, (erase) =>
      rollBackPolicy(gate, actor, { version, base: options.base, erase }),
    );
  });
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
