/** Bounds how much work goes on at once. Callers wait in a queue each, and the queues are served round-robin. */
export class FairSemaphore {
  #free: number;
  readonly #queues = new Map<string, Set<() => void>>();

  constructor(permits: number) {
    this.#free = permits;
  }

  /** Resolves to false if no permit came within the time. After true, call `release` once. */
  async acquire(caller: string, timeoutMs: number): Promise<boolean> {
    if (this.#free > 0) {
      this.#free--;
      return true;
    }
    const queue = this.#queues.get(caller) ?? new Set();
    this.#queues.set(caller, queue);
    return new Promise((resolve) => {
      const settle = (granted: boolean): void => {
        clearTimeout(timer);
        queue.delete(grant);
        if (queue.size === 0) this.#queues.delete(caller);
        resolve(granted);
      };
      const grant = (): void => settle(true);
      const timer = setTimeout(settle, timeoutMs, false);
      queue.add(grant);
    });
  }

  release(): void {
    const [next] = this.#queues;
    if (!next) {
      this.#free++;
      return;
    }
    const [caller, queue] = next;
    const [grant] = queue;
    // A map keeps the order of insertion, so this caller now comes last.
    this.#queues.delete(caller);
    this.#queues.set(caller, queue);
    grant?.();
  }
}
