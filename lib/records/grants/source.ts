import type { RequestRow } from "@/db/rows";
import { Problem } from "@/lib/model/problem";
import { isStrict } from "@/lib/model/quorum";
import type { GrantOffer } from "@/lib/model/types/grant";
import type { Actor } from "@/lib/model/types/identity";
import type { Config } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { callOf, contentOf, findRequest, load } from "@/lib/records/requests/load";
import { bodyOf, prepareOnce } from "@/lib/records/requests/prepare";
import { storedTool } from "@/lib/records/requests/rejudge";
import type { Likeness } from "./likeness";

/** An approved request, seen as the pattern for a grant. */
export interface Source {
  row: RequestRow;
  offer: GrantOffer;
  likeness: Likeness;
  fingerprint: string;
}

export function notGrantable(why: string): Problem {
  return new Problem("not_grantable", `No grant can be made from this request: ${why}.`);
}

/**
 * Reads the request as a submission is read, so that its key is made by the very code that later ones meet. Refuses
 * one that no person approved, or that the present policy would not let one reviewer approve as it stands.
 */
export async function loadSource(
  gate: Gate,
  config: Config,
  actor: Actor,
  id: string,
  free: string[],
): Promise<Source> {
  const row = await findRequest(gate.store.read, actor, id);
  const request = await load(gate.store.read, row);
  const approval = request.decisions.findLast(({ decision }) => decision === "approve");
  if (!row.approved || approval?.digest !== row.digest) throw notGrantable("no person has approved it");
  if (row.status === "cancelled") throw notGrantable("it was cancelled");
  if (!contentOf(request, "payload")) throw notGrantable("its payload was erased");
  if (!config.agents.has(row.agent)) throw notGrantable("its agent was revoked");
  const { ruling, contents, likeness, fingerprint } = await prepareOnce(gate, config, {
    agent: row.agent,
    body: bodyOf(request),
    keyed: false,
    // A rule that reads the clock counts as it did for the person who approved.
    now: approval.at,
    tool: storedTool(config, request),
    comparison: { shapes: new Map([[row.actionKey, [{ free, until: Infinity }]]]), isSource: true },
  });
  const strict = ruling.needs.find(isStrict);
  if (strict) throw notGrantable(`the rule "${strict.rule}" needs several or named people`);
  if (!likeness?.described) throw notGrantable("the policy now blocks it");
  if ((contents.call?.text ?? null) !== callOf(request)) throw notGrantable("the policy has changed its outbound call");
  const rules = likeness.holds.map(({ rule }) => rule);
  const offer = {
    request: row.id,
    digest: row.digest,
    agent: row.agent,
    action: row.action,
    ...likeness.described,
    rules,
  };
  return { row, offer, likeness, fingerprint };
}
