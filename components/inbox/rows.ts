import type { Inbox, InboxItem } from "@/lib/model/types/request";

export const ROWS_AT_A_TIME = 50;
/** The most that `listInbox` gives. */
export const MAX_ROWS = 2000;

/** A row that is `gone` no longer waits, but keeps its place until it can leave without moving anything in use. */
export type Row = InboxItem & { gone?: boolean };

/** The rows after a live update: none leaves or changes its place, and new ones join at the end. */
export function mergeRows(rows: Row[], { items, more, folds }: Inbox): Row[] {
  const fresh = new Map(items.map((item) => [item.id, item]));
  const listedUpTo = more ? (items.at(-1)?.seq ?? 0) : Number.POSITIVE_INFINITY;
  const isPastTheList = ({ seq, agent, action }: Row): boolean =>
    seq > listedUpTo ||
    folds.some((fold) => fold.agent === agent && fold.action === action.toLowerCase() && seq > fold.after);
  const kept = rows.map((row) => {
    const item = fresh.get(row.id);
    fresh.delete(row.id);
    return item ?? (isPastTheList(row) ? row : { ...row, gone: true });
  });
  return [...kept, ...fresh.values()];
}

export function sweepRows(rows: Row[], keep?: string): Row[] {
  return rows.filter((row) => !row.gone || row.id === keep);
}

/** The nearest row that waits, after `id` or with `-1` before it. */
export function neighbour(rows: Row[], id: string | undefined, step: 1 | -1): Row | undefined {
  const ordered = step === 1 ? rows : rows.toReversed();
  return ordered.slice(ordered.findIndex((row) => row.id === id) + 1).find((row) => !row.gone);
}

/** Where the selection goes when `id` is done with. */
export function successor(rows: Row[], id: string | undefined): Row | undefined {
  return neighbour(rows, id, 1) ?? neighbour(rows, id, -1);
}
