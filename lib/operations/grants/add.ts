import * as z from "zod";
import type { GrantRow } from "@/db/queries/grants";
import type { Tx } from "@/db/writer";
import { seal, sealText } from "@/lib/model/chain";
import { isPayloadErased } from "@/lib/model/erasure";
import { invalidInput, parseInput, plain } from "@/lib/model/input";
import { mayDecide, requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { newId } from "@/lib/model/secrets";
import { DAY, iso } from "@/lib/model/time";
import type { GrantField, GrantView } from "@/lib/model/types/grant";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { type Config, isStale, Stale, touchConfig } from "@/lib/records/config";
import type { Gate } from "@/lib/records/gate";
import { answersFor, holdsOf } from "@/lib/records/grants/cover";
import { targetOf } from "@/lib/records/grants/likeness";
import { loadSource, notGrantable } from "@/lib/records/grants/source";
import { grantView } from "@/lib/records/grants/views";
import { span } from "@/lib/records/identity/agents";

/** A submission is read once for each choice of free fields. */
const MAX_SHAPES = 20;

export const grantBody = z.strictObject({
  request: z.string().describe("The id of a request that a person approved."),
  digest: z.string().describe("Its digest."),
  free: z
    .array(z.string().max(300))
    .max(200)
    .default([])
    .describe("JSON Pointers to the fields that may vary, such as /payload/subject or /context/cwd."),
  for: span.refine((ms) => ms > 0 && ms <= 30 * DAY, "must be from 1s to 30d").prefault("1h"),
  uses: z.preprocess(plain, z.int().min(1).max(1_000_000).nullish()).optional(),
});

function freed(fields: GrantField[], free: string[]): GrantField[] {
  const errors = free.flatMap((pointer, position) => {
    const field = fields.find((candidate) => candidate.pointer === pointer);
    if (field?.kind) return [];
    const why = field
      ? `was ${field.value}, and only a text, number, boolean or filled list can vary`
      : "is no value of the request; name one such as /payload/subject, not an object or a list's item";
    return { pointer: `/free/${position}`, detail: `(${JSON.stringify(pointer)}) ${why}` };
  });
  if (errors.length > 0) throw invalidInput(errors.slice(0, 10));
  return fields.map((field) => ({ ...field, free: free.includes(field.pointer) }));
}

/** A second click, or a call sent again, must not double the count. */
async function refuseTwin(tx: Tx, grant: GrantRow): Promise<void> {
  const open = await tx.q.openGrantsByKey([grant.key as string], grant.createdAt);
  const twin = open.find((other) => other.backed && answersFor(other.grant, holdsOf(grant)));
  if (twin) throw new Problem("already_exists", `The grant ${twin.grant.id} allows this already. Revoke it first.`);
}

function requireRoom(config: Config, { agent, action, createdAt }: GrantRow, free: string): void {
  const shapes = config.comparisons.get(agent)?.shapes.get(action.toLowerCase()) ?? [];
  const others = shapes.filter((shape) => shape.until > createdAt && JSON.stringify(shape.free) !== free);
  if (others.length < MAX_SHAPES) return;
  throw notGrantable(`this agent and action have grants with ${MAX_SHAPES} other choices of free fields; revoke one`);
}

/** Lets requests like an approved one pass without a person, for a time and perhaps a count. */
export async function addGrant(gate: Gate, actor: Actor, input: unknown): Promise<GrantView> {
  requireReviewer(actor);
  const { request, digest, for: lifeMs, uses = null, ...chosen } = parseInput(grantBody, input);
  const free = [...new Set(chosen.free)].sort();
  const id = await gate.config.use(actor, async () => {
    // What is refused here is refused before the lock, where an out-of-date copy would go unnoticed.
    const config = await gate.config.current();
    const { row, offer, likeness, fingerprint } = await loadSource(gate, config, actor, request, free);
    if (digest !== row.digest) throw new Problem("stale_digest", "The digest is not that of the approved request.");
    const fields = JSON.stringify({ fields: freed(offer.fields, chosen.free), moreFields: offer.moreFields });
    return gate.store.write<string>(async (tx) => {
      const stored = await tx.q.request(row.id);
      if (isStale(tx, config) || stored?.entry !== row.entry) throw new Stale();
      if (isPayloadErased(stored)) throw notGrantable("its payload was erased");
      const user = await tx.q.user(actor.email);
      if (user?.revokedAt !== null || !mayDecide({ ...actor, role: user.role }))
        throw new Problem("forbidden", "You are no longer a reviewer.");
      const at = gate.now();
      const grant: GrantRow = {
        seq: tx.state.seq + 1,
        id: newId(at),
        agent: row.agent,
        action: row.action,
        request: row.seq,
        requestId: row.id,
        person: actor.email,
        holds: JSON.stringify(likeness.holds),
        target: targetOf(config.policy, row.action),
        key: likeness.keys[0] as string,
        fingerprint,
        createdAt: at,
        expiresAt: at + lifeMs,
        openUntil: at + lifeMs,
        maxUses: uses,
        used: 0,
        ending: null,
        endedAt: null,
        endedBy: null,
      };
      await refuseTwin(tx, grant);
      requireRoom(config, grant, JSON.stringify(free));
      await tx.q.saveGrant(grant);
      const { agent, action, rules } = offer;
      appendAudit(tx, {
        type: "grant.created",
        actor,
        at,
        request: row,
        data: { grant: grant.id, agent, action, digest, rules, expiresAt: iso(grant.expiresAt), uses },
        contents: {
          detail: sealText(free.length > 0 ? `May vary: ${free.join(", ")}` : "No field may vary."),
          fields: seal(fields),
          free: seal(JSON.stringify(free)),
        },
      });
      touchConfig(tx);
      return grant.id;
    });
  });
  return grantView(gate, id);
}
