import { writeFile } from "node:fs/promises";
import { Problem } from "@/lib/model/problem";
import type { Actor } from "@/lib/model/types/identity";
import type { ChangeKind, Said, Suggestion, VerdictChange } from "@/lib/model/types/policy";
import { addRule } from "@/lib/operations/policies/add-rule";
import { previewDraft } from "@/lib/operations/policies/preview";
import { replayDraft } from "@/lib/operations/policies/replay";
import { showPolicy } from "@/lib/operations/policies/show";
import { suggestRules } from "@/lib/operations/policies/suggest";
import { tryCall } from "@/lib/operations/policies/try";
import type { Gate } from "@/lib/records/gate";
import { confirm } from "./confirm";
import type { Output } from "./output";
import { readPolicy } from "./policy";
import { previewLines } from "./policy-preview";
import { withGate } from "./with-gate";

const HEADINGS: Record<ChangeKind, string> = {
  rejected: "Rejected by a person, and would be ALLOWED",
  edited: "Corrected by a person, and would be ALLOWED as the agent sent them",
  looser: "Treated more loosely",
  call: "With another outbound call",
  people: "Decided by other people",
  stricter: "Treated more strictly",
};

const said = ({ effect, rule }: Said): string => `${effect} (${rule})`;

/** The file, or else the policy in force. */
async function textOf(gate: Gate, actor: Actor, file: unknown): Promise<string> {
  return typeof file === "string" ? readPolicy(file) : (await showPolicy(gate, actor, {})).text;
}

function changeLine({ count, agent, action, from, to, examples }: VerdictChange): string {
  return `  ${count} x ${action} by ${agent}: ${said(from)} -> ${said(to)}, such as ${examples[0]}`;
}

export async function policyReplay(file: string): Promise<Output> {
  const draft = { text: await readPolicy(file) };
  const json = await withGate(async (gate, actor) => ({
    ...(await replayDraft(gate, actor, draft)),
    preview: await previewDraft(gate, actor, draft),
  }));
  const { changes, counts, moreChanges, rejectedAndStillAllowed: still } = json;
  const lines = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const some = changes.filter((change) => change.kind === kind);
    return some.length > 0 ? [`${heading}: ${counts[kind as ChangeKind]}`, ...some.map(changeLine)] : [];
  });
  if (lines.length === 0) lines.push("No verdict would change.");
  if (moreChanges > 0) lines.push(`Smaller groups that are not listed: ${moreChanges}`);
  if (still > 0) lines.push(`Rejected by a person, and allowed by the policy in force too: ${still}`);
  return { json, text: [...lines, json.coverage.summary, ...previewLines(json.preview)].join("\n") };
}

function personalDataWarning({ rule, personalFields }: Suggestion): string {
  return `The rule ${rule.id} spells out ${personalFields.join(", ")}, which may be personal data. A policy is never erased.`;
}

function suggestionLines(suggestion: Suggestion): string {
  const { rule, yaml, evidence, onlyReads, openFields, personalFields } = suggestion;
  const { decisions, people, runs, examples } = evidence;
  const comments = [
    `Always ${rule.effect === "allow" ? "approved" : "rejected"}. Requests: ${decisions}; people: ${people}; runs: ${runs}; newest: ${examples[0]}`,
    rule.effect === "allow" && !onlyReads && "Nothing says that it only reads.",
    openFields.length > 0 && `It takes any value in ${openFields.join(", ")}.`,
    personalFields.length > 0 && personalDataWarning(suggestion),
  ];
  return `${comments.flatMap((comment) => (comment ? `# ${comment}\n` : [])).join("")}${yaml}\n`;
}

/** With `--add`, the chosen rules are written into the file. Nothing is applied. */
export function policySuggest(file: string | undefined, options: { add?: unknown; yes?: unknown }): Promise<Output> {
  return withGate(async (gate, actor) => {
    const wanted = new Set(options.add as string[] | undefined);
    if (wanted.size > 0 && file === undefined)
      throw new Problem("invalid_input", "--add needs the file to add the rule to: policy suggest FILE --add ID.");
    let text = await textOf(gate, actor, file);
    const json = await suggestRules(gate, actor, { text });
    if (file === undefined || wanted.size === 0) {
      const { suggestions, withheld, needed, coverage } = json;
      const none = `# No rule to suggest. One takes ${needed.allow} approvals, or ${needed.block} rejections, of one action of one agent.`;
      const lines = [
        ...(suggestions.length > 0 ? suggestions.map(suggestionLines) : [none]),
        ...withheld.map(({ agent, action, why }) => `# No rule for ${action} by ${agent}. ${why}`),
        `# ${coverage.summary}`,
      ];
      return { json, text: lines.join("\n") };
    }
    for (const id of wanted) {
      const suggestion = json.suggestions.find((one) => one.rule.id === id);
      if (!suggestion) throw new Problem("not_found", `No rule with the id ${id} is suggested. ${file} is unchanged.`);
      if (suggestion.personalFields.length > 0 && !options.yes) {
        const warning = personalDataWarning(suggestion);
        if (!(await confirm(`${warning} Add it?`)))
          throw new Problem("invalid_input", `${warning} ${file} is unchanged. Confirm it, or add --yes.`);
      }
      ({ text } = await addRule(gate, actor, { text, rule: suggestion.rule }));
    }
    await writeFile(file, text);
    const added = [...wanted];
    return { json: { added }, text: `Added ${added.join(", ")} to ${file}. Replay it, then apply it.` };
  });
}

export function policyTry(
  action: string,
  { agent, payload, context, policy }: Record<string, unknown>,
): Promise<Output> {
  return withGate(async (gate, actor) => {
    const json = await tryCall(gate, actor, {
      text: await textOf(gate, actor, policy),
      agent,
      action,
      payload,
      context,
    });
    const call = json.call && JSON.parse(json.call);
    const lines = [
      said(json),
      json.detail,
      policy && `In force: ${said(json.inForce)}`,
      call && JSON.stringify(call, null, 2),
    ];
    return { json: { ...json, call }, text: lines.filter(Boolean).join("\n") };
  });
}
