/** Tells when an agent that was started elsewhere is ready, by its harness's own word. */
import { instanceByProcess } from "../agent/lookup.ts";
import type { Instance } from "../agent/model.ts";
import { isAlive } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import type { PaneAddress } from "../terminal/terminal.ts";
import { paneText } from "../terminal/tmux_queries.ts";

/**
 * `dialog`: a dialog needs a person before the harness reports anything. `silent`: the harness
 * runs, but has not reported in time.
 */
export type Readiness = "ready" | "dialog" | "silent" | "ended";

/** A list with a cursor in it, or the hint below one. */
const DIALOG = /^\W*[❯›>→] \d\. |\benter (to )?(confirm|continue|select)\b/im;
/**
 * How often the screen is checked for a dialog. The first check waits too, so as not to slow a
 * quick start.
 */
const LOOK_MS = 500;

export async function readiness(
  store: Store,
  { processId }: Instance,
  pane: () => PaneAddress | null | undefined,
  within: number,
): Promise<Readiness> {
  let lookedAt = performance.now();
  return await store.until(async (): Promise<Readiness | false> => {
    const row = instanceByProcess(store, processId);
    if (!row) return "ended";
    if (row.isReady || row.activity?.state === "idle") return "ready";
    if (performance.now() - lookedAt < LOOK_MS) return false;
    lookedAt = performance.now();
    if (!isAlive(row.launcher) && !isAlive(row.process)) return "ended";
    const shown = pane();
    if (shown?.terminal !== "tmux") return false;
    return DIALOG.test(await paneText(shown)) ? "dialog" : false;
  }, { within }) ?? "silent";
}
