import { flagsOf } from "@/components/request/words";
import type { Field, Group, GroupItem } from "@/lib/model/types/decision";
import { keyOf, nameOf, withoutEchoes } from "./fields";
import { judgeValues, MOST, usualOf } from "./odd-values";

export interface Member {
  item: GroupItem;
  /** Its place in the group, from 1. */
  number: number;
  /** Those in which it differs from the others. */
  fields: Field[];
  /** Why it stands out; empty for one that is like the rest. */
  oddities: string[];
  /** The keys of the fields that make it so. */
  oddFields: Set<string>;
}

/** One field, with its value in each request that has it. */
interface Column {
  field: Field;
  values: Map<Member, string>;
}

function columnsOf(members: Member[]): Column[] {
  const columns = new Map<string, Column>();
  for (const member of members) {
    for (const field of member.fields) {
      const column = columns.get(keyOf(field)) ?? { field, values: new Map() };
      columns.set(keyOf(field), column);
      column.values.set(member, field.value);
    }
  }
  // The call comes last, since what is odd in it mostly follows from the payload. A reason does not run.
  return ["payload", "context", "call"].flatMap((part) =>
    [...columns.values()].filter(({ field }) => field.part === part),
  );
}

/** Finds the requests that a person should not decide along with the rest without a look of their own. */
export function membersOf({ items, shared }: Pick<Group, "items" | "shared">): Member[] {
  const usualRule = usualOf(items.map(({ rule }) => rule));
  const members = items.map((item, place): Member => {
    const oddities = flagsOf(item);
    if (item.edited) oddities.push("Edited by a person");
    if (item.code === "call_changed") oddities.push("The call has changed");
    if (usualRule !== undefined && item.rule !== usualRule) oddities.push("Held by another rule than most");
    return { item, number: place + 1, fields: withoutEchoes(item.fields, shared), oddities, oddFields: new Set() };
  });

  for (const { field, values } of columnsOf(members)) {
    const mark = (member: Member, says: string | undefined): void => {
      if (!says || (field.part === "call" && member.oddFields.size > 0)) return;
      member.oddities.push(`${nameOf(field)} ${says}`);
      member.oddFields.add(keyOf(field));
    };
    const isRare = members.length - values.size >= members.length * MOST;
    const verdicts = judgeValues([...values.values()], field.path);
    for (const [place, member] of [...values.keys()].entries()) {
      mark(member, isRare ? "is set, unlike in most" : verdicts[place]);
    }
    if (values.size < members.length * MOST) continue;
    for (const member of members) if (!values.has(member)) mark(member, "is missing, unlike in most");
  }
  return members;
}
