/** Handles these signals until disposed. A handled signal, unlike an ignored one, resets on exec. */
export function onSignals(
  names: readonly Deno.Signal[],
  handle: (name: Deno.Signal) => void,
): Disposable {
  const listeners = names.map((name) => [name, (): void => handle(name)] as const);
  for (const [name, listener] of listeners) Deno.addSignalListener(name, listener);
  return {
    [Symbol.dispose](): void {
      for (const [name, listener] of listeners) Deno.removeSignalListener(name, listener);
    },
  };
}

/** The signals that ask a command to stop. */
export const STOP_SIGNALS: readonly Deno.Signal[] = ["SIGINT", "SIGTERM", "SIGHUP"];
