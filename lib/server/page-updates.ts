import { setTimeout as sleep } from "node:timers/promises";
import { SYSTEM } from "@/lib/model/permissions";
import { getOverview } from "@/lib/operations/requests/overview";
import type { Gate } from "@/lib/records/gate";
import type { Handle, PageUpdate } from "./handle";

const REST_MS = 100;

/**
 * Tells open pages what kind of commit there has been. One check serves all of them, so that a stream of allowed calls
 * does not make every open inbox fetch its contents again. While no page is open, nothing is checked.
 */
export function pageUpdates(gate: Gate): Handle["watch"] {
  const listeners = new Set<(update: PageUpdate) => void>();
  let checked: { seq: number; overview: string } | undefined;
  let dirty = false;
  let checking = false;

  /** The overview's counts catch what routine entries do to people's lists, such as an expiry or a failure. */
  async function classify(): Promise<PageUpdate> {
    const { read } = gate.store;
    const before = checked;
    checked = undefined;
    const { seq } = await read.state();
    const overview = JSON.stringify(await getOverview(gate, SYSTEM));
    const routine = before?.overview === overview && !(await read.hasNotableEntry(before.seq + 1, seq));
    checked = { seq, overview };
    return routine ? "activity" : "changed";
  }

  async function checkWhileDirty(): Promise<void> {
    checking = true;
    while (dirty) {
      dirty = false;
      // If the database fails, the pages find that out by asking.
      const update = await classify().catch((): PageUpdate => "changed");
      for (const listener of listeners) listener(update);
      await sleep(REST_MS, undefined, { ref: false });
    }
    checking = false;
  }

  gate.changes.listen(() => {
    if (listeners.size === 0) checked = undefined;
    else dirty = true;
    if (dirty && !checking) void checkWhileDirty();
  });

  return (listener) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
}
