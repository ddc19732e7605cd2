/** The launcher in a new tmux window, which takes over a reservation from the hcom that opened it. */
import { runFolder } from "../agent/folders.ts";
import { advance } from "../agent/lifecycle.ts";
import { Foreground } from "../launch/foreground.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { newId } from "../system/ids.ts";
import { withoutMarks } from "../system/owned.ts";
import { ownIdentity } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { takeHandover } from "./handover.ts";
import { supervise } from "./supervise.ts";

/**
 * The variables that describe the terminal. They come from the new window, not from the first hcom.
 */
const TERMINAL = [
  "TERM",
  "TERM_PROGRAM",
  "TERM_PROGRAM_VERSION",
  "TMUX",
  "TMUX_PANE",
  "HERDR_ENV",
  "HERDR_PANE_ID",
];

/**
 * Runs the launch that was handed over, and returns its exit code. `tell` gets any error, to show
 * it before the window closes.
 */
export async function attend(
  store: Store,
  processId: string,
  env: Env,
  tell: (error: unknown) => void,
): Promise<number> {
  const { instance, launch, facts, giverGone } = await takeHandover(runFolder(store, processId));
  const terminal = Object.fromEntries(TERMINAL.map((name) => [name, env[name] ?? ""]));
  const invocation = {
    ...launch.invocation,
    env: withoutMarks(withChanges(launch.invocation.env, terminal)),
  };
  try {
    using foreground = new Foreground();
    const taken = { token: newId(), launcher: ownIdentity() };
    advance(store, instance, taken);
    const { code } = await supervise(
      store,
      { ...instance, ...taken },
      { ...launch, invocation },
      foreground,
      facts,
    );
    return code ?? 1;
  } catch (error) {
    tell(error);
    return 1;
  } finally {
    await giverGone();
  }
}
