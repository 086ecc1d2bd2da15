import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useLive } from "@/components/inbox/live";
import { reportSession } from "@/components/session/store";
import { type Account, isSameAccount } from "@/components/shared/answers";
import type { Overview } from "@/lib/model/types/request";

type LiveOverview = Overview & { account: Account };

/** Null while the server is out of reach or the person is signed out: what is on the page then stays. */
function fetchValue<Value>(path: string): Promise<Value | null> {
  return fetch(path)
    .then((response) => {
      if (response.ok) reportSession(response.status === 204 ? "ended" : "active");
      return response.status === 200 ? response.json() : null;
    })
    .catch(() => null);
}

/** Hands over what the route at `path` answers after each change, and whenever the server has `rendered` anew. */
export function useFreshRead<Value>(path: string, rendered: unknown, receive: (value: Value) => void): void {
  const turns = useRef({ asked: 0, received: 0 });
  async function update(): Promise<void> {
    const turn = ++turns.current.asked;
    const value = await fetchValue<Value>(path);
    if (!value || turn < turns.current.received) return;
    turns.current.received = turn;
    receive(value);
  }
  useLive(update);

  // A rendering can arrive after the news of a later change, as when a retry fails again at once.
  const recheck = useEffectEvent((_cause: unknown) => void update());
  useEffect(() => recheck(rendered), [rendered]);
}

/** The overview that the layout was rendered with, until a newer one comes. Another account renders the page anew. */
export function useOverview(rendered: Overview, account: Account): Overview {
  const router = useRouter();
  const [fetched, setFetched] = useState<{ after: Overview; overview: Overview } | null>(null);
  useFreshRead<LiveOverview>("/overview", rendered, (overview) => {
    setFetched({ after: rendered, overview });
    if (!isSameAccount(overview.account, account)) router.refresh();
  });
  return fetched?.after === rendered ? fetched.overview : rendered;
}
