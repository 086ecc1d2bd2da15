import type { Review } from "@/lib/model/types/request";
import { coalesce, fetchLatest } from "./fetch-latest";

export interface Loaded {
  review: Review | null;
  /** Why the latest attempt to read it failed. */
  fault: string | null;
  /** The call is no longer the one in `review`; `reload` shows the new one. */
  outdated?: boolean;
}

const NOTHING: Loaded = { review: null, fault: null };

/** One request as the page knows it. */
export class LiveReview {
  private loaded: Loaded;
  private tag: string | null = null;
  private takeNewCall = false;
  private readonly listeners = new Set<() => void>();
  /** While a decision is on its way, its own echo must not pass for somebody else's. */
  frozen = false;

  constructor(
    readonly id: string,
    review: Review | null = null,
  ) {
    this.loaded = review ? { review, fault: null } : NOTHING;
  }

  readonly current = (): Loaded => this.loaded;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** Never swaps the call of a waiting request: a click that is under way would approve what nobody has read. */
  readonly refresh = coalesce(async () => {
    const takeNewCall = this.takeNewCall;
    this.takeNewCall = false;
    const fetched = await fetchLatest<Review>(`/inbox/review/${encodeURIComponent(this.id)}`, this.tag);
    const { review, fault, outdated } = this.loaded;
    if (this.frozen) return;
    if (fetched.kind === "failed") return this.publish({ review, fault: fetched.detail, outdated });
    if (fetched.kind === "new" && (takeNewCall || !swapsCall(review, fetched.value))) {
      this.tag = fetched.tag;
      this.publish({ review: fetched.value, fault: null });
    } else if (fetched.kind === "new" && !outdated) this.publish({ review, fault: null, outdated: true });
    else if (fault) this.publish({ review, fault: null, outdated });
  });

  /** Like `refresh`, for a caller who tells the person that the call has changed. */
  reload(): Promise<void> {
    this.takeNewCall = true;
    return this.refresh();
  }

  private publish(loaded: Loaded): void {
    this.loaded = loaded;
    for (const listener of this.listeners) listener();
  }
}

function swapsCall(shown: Review | null, next: Review): boolean {
  const waits = shown?.request.status === "pending_approval" && next.request.status === "pending_approval";
  return waits && (shown.request.digest !== next.request.digest || shown.request.attempts !== next.request.attempts);
}
