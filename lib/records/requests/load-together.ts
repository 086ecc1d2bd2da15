import type { Queries } from "@/db/queries/queries";
import type { RequestRow } from "@/db/rows";
import { type Loaded, load, loadAll } from "./load";

interface Group {
  rows: Map<number, RequestRow>;
  size: number;
  loaded: Promise<Map<number, Loaded>>;
}

const MAX_GROUP_SIZE = 1024 * 1024;

const forming = new WeakMap<Queries, Group>();

function newGroup(q: Queries): Group {
  const rows = new Map<number, RequestRow>();
  const loaded = new Promise((resolve) => process.nextTick(resolve)).then(async () => {
    if (forming.get(q)?.rows === rows) forming.delete(q);
    return new Map((await loadAll(q, [...rows.values()])).map((request) => [request.row.seq, request]));
  });
  return { rows, size: 0, loaded };
}

/** Like `load`. One commit wakes many callers, and those who ask at the same moment share their queries. */
export async function loadTogether(q: Queries, row: RequestRow): Promise<Loaded> {
  let group = forming.get(q);
  if (group?.rows.has(row.seq)) return load(q, row);
  if (!group || group.size > MAX_GROUP_SIZE) {
    group = newGroup(q);
    forming.set(q, group);
  }
  group.rows.set(row.seq, row);
  group.size += row.size;
  return (await group.loaded).get(row.seq) as Loaded;
}
