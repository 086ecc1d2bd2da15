import type { Actor } from "@/lib/model/types/identity";
import type { RequestView } from "@/lib/model/types/request";
import { decideRequest } from "@/lib/operations/requests/decide";
import { submitRequest } from "@/lib/operations/requests/submit";
import type { Gate } from "@/lib/records/gate";
import type { Stage } from "./scenes";

const REMINDERS = 24;
const WITH_COPY = 17;

/** What waits behind the ticket's mail: a mail to correct, a flood, and a payout that lacks its second approval. */
export async function fillInbox(gate: Gate, cast: Stage["cast"]): Promise<void> {
  const ask = async (actor: Actor, body: object): Promise<RequestView> =>
    (await submitRequest(gate, actor, { body: JSON.stringify(body) })).request;

  await ask(cast.assistant, {
    action: "sample.reply.send",
    run: "sample-reply",
    reason: "The customer asked when order 7412 will arrive.",
    payload: {
      to: ["orders@example.org"],
      subject: "Your order 7412",
      body: "Dear [NAME],\n\nYour order left our warehouse today and should reach you by Friday.",
    },
  });
  for (let number = 1; number <= REMINDERS; number++) {
    await ask(cast.billing, {
      action: "sample.reminder.send",
      run: "sample-reminders",
      payload: {
        to: [`accounts${number}@example.org`],
        ...(number === WITH_COPY && { bcc: ["copies@example.net"] }),
        subject: `Invoice ${3100 + number} is overdue`,
        body: "Please pay the invoice within seven days, or tell us if something is wrong with it.",
      },
    });
  }
  const { id, digest } = await ask(cast.billing, {
    action: "sample.payout",
    run: "sample-payout",
    reason: "The supplier's invoice matches the delivery note.",
    payload: { supplier: "Example Parts Ltd", amount: 4800, currency: "EUR" },
  });
  const approval = { id, digest, decision: "approve", note: "The parts have arrived." };
  await decideRequest(gate, cast.reviewer, approval);
}
