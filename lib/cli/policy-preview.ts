import type { LineMessage, PolicyChange, PolicyPreview } from "@/lib/model/types/policy";

const MAX_LISTED = 50;
const VERBS = { removed: "removes", changed: "changes", added: "adds" };

function capped(lines: string[]): string[] {
  const rest = lines.length - MAX_LISTED;
  return rest > 0 ? [...lines.slice(0, MAX_LISTED), `  and ${rest} more`] : lines;
}

export function warningLines(warnings: LineMessage[]): string[] {
  return warnings.map(({ line, message }) => `Warning: line ${line}: ${message}`);
}

function changeLine({ kind, entry, details, warnings }: PolicyChange): string {
  const line = `  ${VERBS[kind]} the ${entry}${kind === "changed" ? `: ${details.join("; ")}` : ""}`;
  return [line, ...warnings.map((warning) => `    ${warning}`)].join("\n");
}

/** What a policy does to the one before it. The first version adds everything, which needs no list. */
export function previewLines({ version, changes, retentionCut, warnings }: PolicyPreview): string[] {
  const listed = version > 0 ? changes : changes.filter((change) => change.warnings.length > 0);
  return [
    ...(listed.length > 0 ? [`Compared with version ${version}, it:`, ...capped(listed.map(changeLine))] : []),
    ...(retentionCut ? [retentionCut.summary] : []),
    ...warningLines(warnings),
  ];
}
