import type { AuditFilter } from "@/lib/model/types/audit";

const NAMES = ["q", "agent", "action", "person", "outcome", "request", "from", "to"] satisfies (keyof AuditFilter)[];

export type Filter = { [Name in keyof AuditFilter]: AuditFilter[Name] };

/** The filters that are set in a query or a form. */
export function readFilter(get: (name: string) => string | null | undefined): Filter {
  const filter: Filter = {};
  for (const name of NAMES) {
    const value = get(name)?.trim();
    if (value) filter[name] = value;
  }
  return filter;
}
