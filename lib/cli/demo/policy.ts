import { randomBytes } from "node:crypto";
import { HOOK_PATH, type Targets } from "./targets";

/** The ticket's story comes first in each list. Whatever begins with `sample` belongs to the sample week. */
export function policyFor({ httpUrl, smtpUrl }: Targets): string {
  return `connectors:
  helpdesk: {type: http, baseUrl: "${httpUrl}"}
  mail: {type: smtp, url: "${smtpUrl}", from: support-agent@example.com}
  sample-accounting: {type: http, baseUrl: "${httpUrl}/sample"}
actions:
  ticket.get: {connector: helpdesk, call: "GET /tickets/{ticketId}", readOnly: true}
  email.send: {connector: mail, description: Send an e-mail}
  sample.invoices.push: {connector: sample-accounting, call: POST /invoices}
  sample.payout: {connector: sample-accounting, call: POST /payouts}
  sample.reply.send: {connector: mail}
  sample.reminder.send: {connector: mail}
  sample.order.read: {readOnly: true}
  sample.refund: {cost: payload.amount}
  sample.calendar.read: {readOnly: true}
  sample.logs.read: {readOnly: true}
rules:
  - {id: reads, action: ticket.get, effect: allow}
  - {id: outgoing-mail, action: email.send, effect: hold, description: A sent mail cannot be taken back.}
  - id: sample-routine
    action: [sample.calendar.read, sample.logs.read, sample.briefing.post, sample.invoices.push, sample.service.restart]
    agent: "sample-*"
    effect: allow
  - {id: sample-payouts, action: sample.payout, effect: hold, approvals: 2}
  - {id: sample-refunds, action: sample.refund, effect: hold}
  - {id: sample-no-drops, action: "sample.db.drop*", effect: block}
  - {id: sample-no-deletes, action: sample.custmer.delete, effect: block, description: Misspelt on purpose.}
limits:
  - {id: sample-tokens, agent: "sample-*", count: tokens, max: 660000, per: 20h}
  - {id: sample-restarts, action: sample.service.restart, max: 3, per: 24h}
models:
  sample-large: {input: 3, cachedInput: 0.3, output: 15}
  sample-small: {input: 0.8, cachedInput: 0.08, output: 4}
jobs:
  sample-briefing:
    description: Sample data. Posts the day's briefing to the team.
    agent: sample-assistant
    cron: "0 7 * * *"
    requires: [sample.briefing.post]
  sample-inbox-watch:
    description: Sample data. Asks a model whether there is new mail.
    agent: sample-assistant
    cron: "*/15 * * * *"
    grace: 2h
  sample-invoice-sync:
    description: Sample data. Sends new invoices to the accounting system.
    agent: sample-billing
    cron: "30 */6 * * *"
    requires: [sample.invoices.push]
  sample-backup:
    description: Sample data. Copies the database, and reports no tokens.
    agent: sample-devops
    cron: "0 3 * * *"
channels:
  sample-ops: {type: webhook, url: "${httpUrl}${HOOK_PATH}", secret: "whsec_${randomBytes(32).toString("base64")}"}
`;
}
