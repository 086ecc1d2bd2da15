import type { ContentRow, RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { entryOutcome } from "@/lib/model/audit-outcome";
import { type Contents, hashEntry } from "@/lib/model/chain";
import { actorName } from "@/lib/model/permissions";
import { iso } from "@/lib/model/time";
import type { AuditData } from "@/lib/model/types/audit";
import type { Actor } from "@/lib/model/types/identity";

export interface NewEntry {
  type: string;
  actor: Actor;
  at: number;
  request?: RequestRow;
  /** Stays for good, so it holds names and codes only. Anything that someone wrote belongs in `contents`. */
  data: AuditData;
  contents?: Contents;
}

export interface Appended {
  seq: number;
  size: number;
  contents: ContentRow[];
}

/** Adds the next link of the chain, and stores its contents beside it. */
export function appendAudit(tx: Tx, { type, actor, at, request, data, contents }: NewEntry): Appended {
  const { state, staged } = tx;
  const seq = state.seq + 1;
  const appended: Appended = { seq, size: 0, contents: [] };
  if (actor.kind === "user" && actor.token) data.viaToken = actor.token;
  for (const name in contents) {
    const sealed = contents[name as keyof Contents];
    if (!sealed) continue;
    data.contents ??= {};
    data.contents[name] = sealed.digest;
    appended.size += sealed.text.length;
    appended.contents.push({ request: request?.seq ?? 0, entry: seq, name, salt: sealed.salt, text: sealed.text });
  }
  // Clocks step back, and nodes disagree; the log's times never fall.
  state.at = Math.max(state.at, at);
  const prev = state.hash;
  const name = actorName(actor);
  const text = JSON.stringify(data);
  const requestId = request?.id ?? null;
  state.seq = seq;
  state.hash = hashEntry({ seq, at: iso(state.at), type, actor: name, request: requestId, data: text, prev });
  staged.contents.push(...appended.contents);
  staged.audit.push({
    seq,
    at: state.at,
    type,
    actor: name,
    requestId,
    data: text,
    prev,
    hash: state.hash,
    request: request?.seq ?? null,
    agent: data.agent ?? null,
    actionKey: request?.actionKey ?? null,
    person: actor.kind === "user" ? actor.email : null,
    outcome: entryOutcome(type, data),
    size: appended.size,
  });
  return appended;
}
