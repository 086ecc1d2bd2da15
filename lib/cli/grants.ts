import type { GrantView } from "@/lib/model/types/grant";
import { listGrants } from "@/lib/operations/grants/list";
import { revokeGrant } from "@/lib/operations/grants/revoke";
import { maskView } from "@/lib/records/credentials/mask-view";
import { type Output, table } from "./output";
import { withGate } from "./with-gate";

export async function grantList(_: string, { all }: { all?: unknown }): Promise<Output> {
  const items = await withGate(async (gate, actor) => {
    const grants: GrantView[] = [];
    for (let cursor: string | null | undefined; cursor !== null; ) {
      const page = await listGrants(gate, actor, { show: all ? "all" : "open", limit: 100, cursor });
      grants.push(...page.items);
      cursor = page.next;
    }
    return maskView(gate, grants);
  });
  // The fields are an agent's text, which could steer a terminal. They are in the JSON.
  const rows = items.map(({ id, state, agent, action, by, used, usesLeft, expiresAt }) => ({
    id,
    state,
    agent,
    action,
    by,
    used,
    usesLeft,
    expiresAt,
  }));
  return { json: { items }, text: table(rows, all ? "There are no grants." : "No grant is open.").text };
}

export async function grantRevoke(id: string): Promise<Output> {
  const json = await withGate(async (gate, actor) => maskView(gate, await revokeGrant(gate, actor, { id })));
  return { json, text: `The grant for ${json.agent} and ${json.action} has ended. Nothing more starts on it.` };
}
