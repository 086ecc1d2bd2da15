import { sessionToken } from "@/components/server/auth";
import { currentActor } from "@/components/server/session";
import { holdpoint, type PageUpdate } from "@/lib/server/handle";

const HEARTBEAT_MS = 5000;
const REST_MS = 200;

const HEADERS = {
  "Content-Type": "text/event-stream",
  // Compression and nginx would each hold events back to fill a buffer.
  "Cache-Control": "no-store, no-transform",
  "X-Accel-Buffering": "no",
};

/** Sends each `PageUpdate`, or else `alive`, for as long as the session holds. It carries no data. */
function openStream(session: string): ReadableStream<string> {
  const { operations, watch, stopping } = holdpoint();
  // The first event covers what happened before the stream opened.
  let pending: PageUpdate | null = "changed";
  let wake = (): void => {};
  const onUpdate = (update: PageUpdate): void => {
    if (pending !== "changed") pending = update;
    wake();
  };
  const onStop = (): void => onUpdate("changed");
  const unwatch = watch(onUpdate);
  stopping.addEventListener("abort", onStop);
  const release = (): void => {
    unwatch();
    stopping.removeEventListener("abort", onStop);
  };
  let restUntil = 0;

  return new ReadableStream({
    async pull(controller) {
      await new Promise((resolve) => setTimeout(resolve, Math.max(restUntil - performance.now(), 0)));
      if (!pending) {
        await new Promise<void>((resolve) => {
          const heartbeat = setTimeout(resolve, HEARTBEAT_MS).unref();
          wake = () => resolve(clearTimeout(heartbeat));
        });
      }
      const answer = stopping.aborted ? null : await operations.identifySession({ session });
      if (!answer?.ok || !answer.value) {
        release();
        return controller.close();
      }
      controller.enqueue(`data: ${pending ?? "alive"}\n\n`);
      pending = null;
      restUntil = performance.now() + REST_MS;
    },
    cancel: release,
  });
}

export async function GET(): Promise<Response> {
  const session = (await currentActor()) && (await sessionToken());
  if (!session) return new Response(null, { status: 401 });
  return new Response(openStream(session).pipeThrough(new TextEncoderStream()), { headers: HEADERS });
}

/** Without this, Next would answer with GET and leave a stream open that nobody reads. */
export function HEAD(): Response {
  return new Response(null, { headers: HEADERS });
}
