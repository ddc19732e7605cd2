/** Wakes a loop when a file changes, for a loop whose files of interest change as it goes. */
import { onChange, orTimeout } from "./wait.ts";

export class Alarm {
  #watchers = new Map<string, Disposable>();
  #woken = Promise.withResolvers<void>();
  #signal: AbortSignal;
  #isOver = false;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#woken.resolve());
  }

  /**
   * Waits for a change in one of these files or folders since the last call, or for `ms`. A path
   * that cannot be watched yet is tried again next time. Returns false once the signal has aborted
   * and the loop has had one last round.
   */
  async next(paths: readonly string[], ms: number): Promise<boolean> {
    if (this.#isOver) return false;
    for (const [path, watcher] of this.#watchers) {
      if (!paths.includes(path) && this.#watchers.delete(path)) watcher[Symbol.dispose]();
    }
    for (const path of paths) {
      const watcher = !this.#watchers.has(path) && onChange(path, () => this.#woken.resolve());
      if (!watcher) continue;
      this.#watchers.set(path, watcher);
      // It may have changed between the loop's look and this watch.
      this.#woken.resolve();
    }
    if (!this.#signal.aborted) await orTimeout(this.#woken.promise, ms);
    this.#woken = Promise.withResolvers();
    this.#isOver = this.#signal.aborted;
    return true;
  }

  /** Ends the current wait, or else the next one. */
  ring(): void {
    this.#woken.resolve();
  }

  [Symbol.dispose](): void {
    for (const watcher of this.#watchers.values()) watcher[Symbol.dispose]();
  }
}
