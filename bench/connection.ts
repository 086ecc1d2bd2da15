import { connect, type Socket } from "node:net";

export interface Reply {
  status: number;
  /** Head and body, byte for byte. */
  raw: string;
}

/** One kept-alive HTTP connection that does as little as it can, because it shares the cores with what it measures. */
export class Connection {
  readonly #socket: Socket;
  readonly #headers: string;
  #raw = "";
  /** Of the whole reply; NaN if it comes in chunks, and 0 until its head has arrived. */
  #length = 0;
  #tail = "";
  #waiting: { resolve(reply: Reply): void; reject(error: Error): void } | undefined;

  constructor(url: string, headers: Record<string, string>) {
    const { hostname, port, host } = new URL(url);
    this.#headers = Object.entries({ host, "content-type": "application/json", ...headers })
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join("");
    this.#socket = connect({ host: hostname, port: Number(port), noDelay: true }).setEncoding("latin1");
    this.#socket.on("data", (chunk: string) => this.#read(chunk));
    this.#socket.on("error", (error) => this.#waiting?.reject(error));
    this.#socket.on("close", () => this.#waiting?.reject(new Error("The server closed the connection.")));
  }

  #read(chunk: string): void {
    this.#raw += chunk;
    if (this.#length === 0) {
      const end = this.#raw.indexOf("\r\n\r\n");
      if (end < 0) return;
      this.#length = end + 4 + Number(/content-length: (\d+)/i.exec(this.#raw.slice(0, end))?.[1]);
    }
    if (Number.isNaN(this.#length)) {
      this.#tail = (this.#tail + chunk.slice(-7)).slice(-7);
      if (this.#tail !== "\r\n0\r\n\r\n") return;
    } else if (this.#raw.length < this.#length) return;
    const raw = this.#raw;
    [this.#raw, this.#tail, this.#length] = ["", "", 0];
    this.#waiting?.resolve({ status: Number(raw.slice(9, 12)), raw });
  }

  /** Fails unless the reply is a success that holds `expected`. */
  async send(method: string, path: string, body: object | string = "", expected = ""): Promise<Reply> {
    if (this.#socket.destroyed) throw new Error("The connection is closed.");
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const reply = await new Promise<Reply>((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.#socket.write(
        `${method} ${path} HTTP/1.1\r\n${this.#headers}content-length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
      );
    });
    if (reply.status < 300 && reply.raw.includes(expected)) return reply;
    throw new Error(`Unexpected answer to ${method} ${path}: ${reply.raw.slice(0, 1200)}`);
  }

  get(path: string, expected = ""): Promise<Reply> {
    return this.send("GET", path, "", expected);
  }

  post(path: string, body: object | string, expected = ""): Promise<Reply> {
    return this.send("POST", path, body, expected);
  }

  close(): void {
    this.#socket.destroy();
  }
}

export const REQUESTS = "/api/v1/requests";

export function connectAs(url: string, secret: string): Connection {
  return new Connection(url, { authorization: `Bearer ${secret}` });
}

/** The id and digest of the request in a reply, without parsing its payload. */
export function requestIn({ raw }: Reply): { id: string; digest: string } {
  return { id: /"id":"([^"]+)"/.exec(raw)[1], digest: /"digest":"([^"]+)"/.exec(raw)[1] };
}

export function decide(reviewer: Connection, held: Reply, decision = "approve"): Promise<Reply> {
  const { id, digest } = requestIn(held);
  return reviewer.post(`${REQUESTS}/${id}/decision`, { decision, digest });
}
