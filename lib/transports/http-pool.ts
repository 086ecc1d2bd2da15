import type { Socket } from "node:net";
import type { Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { buildConnector, type Dispatcher, errors, Pool } from "undici";
import { MAX_BODY_BYTES } from "@/lib/model/json";
import type { Interruption, Limit } from "./channel";
import type { HttpAnswer } from "./http-answer";

const POOL_OPTIONS: Pool.Options = {
  // A call written just as the target closes an idle connection has an unknown outcome. So ours are closed first:
  // after a second, or two seconds before the time that the target announces, and after four at the latest.
  keepAliveTimeout: 1000,
  keepAliveTimeoutThreshold: 2000,
  keepAliveMaxTimeout: 4000,
  // undici writes the calls behind a failed one again, so no call ever waits behind another.
  pipelining: 1,
  // The limit of the whole call takes their place.
  headersTimeout: 0,
  bodyTimeout: 0,
};

const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);
/** Each takes memory, and an answer may name any number. */
const MAX_ENCODINGS = 3;

/** The streams that undo an answer's content encodings, in the order in which the body passes through them. */
function decompressorsFor({ headers }: HttpAnswer): Transform[] {
  const declared = headers["content-encoding"];
  if (!declared) return [];
  const names = String(declared).toLowerCase().split(",").slice(-MAX_ENCODINGS).reverse();
  return names.flatMap((name) => DECOMPRESSORS.get(name.trim())?.() ?? []);
}

export interface Silence {
  cause: Error | Interruption;
  sent: boolean;
}

/** For a caller that cannot wait for the end of an exchange. */
interface Progress {
  sending(): void;
  receiving(answer: HttpAnswer, chunk: Buffer): void;
}

/** Sends a request once. */
export function exchange(
  pool: Pool,
  request: Dispatcher.DispatchOptions,
  limit: Limit,
  progress?: Progress,
): Promise<HttpAnswer | Silence> {
  return new Promise((resolve) => {
    let writing: Dispatcher.DispatchController | undefined;
    let answer: HttpAnswer | undefined;
    let room = MAX_BODY_BYTES;
    let decompressors: Transform[] | undefined;
    const end = (cause: Error | Interruption): void => {
      resolve(answer ?? { cause, sent: writing !== undefined });
      writing?.abort(new errors.RequestAbortedError());
      for (const stream of decompressors ?? []) stream.destroy();
    };
    const receive = (chunk: Buffer): void => {
      if (!answer || room < 0) return;
      answer.chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) end(new errors.ResponseExceededMaxSizeError());
      else progress?.receiving(answer, chunk);
    };
    const finish = (): void => {
      if (answer) resolve({ ...answer, truncated: false });
    };
    // Compressed data ends by itself, and nothing bounds what the target sends after it.
    const finishDecompressed = (): void => {
      finish();
      if (!decompressors?.[0]?.writableEnded) end(new errors.ResponseExceededMaxSizeError());
    };
    const startDecompressing = (streams: Transform[]): Transform[] => {
      for (const [position, stream] of streams.entries()) {
        const next = streams[position + 1];
        stream.on("error", end);
        if (next) stream.pipe(next);
        else stream.on("data", receive).on("end", finishDecompressed);
      }
      return streams;
    };
    limit.onReached = end;
    pool.dispatch(request, {
      // undici calls this on an open connection, right before each write of the request. Refusing here keeps a call
      // from leaving after it was reported as not sent, and from leaving twice.
      onRequestStart(controller) {
        if (limit.reached || writing) return controller.abort(new errors.RequestAbortedError());
        writing = controller;
        progress?.sending();
      },
      onResponseStart(_controller, status, headers) {
        if (status >= 200) answer = { status, headers, chunks: [], truncated: true };
      },
      onResponseData(_controller, chunk) {
        if (!answer) return;
        // They start with the first byte, because an empty body may declare an encoding too.
        decompressors ??= startDecompressing(decompressorsFor(answer));
        const [first] = decompressors;
        if (!first) return receive(chunk);
        first.write(chunk);
        if (first.writableLength > 2 * MAX_BODY_BYTES) end(new errors.ResponseExceededMaxSizeError());
      },
      onResponseEnd() {
        if (decompressors?.[0]) decompressors[0].end();
        else finish();
      },
      onResponseError: (_controller, error) => end(error),
    });
  });
}

export interface Connections {
  pool: Pool;
  connect(options: buildConnector.Options, done: buildConnector.Callback): Socket;
  close(now: boolean): void;
}

export function openConnections(address: URL, timeoutMs: number): Connections {
  const dial = buildConnector({ timeout: timeoutMs, rejectUnauthorized: true });
  // undici cannot call off a connection that is still being made, which would hold up the end of the process.
  const dialing = new Set<Socket>();
  const connect = (options: buildConnector.Options, done: buildConnector.Callback): Socket => {
    const socket = dial(options, (...result) => {
      dialing.delete(socket);
      done(...result);
    }) as unknown as Socket;
    dialing.add(socket);
    return socket.once("close", () => dialing.delete(socket));
  };
  const pool = new Pool(address.origin, { ...POOL_OPTIONS, connect });
  return {
    pool,
    connect,
    close(now) {
      if (!now) return pool.close(() => {});
      pool.destroy(() => {});
      for (const socket of dialing) socket.destroy();
    },
  };
}
