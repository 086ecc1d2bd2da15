import type { ReactNode } from "react";
import { SelectField } from "@/components/ui/field";
import type { Inbox } from "@/lib/model/types/request";
import type { Filter } from "./use-queue";

interface FiltersProps {
  inbox: Inbox;
  filter: Filter;
  onChange: (filter: Filter) => void;
}

export function Filters({ inbox, filter, onChange }: FiltersProps): ReactNode {
  const fields = [
    { name: "agent", label: "Agent", all: "All agents", choices: inbox.agents.map(({ name }) => name) },
    { name: "action", label: "Action", all: "All actions", choices: inbox.actions },
  ] as const;
  return (
    <div className="grid grid-cols-2 gap-2">
      {fields.map(({ name, label, all, choices }) => (
        <SelectField
          key={name}
          label={label}
          hideLabel
          value={filter[name] ?? ""}
          onChange={(event) => onChange({ ...filter, [name]: event.target.value })}
        >
          {/* The chosen one stays on offer after its last request is decided. */}
          {[...new Set(["", ...choices, filter[name] ?? ""])].map((choice) => (
            <option key={choice} value={choice}>
              {choice || all}
            </option>
          ))}
        </SelectField>
      ))}
    </div>
  );
}

/** All that wait, or those that the viewer can still approve. */
export function Whose({ inbox, filter, onChange }: FiltersProps): ReactNode {
  const choices = [
    { name: "All", mine: undefined, count: inbox.total },
    { name: "Mine", mine: "1", count: inbox.mine },
  ];
  return (
    <div className="mb-2 grid grid-cols-2 rounded-md bg-sunken p-0.5">
      {choices.map(({ name, mine, count }) => (
        <button
          key={name}
          type="button"
          aria-pressed={Boolean(mine) === Boolean(filter.mine)}
          onClick={() => onChange({ ...filter, mine })}
          className="min-h-8 rounded-sm border border-transparent text-[0.8125rem] font-medium text-muted -outline-offset-2 aria-pressed:border-edge/50 aria-pressed:bg-surface aria-pressed:text-ink"
        >
          {name} <span className="ml-0.5 font-normal text-muted tabular-nums">{count.toLocaleString("en")}</span>
        </button>
      ))}
    </div>
  );
}
