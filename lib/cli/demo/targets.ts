import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo, Server } from "node:net";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";

export interface Targets {
  /** The help desk's API, and at its root the mail catcher's page. */
  httpUrl: string;
  smtpUrl: string;
  /** From now on the sample week's accounting system answers 401. */
  expireToken(): void;
}

/** The sample channel posts here, and a browser sees here what it posted. */
export const HOOK_PATH = "/sample/notifications";

const TICKET = {
  id: 4821,
  customer: "Example Ltd",
  subject: "Charged twice for the annual plan",
  priority: "urgent",
  openDays: 6,
  amount: "1,188.00 EUR",
};

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

function list(response: ServerResponse, title: string, items: string[]): void {
  const headers = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff", refresh: "2" };
  response.writeHead(200, headers).end([`${title}: ${items.length}`, ...items].join("\n\n----\n\n"));
}

/** A help desk with one ticket, the sample week's services, and a mail server that keeps what it gets and delivers nothing. */
export async function startTargets(onMail: (count: number, recipients: string[]) => void): Promise<Targets> {
  const mails: string[] = [];
  const smtp = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    onData(stream, { envelope }, done) {
      text(stream).then((mail) => {
        onMail(
          mails.push(mail),
          envelope.rcptTo.map(({ address }) => address),
        );
        done();
      }, done);
    },
  });
  smtp.on("error", () => {});
  const notices: string[] = [];
  let hasExpired = false;
  const http = createServer((request, response) => {
    const { url } = request;
    if (url === `/tickets/${TICKET.id}`) {
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(TICKET));
    } else if (url === "/sample/payouts") {
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ paid: true }));
    } else if (url === "/sample/invoices") {
      const answer = hasExpired ? { error: "The access token has expired." } : { accepted: true };
      response.writeHead(hasExpired ? 401 : 200, { "content-type": "application/json" }).end(JSON.stringify(answer));
    } else if (url === HOOK_PATH && request.method === "POST") {
      text(request).then(
        (notice) => {
          notices.unshift(notice);
          response.writeHead(204).end();
        },
        () => response.destroy(),
      );
    } else if (url === HOOK_PATH) list(response, "Notifications, newest first", notices);
    else if (url === "/") list(response, "Messages in the mail catcher", mails);
    else response.writeHead(404).end();
  });
  return {
    httpUrl: `http://127.0.0.1:${await portOf(http)}`,
    smtpUrl: `smtp://127.0.0.1:${await portOf(smtp.server)}`,
    expireToken() {
      hasExpired = true;
    },
  };
}
