import hooks, { AsyncLocalStorage } from "node:async_hooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { lendPageContext } from "@/lib/server/page-context";

test("a page keeps its context however long it takes, and none is tracked once all have ended", async () => {
  const original = { AsyncLocalStorage };
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => {
    Object.assign(hooks, original);
    vi.useRealTimers();
  });
  const beginPage = lendPageContext();
  const storage = new hooks.AsyncLocalStorage();
  const contextAfter = (meanwhile) =>
    storage.run("page", async () => {
      await null;
      meanwhile();
      vi.advanceTimersByTime(60_000);
      await null;
      return storage.getStore();
    });

  const [endQuick, endSlow] = [beginPage(), beginPage()];
  expect(await contextAfter(endQuick)).toBe("page");
  expect(await contextAfter(endSlow)).toBeUndefined();
  beginPage();
  expect(await contextAfter(() => {})).toBe("page");
});
