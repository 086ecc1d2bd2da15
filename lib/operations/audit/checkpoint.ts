import * as z from "zod";
import { describeKey } from "@/lib/model/checkpoint";
import { parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { iso } from "@/lib/model/time";
import type { SignedLog } from "@/lib/model/types/checkpoint";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/append-audit";
import { checkedEnd } from "@/lib/records/checkpoints/continuity";
import { earlierCheckpoints, latestOf, signEnd, signingKey } from "@/lib/records/checkpoints/signer";
import type { Gate } from "@/lib/records/gate";

const exceptions = z.strictObject({ newKey: z.boolean().optional(), acceptLog: z.boolean().optional() }).default({});

type End = NonNullable<Awaited<ReturnType<typeof checkedEnd>>>;

/**
 * Signs the log as it stands. `newKey` changes to the key in the file, and `acceptLog` gives up the checkpoints that
 * the log contradicts. Each leaves an entry, which the new checkpoint covers.
 */
export async function makeCheckpoint(gate: Gate, actor: Actor, input?: unknown): Promise<SignedLog> {
  requireReader(actor);
  const { newKey, acceptLog } = parseInput(exceptions, input);
  // Whoever can write the database can become an admin, so these take access to the host.
  if ((newKey || acceptLog) && actor.kind !== "cli") throw new Problem("forbidden", "Only the command may do this.");
  const { read, write } = gate.store;
  const row = await read.signing();
  const key = await signingKey(gate, row, newKey);
  const { keyId, publicKey } = describeKey(key);
  const earlier = await earlierCheckpoints(gate, row, acceptLog ? null : key);
  let end = (await checkedEnd(read, acceptLog ? [] : earlier)) as End;

  const was = latestOf(row)?.keyId ?? keyId;
  if (acceptLog || was !== keyId) {
    await write(async (tx) => {
      const at = gate.now();
      const givenUp = [...new Set(earlier.map(({ text }) => text))];
      if (acceptLog) appendAudit(tx, { type: "checkpoint.log_accepted", actor, at, data: { givenUp } });
      const keys = { key: keyId, was, publicKey, oldPublicKey: row.publicKey };
      if (was !== keyId) appendAudit(tx, { type: "checkpoint.key_changed", actor, at, data: keys });
    });
    end = (await checkedEnd(read, [{ ...end, at: iso(gate.now()) }])) as End;
  }
  const { text, seq, hash, at } = await signEnd(gate, key, row, end);
  return { checkpoint: text, seq, hash, at, keyId, publicKey };
}
