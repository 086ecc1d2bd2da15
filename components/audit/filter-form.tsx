"use client";

import { ListFilter } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { type FormEvent, type ReactNode, useState } from "react";
import { field, withQuery } from "@/components/shared/inputs";
import { Button, buttonClass } from "@/components/ui/button";
import { SelectField, TextField } from "@/components/ui/field";
import { type Filter, readFilter } from "./filter";
import { OUTCOMES } from "./outcomes";

export function FilterForm({ filter, agents }: { filter: Filter; agents: string[] }): ReactNode {
  const router = useRouter();
  const isFiltered = Object.keys(filter).length > 0;
  const [openOnPhone, setOpenOnPhone] = useState(false);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    router.push(
      withQuery(
        "/audit",
        readFilter((name) => field(form, name)),
      ),
    );
  }

  const isNarrowed = Object.keys(filter).some((name) => name !== "q");
  const isOpen = isNarrowed || openOnPhone;
  return (
    <form
      // Fields follow the address when it changes through a link or the back button.
      key={JSON.stringify(filter)}
      onSubmit={submit}
      aria-label="Filters"
      className="flex flex-col gap-3"
    >
      <div className="flex items-end gap-2">
        <TextField
          label="Search requests and runs"
          name="q"
          type="search"
          defaultValue={filter.q}
          maxLength={200}
          placeholder="Words, address or number"
          autoCapitalize="none"
          className="flex-1"
        />
        <Button type="submit">Search</Button>
      </div>
      {!isNarrowed && (
        <Button aria-expanded={isOpen} onClick={() => setOpenOnPhone(!isOpen)} className="sm:hidden">
          <ListFilter aria-hidden />
          Filters
        </Button>
      )}
      <div
        className={`grid grid-cols-2 items-end gap-x-2 gap-y-3 sm:grid-cols-4 lg:grid-cols-[4fr_4fr_5fr_5fr_auto_auto_auto] ${isOpen ? "" : "max-sm:hidden"}`}
      >
        <SelectField label="Agent" name="agent" defaultValue={filter.agent}>
          <option value="">Any</option>
          {[...new Set([...agents, filter.agent].filter(Boolean))].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </SelectField>
        <TextField label="Action" name="action" defaultValue={filter.action} placeholder="Any" autoCapitalize="none" />
        <TextField label="Person" name="person" type="email" defaultValue={filter.person} placeholder="Any e-mail" />
        <SelectField label="Outcome" name="outcome" defaultValue={filter.outcome}>
          <option value="">Any</option>
          {Object.entries(OUTCOMES).map(([status, { label }]) => (
            <option key={status} value={status}>
              {label}
            </option>
          ))}
        </SelectField>
        <TextField label="From (UTC)" name="from" type={fieldType(filter.from)} defaultValue={filter.from} />
        <TextField label="To (UTC)" name="to" type={fieldType(filter.to)} defaultValue={filter.to} />
        <div className="col-span-2 flex gap-1 lg:col-span-1">
          <Button type="submit" variant="primary">
            Filter
          </Button>
          {isFiltered && (
            <Link href="/audit" prefetch={false} className={buttonClass({ variant: "quiet" })}>
              Clear
            </Link>
          )}
        </div>
      </div>
    </form>
  );
}

/** An address may carry a time as well, which a date field would drop. */
function fieldType(moment: string | undefined): string {
  return moment?.includes("T") ? "text" : "date";
}
