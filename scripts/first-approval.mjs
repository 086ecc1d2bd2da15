// What a new user does first, for the checks that install Holdpoint: an agent asks, and the first admin approves.
import { chromium } from "@playwright/test";
import { findBrowser } from "./browser.mjs";

/** Returns a function that sends a GET, or a POST of `body`, with the agent's key. */
export const agentApi = (url, key) => (path, body) =>
  fetch(`${url}/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify(body),
  }).then((reply) => reply.json());

/** Creates the admin with the first-run link, approves the request on screen, and hands the page to `use`. */
export async function approveAsFirstAdmin(link, use) {
  const browser = await chromium.launch({ executablePath: findBrowser() });
  try {
    const page = await browser.newPage();
    await page.goto(link);
    await page.getByLabel("Email").fill("admin@example.com");
    for (const label of ["Password", "Type it again"]) await page.getByLabel(label).fill("a password for this check");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Approve", exact: true }).click();
    await use(page);
  } finally {
    await browser.close();
  }
}
