import type { Page } from "@playwright/test";
import { startHttpTarget, startMailTarget } from "@/tests/support/targets";
import { test as base, expect, expectAccessible, expectNothingCutOff, PHONE, visit } from "./support";

export const policyFor = (crmUrl: string, mailUrl: string) => `
connectors:
  crm: {type: http, baseUrl: "${crmUrl}", headers: {X-Team: support}}
  forms: {type: http, baseUrl: "${crmUrl}", encoding: form}
  mail: {type: smtp, url: "${mailUrl}", from: agent@example.com}
actions:
  ticket.get: {connector: crm, call: "GET /tickets/{ticketId}", readOnly: true}
  email.send: {connector: mail}
  refund.create: {connector: forms, call: "POST /refunds?source=desk"}
  payment.create:
    connector: crm
    call: POST /payments
    schema: {type: object, properties: {currency: {type: string, default: XTS}}}
rules:
  - {id: reads, action: ticket.get, effect: allow}
  - {id: large, action: payment.create, when: "payload.amount > 100", effect: hold}
`;

export const ESCALATION = {
  action: "email.send",
  payload: {
    to: ["boss@example.com"],
    subject: "Escalation: ticket #4821",
    body: "The customer has waited three days.",
  },
  reason: "The ticket is past its deadline.",
};

/** `agent` asks under a policy that leads to the targets `crm` and `mail`. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  crm: async ({}, use) => {
    const target = await startHttpTarget((request, response) =>
      request.url?.startsWith("/refunds")
        ? request.socket.destroy()
        : response.writeHead(200, { "content-type": "application/json" }).end('{"receipt":9007199254740995}'),
    );
    await use(target);
    await target.close();
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  mail: async ({}, use) => {
    const target = await startMailTarget();
    await use(target);
    await target.close();
  },
  policy: ({ crm, mail }, use) => use(policyFor(crm.url, mail.url)),
  agent: async ({ server }, use) => use(await server.addAgent("support")),
});

export const approveButton = (page: Page) => page.getByRole("button", { name: "Approve", exact: true });
export const rejectButton = (page: Page) => page.getByRole("button", { name: "Reject", exact: true });
export const noteField = (page: Page) => page.getByLabel("Note to the agent");
export const callOn = (page: Page) => page.getByRole("region", { name: "The call" });
export const rowsOn = (page: Page) => page.getByRole("list", { name: "Waiting requests" }).getByRole("link");

/** Loads the inbox and waits until it listens for keys, which it does by the time that it refreshes its list. */
export async function openInbox(page: Page) {
  await page.goto("about:blank");
  const listening = page.waitForResponse(/\/inbox\/list/);
  await visit(page, "/");
  await listening;
}

/** Holds one shell command for each word, in order. */
export async function holdCommands(agent, ...words: string[]) {
  const held = [];
  for (const word of words) held.push(await agent.submit({ action: "Bash", payload: { command: `echo ${word}` } }));
  return held;
}

export async function expectStatuses(agent, requests, statuses: string[]) {
  await expect.poll(() => Promise.all(requests.map(async ({ id }) => (await agent.read(id)).status))).toEqual(statuses);
}

/** Takes longer than the moment in which a key or a tap counts as a slip. */
export const readIt = (page: Page) => page.waitForTimeout(450);

/** Catches the server action that `trigger` sends from the page, and returns a way to send it as anyone, with `role` as the account shown. */
export async function catchAction(page: Page, trigger: () => Promise<unknown>) {
  const caught = new Promise((resolve) => page.route(page.url(), (route) => resolve(route.request()), { times: 1 }));
  await trigger();
  const sent = await caught;
  const headers = { "next-action": sent.headers()["next-action"], "content-type": sent.headers()["content-type"] };
  return (client, more = {}, role = "reviewer") =>
    client.post(sent.url(), {
      headers: { ...headers, ...more },
      data: sent.postData().replaceAll('"reviewer', `"${role}`),
    });
}

/** The page as it stands passes axe, and fits its window and a phone. */
export async function expectTidy(page: Page) {
  const size = page.viewportSize();
  await expectAccessible(page);
  for (const viewport of [PHONE, size]) {
    await page.setViewportSize(viewport);
    await expectNothingCutOff(page);
  }
}
