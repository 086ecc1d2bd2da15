import { connect } from "node:net";

/** One HTTP request as text. `length` announces another size than the body has. */
export function message(method, path, { secret = "", body = "", length = undefined, headers = {} } = {}) {
  const lines = Object.entries({
    host: "127.0.0.1",
    ...(secret && { authorization: `Bearer ${secret}` }),
    ...(method !== "GET" && {
      "content-type": "application/json",
      "content-length": length ?? Buffer.byteLength(body),
    }),
    ...headers,
  }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${method} ${path} HTTP/1.1\r\n${lines.join("")}\r\n${body}`;
}

/** A bare connection to a server on this machine. `heard` gets each answer's status; without it, nothing is read. */
export function dial(url, heard = undefined) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  if (!heard) return socket.pause();
  return socket.setEncoding("latin1").on("data", (text: string) => {
    for (const [, status] of text.matchAll(/HTTP\/1\.1 (\d{3}) /g)) heard(Number(status), text);
  });
}
