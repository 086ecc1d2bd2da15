import type { ReactNode } from "react";
import { MemberRow } from "./member";
import type { Member } from "./oddities";
import type { Picks } from "./use-picks";

interface MembersProps {
  title: string;
  lead: string;
  /** Ends the label of the box that picks them all. */
  which: string;
  members: Member[];
  odd?: boolean;
  picks: Picks;
  decides: boolean;
}

/** Some requests of a group. Its box picks these and no others. */
export function Members({ title, lead, which, members, odd, picks, decides }: MembersProps): ReactNode {
  if (members.length === 0) return null;
  const { picked, outcomes, pick } = picks;
  const open = members.map(({ item }) => item.id).filter((id) => !outcomes.get(id)?.ok);
  const count = open.filter((id) => picked.has(id)).length;
  return (
    <section aria-label={title} className={`card min-w-0 ${odd ? "border-warn/50" : ""}`}>
      <div
        className={`flex flex-wrap items-center gap-x-4 rounded-t-lg border-b px-3 py-2 sm:px-4 ${odd ? "bg-warn-soft" : ""}`}
      >
        <div className="grow basis-64">
          <h2 className="font-semibold">{title}</h2>
          <p className="text-[0.8125rem] text-muted">{lead}</p>
        </div>
        {decides && open.length > 0 && (
          <label className="flex min-h-10 cursor-pointer items-center gap-2.5 font-medium">
            <input
              type="checkbox"
              checked={count === open.length}
              ref={(box) => {
                if (box) box.indeterminate = count > 0 && count < open.length;
              }}
              onChange={() => pick(open, count < open.length)}
              className="size-4.5 accent-accent"
            />
            Pick all {which} ({open.length})
          </label>
        )}
      </div>
      <ol className="divide-y">
        {members.map((member) => (
          <MemberRow
            key={member.item.id}
            member={member}
            picked={picked.has(member.item.id)}
            outcome={outcomes.get(member.item.id)}
            onPick={decides ? pick : undefined}
          />
        ))}
      </ol>
    </section>
  );
}
