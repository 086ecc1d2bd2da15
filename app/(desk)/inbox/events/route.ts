import { sessionToken } from "@/components/server/auth";
import { currentActor } from "@/components/server/session";
import { holdpoint } from "@/lib/server/handle";

const HEARTBEAT_MS = 5000;
const REST_MS = 200;

const HEADERS = {
  "Content-Type": "text/event-stream",
  // Compression and nginx would each hold events back to fill a buffer.
  "Cache-Control": "no-store, no-transform",
  "X-Accel-Buffering": "no",
};

/** Says `changed` after any change, or else `alive`, for as long as the session holds. It carries no data. */
function openStream(session: string): ReadableStream<string> {
  const { operations, watch, stopping } = holdpoint();
  // The first event covers what happened before the stream opened.
  let changed = true;
  let wake = (): void => {};
  const onChange = (): void => {
    changed = true;
    wake();
  };
  const unwatch = watch(onChange);
  stopping.addEventListener("abort", onChange);
  const release = (): void => {
    unwatch();
    stopping.removeEventListener("abort", onChange);
  };
  let restUntil = 0;

  return new ReadableStream({
    async pull(controller) {
      await new Promise((resolve) => setTimeout(resolve, Math.max(restUntil - Date.now(), 0)));
      if (!changed) {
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
      controller.enqueue(`data: ${changed ? "changed" : "alive"}\n\n`);
      changed = false;
      restUntil = Date.now() + REST_MS;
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
