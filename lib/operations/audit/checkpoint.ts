import * as z from "zod";
import { describeKey, signCheckpoint } from "@/lib/model/checkpoint";
import { parseInput } from "@/lib/model/input";
import { requireReader } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import { iso } from "@/lib/model/time";
import type { SignedLog } from "@/lib/model/types/checkpoint";
import type { Actor } from "@/lib/model/types/identity";
import { appendAudit } from "@/lib/records/audit/append-audit";
import { checkedEnd } from "@/lib/records/checkpoints/continuity";
import { recordGivenUp } from "@/lib/records/checkpoints/give-up";
import { earlierCheckpoints, latestOf, signEnd, signingKey } from "@/lib/records/checkpoints/signer";
import type { Gate } from "@/lib/records/gate";

const options = z
  .strictObject({
    newKey: z.boolean().optional(),
    acceptLog: z.boolean().optional(),
    entry: z.coerce.number("must be an entry's seq").int("must be an entry's seq").positive().optional(),
  })
  .default({});

type End = NonNullable<Awaited<ReturnType<typeof checkedEnd>>>;

async function endAt({ store, now }: Gate, seq: number): Promise<End & { at: string }> {
  const [row] = await store.read.entries({ after: seq - 1, before: seq + 1 }, "oldest", 1);
  if (!row) throw new Problem("not_found", `The log has no entry ${seq}.`);
  return { seq, hash: row.hash, at: iso(now()) };
}

/**
 * Signs the log as it stands. `newKey` changes to the key in the file, and `acceptLog` gives up the checkpoints that
 * the log contradicts. Each leaves an entry, which the new checkpoint covers. With `entry`, it also
 * signs the log up to that one, such as the last of an export, and answers with that checkpoint.
 */
export async function makeCheckpoint(gate: Gate, actor: Actor, input?: unknown): Promise<SignedLog> {
  requireReader(actor);
  const { newKey, acceptLog, entry } = parseInput(options, input);
  // Whoever can write the database can become an admin, so these take access to the host.
  if ((newKey || acceptLog) && actor.kind !== "cli") throw new Problem("forbidden", "Only the command may do this.");
  const { read, write } = gate.store;
  const row = await read.signing();
  const key = await signingKey(gate, row, newKey);
  const { keyId, publicKey } = describeKey(key);
  const earlier = await earlierCheckpoints(gate, row, acceptLog ? null : key);
  const asked = entry === undefined ? [] : [await endAt(gate, entry)];
  let end = (await checkedEnd(read, [...(acceptLog ? [] : earlier), ...asked])) as End;

  const was = latestOf(row)?.keyId ?? keyId;
  if (acceptLog || was !== keyId) {
    await write(async (tx) => {
      const at = gate.now();
      if (acceptLog) recordGivenUp(tx, earlier, { actor, at });
      const keys = { key: keyId, was, publicKey, oldPublicKey: row.publicKey };
      if (was !== keyId) appendAudit(tx, { type: "checkpoint.key_changed", actor, at, data: keys });
    });
    end = (await checkedEnd(read, [{ ...end, at: iso(gate.now()) }])) as End;
  }
  const whole = await signEnd(gate, key, row, end);
  const { text, seq, hash, at } = asked[0] ? signCheckpoint(key, asked[0].seq, asked[0].hash, whole.at) : whole;
  return { checkpoint: text, seq, hash, at, keyId, publicKey };
}
