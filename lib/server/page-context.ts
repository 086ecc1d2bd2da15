import hooks, { AsyncLocalStorage } from "node:async_hooks";
import { SECOND } from "@/lib/model/time";

/** A page whose visitor has left may go on rendering for a moment. */
const LINGER_MS = SECOND;

/**
 * Next and React keep a request's context in AsyncLocalStorage. Once one has been used, Node 20 hooks every promise of the
 * process, which takes a seventh off the API's rate. So they are switched off while no page is being made; using one
 * switches it on again. Call this before Next is loaded. Returns the way to mark a page's beginning, and then its end.
 */
export function lendPageContext(): () => () => void {
  const storages: AsyncLocalStorage<unknown>[] = [];
  class Listed extends AsyncLocalStorage<unknown> {
    constructor() {
      super();
      storages.push(this);
    }
  }
  Object.assign(hooks, { AsyncLocalStorage: Listed });
  const pages = new Set<symbol>();
  const linger = setTimeout(() => {
    if (pages.size === 0) for (const storage of storages) storage.disable();
  }, LINGER_MS).unref();
  return () => {
    const page = Symbol();
    pages.add(page);
    return () => {
      if (pages.delete(page)) linger.refresh();
    };
  };
}
