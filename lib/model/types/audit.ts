import type { Page, Status } from "./request";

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
}

/** With a search, `unsearched` is how many of the newest entries the index lacks. */
export type AuditPage = Page<AuditEntry> & { unsearched?: number };

export interface AuditFilter {
  /** Words that the request's payload has. */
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
 * `absent` counts contents that have a digest in the chain but are no longer there. `unvouched` counts the entries
 * after the latest checkpoint, if there is one.
 */
export type Verification =
  | { ok: true; entries: number; head: string; absent: number; unvouched?: number }
  | { ok: false; seq: number; problem: string };
