import type { RequestRow } from "@/db/rows";
import type { Tx } from "@/db/writer";
import { isInDoubt, isOpen } from "@/lib/model/status";
import { DAY } from "@/lib/model/time";
import type { Flag, Status } from "@/lib/model/types/request";

/**
 * For some fingerprints, the newest request in each status, and any that the unit itself adds or changes. An edited
 * request is an equal of both its edit and its original.
 */
export class Equals {
  readonly #rows = new Map<string, RequestRow[]>();

  /** Rows in `own` stand in for their stored copies, so that what the unit does to them is seen. */
  static async load({ q, state }: Tx, fingerprints: string[], own: Iterable<RequestRow> = []): Promise<Equals> {
    const distinct = [...new Set(fingerprints)];
    const waiting = distinct.length === 0 ? [] : await q.waitingEqualSeqs(distinct, 1, state);
    const rows = await q.requestsBySeq([...waiting, ...(await q.newestEqualSeqs(distinct))]);
    for (const row of own) rows.set(row.seq, row);
    const equals = new Equals();
    for (const row of rows.values()) equals.add(row);
    return equals;
  }

  add(row: RequestRow): void {
    this.#file(row.fingerprint, row);
    if (row.original !== null) this.#file(row.original, row);
  }

  #file(fingerprint: string, row: RequestRow): void {
    const rows = this.#rows.get(fingerprint);
    if (rows) rows.push(row);
    else this.#rows.set(fingerprint, [row]);
  }

  newest(fingerprint: string, wanted: (status: Status, row: RequestRow) => boolean): RequestRow | undefined {
    let newest: RequestRow | undefined;
    for (const row of this.#rows.get(fingerprint) ?? []) {
      if (wanted(row.status, row) && row.seq > (newest?.seq ?? 0)) newest = row;
    }
    return newest;
  }

  /** The request that a person edited, if this one repeats its original in the same run or within a day. */
  editOf({ fingerprint, run, createdAt }: RequestRow): RequestRow | undefined {
    return this.newest(
      fingerprint,
      (status, other) =>
        other.fingerprint !== fingerprint && (isOpen(status) || other.run === run || createdAt - other.updatedAt < DAY),
    );
  }

  /** The equal request that makes it unsafe to run this one without asking a person, if there is one. */
  hazardTo(row: RequestRow): RequestRow | undefined {
    if (!needsCare(row)) return undefined;
    return this.newest(row.fingerprint, (status) => status === "executing" || isInDoubt(status));
  }
}

export function fingerprintsOf({ fingerprint, original }: RequestRow): string[] {
  return original === null ? [fingerprint] : [fingerprint, original];
}

/** A connector call that is not safe to repeat. */
export function needsCare(row: RequestRow): boolean {
  return row.connector !== null && !row.readOnly && !row.idempotent;
}

export function flag(row: RequestRow, name: Flag, related?: RequestRow): void {
  if (!row.flags.includes(name)) row.flags = row.flags === "" ? name : `${row.flags},${name}`;
  if (related) row.related = related.id;
}
