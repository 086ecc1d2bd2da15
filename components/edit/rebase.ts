import { type Entry, type Group, labelOf, type Value, writeValues } from "./values";

export interface Rebased {
  values: Group;
  /** The labels of the fields that took the other person's value. */
  taken: string[];
  /** The labels of the fields that both changed, differently. They keep this person's value. */
  conflicts: string[];
}

type Found = Pick<Rebased, "taken" | "conflicts">;

const same = (one?: Value, other?: Value): boolean => (one && writeValues(one)) === (other && writeValues(other));
const isObject = (value?: Value): value is Group => value?.kind === "object";
const byName = ({ entries }: Group): Map<string, Value> => new Map(entries.map(({ name, value }) => [name, value]));

function mergeObjects(base: Group, mine: Group, theirs: Group, parent: string, found: Found): Group {
  const sides = [base, mine, theirs].map(byName);
  const all = { ...mine, entries: [...mine.entries, ...theirs.entries.filter(({ name }) => !sides[1]?.has(name))] };
  const entries = all.entries.flatMap(({ name }, id): Entry[] => {
    const [before, own, other] = sides.map((side) => side.get(name));
    const label = labelOf(parent, all, id);
    const keep = (value?: Value): Entry[] => (value ? [{ id, name, value }] : []);
    if (same(before, other) || same(own, other)) return keep(own);
    if (isObject(before) && isObject(own) && isObject(other))
      return keep(mergeObjects(before, own, other, label, found));
    const isUntouched = same(before, own);
    (isUntouched ? found.taken : found.conflicts).push(label);
    return keep(isUntouched ? other : own);
  });
  return { kind: "object", entries };
}

/** A three-way merge, field by field, of an edit of `base` with the payload that has replaced it. A list is one field. */
export function rebase(base: Group, mine: Group, theirs: Group): Rebased {
  const found: Found = { taken: [], conflicts: [] };
  return { values: mergeObjects(base, mine, theirs, "", found), ...found };
}
