import type { Page, Status } from "./request";
import type { SearchExcerpts } from "./search";

export interface AuditData {
  agent?: string;
  action?: string;
  /** The request's status after this entry. */
  status?: Status;
  code?: string;
  rule?: string;
  /** Salted digests of the entry's contents, by name. */
  contents?: Record<string, string>;
  [field: string]: string | number | boolean | string[] | Record<string, string> | null | undefined;
}

export interface AuditEntry {
  seq: number;
  at: string;
  type: string;
  /** `user:EMAIL`, `agent:NAME`, `cli` or `system`. */
  actor: string;
  request?: string;
  data: AuditData;
  prev: string;
  hash: string;
}

/** An entry with the contents behind its digests; each `text` is JSON. */
export interface ExportedEntry extends AuditEntry {
  contents?: Record<string, { salt: string; text: string }>;
  /** The names of the contents that an export leaves out, because they hold credentials. */
  withheld?: string[];
}

/** These fields come only with a search. */
export interface AuditPage extends Page<AuditEntry>, Partial<SearchExcerpts> {
  /** How many of the newest entries the index lacks. */
  unsearched?: number;
}

export interface AuditFilter {
  /** Words in the contents of a request, a run or a job. */
  q?: string;
  agent?: string;
  action?: string;
  /** An e-mail address. */
  person?: string;
  /** A status. */
  outcome?: string;
  request?: string;
  /** Both inclusive: a date (`2027-01-31`, in UTC) or a date and time with its offset. */
  from?: string;
  to?: string;
}

/**
 * Of the contents that have a digest in the chain and are no longer there, `erased` counts those that an erasure's
 * entry names, and `absent` the others; `firstAbsent` is the first entry that lacks one of those. `withheld` counts
 * those that an export says it left out for their credentials, if there are any. `unvouched` counts
 * the entries after the latest checkpoint, if there is one.
 */
export type Verification =
  | {
      ok: true;
      entries: number;
      head: string;
      erased: number;
      absent: number;
      firstAbsent?: number;
      withheld?: number;
      unvouched?: number;
    }
  | { ok: false; seq: number; problem: string };
