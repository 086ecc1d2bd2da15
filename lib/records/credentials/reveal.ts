import type { RequestRow } from "@/db/rows";
import { holdsMask, IMITATION_LABEL } from "@/lib/guards/credentials/mask";
import { findOwnCredential } from "@/lib/model/own-credentials";
import { Problem } from "@/lib/model/problem";
import { REDACTED } from "@/lib/model/secrets";
import type { Credential, Revealed } from "@/lib/model/types/credential";
import type { UserActor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import type { Gate } from "@/lib/records/gate";
import { type Loaded, payloadOf } from "@/lib/records/requests/load";
import { maskView } from "./mask-view";
import { createMasker, MAX_REVEALED } from "./masker";

const REVEALED = "credentials.revealed";

/** What the masks in these views stand for. The audit entry is on disk before anything is given out. */
export async function reveal(
  gate: Gate,
  actor: UserActor,
  subject: { request: RequestRow } | { agent: string; run: string },
  views: Iterable<object> | AsyncIterable<object>,
): Promise<Revealed> {
  const found = new Map<string, Credential>();
  for await (const view of views) {
    await maskView(gate, view, (credential) => found.set(credential.value, credential));
    if (found.size > MAX_REVEALED) break;
  }
  const credentials = [...found.values()].slice(0, MAX_REVEALED);
  const request = "request" in subject ? subject.request : undefined;
  const names = "request" in subject ? { agent: subject.request.agent, action: subject.request.action } : subject;
  await gate.store.write(async (tx) => {
    const data = { ...names, credentials: credentials.length };
    appendAudit(tx, { type: REVEALED, actor, at: gate.now(), request, data });
  });
  return { credentials, more: found.size > MAX_REVEALED };
}

/** Refuses an edit that was made from a masked payload, since a mask would then run in its credential's place. */
export async function requireUnmaskedEdit(gate: Gate, actor: UserActor, request: Loaded, edit: string): Promise<void> {
  const { text: stored } = payloadOf(request);
  if (holdsMask(edit) || (findOwnCredential(stored) && edit.includes(REDACTED))) {
    throw new Problem(
      "reveal_required",
      "The edit holds a mask, which would be sent in place of a credential. Reveal the credential and use its value, or take the mask out.",
    );
  }
  if (edit.includes(IMITATION_LABEL) && !stored.includes(IMITATION_LABEL)) {
    throw new Problem(
      "reveal_required",
      `The edit holds "${IMITATION_LABEL}", which Holdpoint adds only for reading. Start from the revealed payload.`,
    );
  }
  if ((await createMasker(gate)(stored)).text === stored) return;
  const filter = { request: request.row.seq, person: actor.email };
  const entries = await gate.store.read.entries(filter, "newest", Number.MAX_SAFE_INTEGER);
  if (!entries.some(({ type }) => type === REVEALED))
    throw new Problem("reveal_required", "The payload has masked credentials. Reveal them before you edit it.");
}
