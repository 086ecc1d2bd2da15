import { Problem } from "@/lib/model/problem";
import { addAgent } from "@/lib/operations/identity/add-agent";
import { changeAgent } from "@/lib/operations/identity/change-agent";
import { listAgents } from "@/lib/operations/identity/list-agents";
import { revokeAgent } from "@/lib/operations/identity/revoke-agent";
import { rotateKey } from "@/lib/operations/identity/rotate-key";
import { type Output, table } from "./output";
import { withGate } from "./with-gate";

interface Options {
  json?: unknown;
  scope?: unknown;
  when?: unknown;
}

/** An empty condition is most likely an unset shell variable, and must not pass as none. */
function refuseEmpty(when: unknown): void {
  if (typeof when === "string" && when.trim() === "") throw new Problem("invalid_input", "--when is empty.");
}

export async function agentAdd(name: string, { json: _, ...options }: Options): Promise<Output> {
  refuseEmpty(options.when);
  const json = await withGate(addAgent, { name, ...options }, { create: true });
  return { json, text: `The key of ${json.name}, shown only now:\n${json.key}` };
}

export async function agentSet(name: string, { json: _, scope, when, ...options }: Options): Promise<Output> {
  refuseEmpty(when);
  const json = await withGate(changeAgent, {
    name,
    ...options,
    scope: scope === false ? [] : scope,
    when: when === false ? null : when,
  });
  return { json, text: `Changed ${json.name}.` };
}

export async function agentRotate(name: string, { json: _, ...options }: Options): Promise<Output> {
  const json = await withGate(rotateKey, { name, ...options });
  return {
    json,
    text: `Older keys work until ${json.olderKeysEndAt} at most. The new key of ${json.name}, shown only now:\n${json.key}`,
  };
}

export async function agentList(): Promise<Output> {
  return table(await withGate(listAgents), "There are no agents yet.");
}

export async function agentRevoke(name: string): Promise<Output> {
  const json = await withGate(revokeAgent, { name });
  return { json, text: `Revoked ${json.name}. Waiting requests cancelled: ${json.ended}.` };
}
