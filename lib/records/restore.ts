import type { Tx } from "@/db/writer";
import { sealText } from "@/lib/model/chain";
import { SYSTEM } from "@/lib/model/permissions";
import { isOpen, STATUSES } from "@/lib/model/status";
import { iso } from "@/lib/model/time";
import { appendAudit } from "./audit/append-audit";
import { endGrants } from "./grants/end";
import type { LogEnd } from "./log-end";
import { forgetNotices } from "./notify/install";
import { transition } from "./requests/transition";

/**
 * The first write to a backup that is put to use. The installation went on after the backup was made, so whatever
 * was open in it may have run since, and a session or link in it may have been ended.
 */
export async function recoverFromBackup(tx: Tx, at: number, lost?: LogEnd): Promise<void> {
  if (tx.state.backupAt === null) return;
  const backupAt = iso(tx.state.backupAt);
  const open = await tx.q.requests({ statuses: STATUSES.filter(isOpen) }, "oldest", Number.MAX_SAFE_INTEGER);
  const { seq } = appendAudit(tx, {
    type: "backup.restored",
    actor: SYSTEM,
    at,
    data: { backupAt, openRequests: open.length, paused: true, lostSeq: lost?.seq, lostHash: lost?.hash },
  });
  for (const row of open) {
    row.uncertain = 1;
    transition(tx, row, {
      status: "outcome_unknown",
      code: "no_answer",
      attention: "restored",
      actor: SYSTEM,
      at,
      contents: { detail: sealText(`It was open in the backup of ${backupAt}, and may have run since.`) },
    });
  }
  // These would otherwise stay in their old group, which a person may have retried since.
  for (const row of await tx.q.retryableWrites()) {
    const detail = sealText(`It had failed in the backup of ${backupAt}, and a person may have retried it since.`);
    transition(tx, row, {
      status: "failed",
      code: row.code,
      attention: "restored",
      actor: SYSTEM,
      at,
      contents: { detail },
    });
  }
  await tx.q.deleteCredentials(["session", "password", "setup"]);
  // One may have been revoked or used up since.
  await endGrants(tx, await tx.q.unendedGrants({}, at), "restored", { actor: SYSTEM, at });
  await forgetNotices(tx, at);
  tx.state.backupAt = null;
  tx.state.paused = seq;
  // A running node may have cached the next version from the history that was lost, so it skips far past that.
  tx.state.configVersion = Math.max(tx.state.configVersion + 1, at);
}

/** The same for any other copy, which dates from its last entry. `lost` is an entry that the original had after that. */
export function recoverFromCopy(tx: Tx, at: number, lost?: LogEnd): Promise<void> {
  tx.state.backupAt ??= tx.state.at;
  return recoverFromBackup(tx, at, lost);
}
