import type { AuditData } from "./types/audit";
import type { Status } from "./types/request";

/** What the `outcome` filter finds an entry by. One of several approvals changes no status, but is an approval. */
export function entryOutcome(type: string, data: AuditData): Status | null {
  return type === "request.partly_approved" ? "approved" : (data.status ?? null);
}
