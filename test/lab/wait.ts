/**
 * Resolves with the first truthy result of `check`. It is for things that announce nothing, such
 * as a tmux screen or another parent's child; `what` describes the failure.
 */
export async function eventually<T>(
  what: string | (() => unknown),
  check: () => T | Promise<T>,
  ms = Number(Deno.env.get("LAB_WAIT_MS") ?? 40_000),
) {
  const start = Date.now();
  while (true) {
    const result = await check();
    if (result) return result;
    if (Date.now() > start + ms) {
      throw new Error(`Timed out waiting for ${typeof what === "string" ? what : await what()}`);
    }
    // A check starts a process, which takes time from the harness that is waited for.
    const pause = Math.min(40 + (Date.now() - start) / 6, 400);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** A growing list whose entries can be awaited. */
export class Log<T> {
  readonly all: T[] = [];
  #changed = Promise.withResolvers<void>();
  #closed = false;

  push(entry: T) {
    this.all.push(entry);
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
  }

  close() {
    this.#closed = true;
    this.#changed.resolve();
  }

  /** The `nth` entry that matches, now or later. */
  async find(matches: (entry: T) => unknown, nth = 1): Promise<T> {
    const late = Promise.withResolvers<"late">();
    const timer = setTimeout(() => late.resolve("late"), 60_000);
    try {
      while (true) {
        const found = this.all.filter(matches)[nth - 1];
        if (found !== undefined) return found;
        if (this.#closed || await Promise.race([this.#changed.promise, late.promise])) {
          const seen = JSON.stringify(
            this.all.slice(-8),
            (key, value) => key === "body" || key === "tools" ? undefined : value,
          );
          throw new Error(`Nothing matched ${matches} in ${seen.slice(-4000)}`);
        }
      }
    } finally {
      clearTimeout(timer);
    }
  }
}
