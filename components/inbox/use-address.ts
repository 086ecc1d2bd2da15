import { useSearchParams } from "next/navigation";
import { useEffect } from "react";
import { withQuery } from "@/components/shared/inputs";
import type { Filter } from "./use-queue";

export interface Address {
  setFilter: (filter: Filter) => void;
  /** Whether a narrow screen shows the request instead of the list. */
  opened: boolean;
  open: (id: string) => void;
  close: () => void;
}

export function useFilter(): Filter {
  const params = useSearchParams();
  const read = (name: string): string | undefined => params.get(name) || undefined;
  return { agent: read("agent"), action: read("action"), mine: read("mine") };
}

/** What the inbox keeps in its URL. Opening a request adds to the history, so that the back button closes it. */
export function useAddress(selected: string | undefined): Address {
  const filter = useFilter();
  const opened = useSearchParams().get("request");
  const wanted = withQuery("/", { ...filter, request: selected });

  useEffect(() => {
    if (opened && opened !== selected) history.replaceState(null, "", wanted);
  }, [opened, selected, wanted]);

  return {
    setFilter: (next) => history.replaceState(null, "", withQuery("/", { ...next })),
    opened: opened !== null,
    open: (id) => history.pushState(null, "", withQuery("/", { ...filter, request: id })),
    close: () => history.replaceState(null, "", withQuery("/", { ...filter })),
  };
}
