/** Waiting, always with a bound. */

export interface WaitOptions {
  /** Give up after this many milliseconds. */
  within: number;
  /** Look again at least this often, for what sends no event, such as another parent's child. */
  every: number;
  /** Look again as soon as this file, or anything in this folder, changes. */
  watch?: string;
  signal?: AbortSignal;
}

/** The first result of `check` that is neither undefined nor false; undefined if none comes. */
export async function until<T>(
  check: () => T | false | undefined | Promise<T | false | undefined>,
  { within, every, watch, signal }: WaitOptions,
): Promise<T | undefined> {
  const start = performance.now();
  let woken = Promise.withResolvers<void>();
  const wake = (): void => woken.resolve();
  using _watcher = watch === undefined ? undefined : onChange(watch, wake);
  signal?.addEventListener("abort", wake);
  try {
    while (!signal?.aborted) {
      woken = Promise.withResolvers();
      const result = await check();
      if (result !== undefined && result !== false) return result;
      const left = start + within - performance.now();
      if (left <= 0) break;
      // What comes soon is seen soon: with nothing to watch, the first looks are close together.
      const pause = watch === undefined
        ? Math.min(every, 2 + (performance.now() - start) / 16)
        : every;
      await orTimeout(woken.promise, Math.min(pause, left));
    }
    return undefined;
  } finally {
    signal?.removeEventListener("abort", wake);
  }
}

/** Undefined if the path cannot be watched. */
export function onChange(path: string, wake: () => void): Deno.FsWatcher | undefined {
  try {
    const watcher = Deno.watchFs(path, { recursive: false });
    (async (): Promise<void> => {
      for await (const event of watcher) if (event.kind !== "access") wake();
    })().catch(wake);
    return watcher;
  } catch {
    // The system caps its watchers; the periodic look still finds the change.
    return undefined;
  }
}

/** The value of `promise`, or undefined if it takes longer than `milliseconds`. */
export async function orTimeout<T>(
  promise: Promise<T>,
  milliseconds: number,
): Promise<T | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), milliseconds);
  try {
    return await Promise.race([promise, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}
