/** Work that goes on in the background. Its faults are reported, and a shutdown can wait for it. */
export class Tasks {
  readonly #running = new Set<Promise<unknown>>();
  readonly #report: (error: unknown) => void;

  constructor(report: (error: unknown) => void) {
    this.#report = report;
  }

  add(work: Promise<unknown>): void {
    const task = work.catch(this.#report).finally(() => this.#running.delete(task));
    this.#running.add(task);
  }

  /** Also waits for what is added meanwhile. */
  async ended(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
