// In a real browser: from the click on Approve to the frame that shows the next request.
import { approveButton, callOn, openInbox, readIt } from "@/tests/browser/desk";
import { mail, policyFor } from "./mail";
import { median, report } from "./measure";
import { REVIEWER, signIn, startBrowser, startGate } from "./stage";

const DECISIONS = 15;

/** Runs in the page. A task that is queued in an animation frame runs once that frame is painted. */
function timeToShow(text: string): void {
  let clickedAt = 0;
  addEventListener("click", ({ timeStamp }) => (clickedAt = timeStamp), { capture: true, once: true });
  globalThis.shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('[aria-label="The call"]')?.textContent.includes(text)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - clickedAt)));
    });
    observer.observe(document.body, { childList: true, characterData: true, subtree: true });
  });
}

export async function screen(): Promise<void> {
  const server = await startGate(policyFor());
  const agent = await server.addAgent("bench");
  await server.addPerson(REVIEWER, "reviewer");
  for (let n = 0; n < 100; n++) await agent.submit(mail(n));
  const page = await signIn(await startBrowser(), server);
  await openInbox(page);
  const times = [];
  for (let n = 0; n < DECISIONS; n++) {
    await callOn(page).getByText(`customer${n}@`).first().waitFor();
    await readIt(page);
    await page.evaluate(timeToShow, `customer${n + 1}@`);
    await approveButton(page).click();
    await page.waitForFunction(() => globalThis.shown);
    times.push(await page.evaluate(() => globalThis.shown));
  }
  report("Next request on screen after a decision, median", median(times), "ms", { atMost: 100 });
  report("Next request on screen after a decision, slowest", Math.max(...times), "ms");
}
