import { useEffect, useReducer, useRef, useState } from "react";
import { coalesce, fetchLatest } from "@/components/request/fetch-latest";
import { withQuery } from "@/components/shared/inputs";
import type { Inbox } from "@/lib/model/types/request";
import { useLive } from "./live";
import { advance, type Queue, type QueueEvent } from "./queue";
import { MAX_ROWS, ROWS_AT_A_TIME } from "./rows";

export interface Filter {
  agent?: string;
  action?: string;
  /** Any text turns it on. */
  mine?: string;
}

export interface LiveQueue extends Queue {
  /** Why the list may be out of date. */
  fault: string | null;
  dispatch: (event: QueueEvent) => void;
  /** Takes a request off the list and moves on. */
  finish: (id: string) => void;
  showMore: () => void;
}

/** A request that arrives in an empty inbox changes the whole page, and would take an open dialog with it. */
async function dialogClosed(): Promise<void> {
  while (document.querySelector("main dialog[open]")) await new Promise((resolve) => setTimeout(resolve, 200));
}

/** The waiting requests, kept up to date. `isInUse` says whether rows must stay where they are. */
export function useQueue(first: { inbox: Inbox; id?: string }, filter: Filter, isInUse: () => boolean): LiveQueue {
  const { inbox, id } = first;
  const [queue, dispatch] = useReducer(advance, { inbox, rows: inbox.items, selected: id, unasked: false });
  const [fault, setFault] = useState<string | null>(null);
  // Each change of `asked` outdates the answer that is on its way.
  const asked = useRef({ filter, limit: ROWS_AT_A_TIME, replace: true, tag: null as string | null });

  const [refresh] = useState(() =>
    coalesce(async () => {
      const question = asked.current;
      const path = withQuery("/inbox/list", { ...question.filter, limit: String(question.limit) });
      const fetched = await fetchLatest<Inbox>(path, question.tag);
      await dialogClosed();
      if (question !== asked.current) return;
      setFault(fetched.kind === "failed" ? fetched.detail : null);
      if (fetched.kind !== "new") return;
      const inbox = fetched.value;
      dispatch(question.replace ? { type: "replaced", inbox } : { type: "updated", inbox, inUse: isInUse() });
      asked.current = { ...question, replace: false, tag: fetched.tag };
    }),
  );

  const { agent, action, mine } = filter;
  // This also runs at the start, because the back button brings a page back as it was when it was first served.
  useEffect(() => {
    asked.current = { filter: { agent, action, mine }, limit: ROWS_AT_A_TIME, replace: true, tag: null };
    refresh();
  }, [agent, action, mine, refresh]);
  useLive(refresh);

  function askAgain(extraRows: number): void {
    asked.current = { ...asked.current, limit: Math.min(asked.current.limit + extraRows, MAX_ROWS), tag: null };
    refresh();
  }

  function finish(id: string): void {
    dispatch({ type: "finished", id });
    askAgain(0);
  }

  return { ...queue, fault, dispatch, finish, showMore: () => askAgain(ROWS_AT_A_TIME) };
}
