// The ordinary load: mails that are held under a schema, four rules, a limit, the breaker and the injection checks.
import { connectAs, REQUESTS } from "./connection";
import type { Load } from "./measure";
import type { Options, Server } from "./stage";

export const policyFor = (target = "http://127.0.0.1"): string => `
maxPending: 10000000
ratePerKey: 1000000
connectors:
  crm: {type: http, baseUrl: "${target}", concurrency: 64}
actions:
  email.send: {schema: {type: object, required: [to, subject, body]}}
  note.create: {connector: crm, call: POST /notes}
limits:
  - {id: mails, action: [email.send, note.create], max: 10000000, per: 1h}
rules:
  - {id: routine, action: ["*.search", note.create], effect: allow}
  - {id: deletes, action: "*.delete", effect: block}
  - {id: ops, action: "*", when: "text.matches('(?i)deployment|restart')", effect: hold}
  - {id: competitor, action: email.send, when: "payload.to.endsWith('@example.org')", effect: block}
`;

export interface Submission {
  action: string;
  run: string;
  payload: object;
}

export function mail(n: number): Submission {
  const payload = {
    to: `customer${n}@example.com`,
    subject: `Your refund for order ${n}`,
    body: "Hello,\nwe have refunded your order.\nRegards, Support",
  };
  return { action: "email.send", run: `run-${n >> 4}`, payload };
}

/** A real call gets a number, or its repeats would be duplicates, and a name that no rule allows or blocks. */
export function heldCalls({ calls }: Pick<Options, "calls">): (n: number) => Submission {
  if (!calls) return mail;
  return (n) => {
    const { action, payload } = calls[n % calls.length];
    return { action: `${action}.call`, run: `run-${n >> 4}`, payload: { ...payload, serial: n } };
  };
}

export function heldLoad({ url }: Pick<Server, "url">, key: string, body: Load["body"] = mail): Load {
  return { connect: () => connectAs(url, key), path: REQUESTS, body, expected: "pending_approval" };
}

/** Without the real calls that the rule on words would hold, since nobody is there to approve them. */
export function allowedCalls(options: Pick<Options, "calls">, action: string): (n: number) => Submission {
  const calls = options.calls?.filter(({ payload }) => !/deployment|restart/i.test(JSON.stringify(payload)));
  const held = heldCalls({ calls });
  return (n) => ({ ...held(n), action });
}
