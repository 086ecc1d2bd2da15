import { isOpen } from "@/lib/model/status";
import type { RequestView } from "@/lib/model/types/request";

type Answer = Pick<RequestView, "id" | "status" | "cause"> & { result: { body: Record<string, string> } | null };

/** A scripted support agent. Like any other, it has only the gate's address and its key. */
export async function runSupportAgent(
  url: string,
  key: string,
  say: (line: string) => void,
  onAsked: () => Promise<void>,
): Promise<void> {
  const api = async (path: string, body?: object): Promise<Answer> => {
    const reply = await fetch(`${url}/api/v1${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: body && JSON.stringify({ ...body, run: "ticket-4821" }),
    });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  };

  const read = await api("/requests?wait=30", { action: "ticket.get", payload: { ticketId: 4821 } });
  say(`reads ticket #4821: ${read.status}`);
  const ticket = read.result?.body;
  if (!ticket) throw new Error(read.cause.message);

  let mail = await api("/requests", {
    action: "email.send",
    reason: `The ticket is ${ticket.priority} and has had no answer for ${ticket.openDays} days.`,
    payload: {
      to: ["boss@example.com"],
      subject: `Escalation: ticket #${ticket.id}`,
      body: [
        "Hello,",
        `${ticket.customer} wrote ${ticket.openDays} days ago: "${ticket.subject}". Nobody has answered yet.`,
        `A refund of ${ticket.amount} is above what I may grant. Could you decide today?`,
        "Support agent",
      ].join("\n\n"),
    },
  });
  await onAsked();
  say(`asks to mail the boss: ${mail.status}. Approve or reject it in the inbox.`);
  while (isOpen(mail.status)) mail = await api(`/requests/${mail.id}?wait=55`);
  say(`is told: ${mail.status}. ${mail.cause.message}`);
}
