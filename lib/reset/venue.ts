/** Where a reset happens: in a pane alone, or through the agent's launcher. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { partOf, supports } from "../harness/registry.ts";
import type { SessionServer } from "../harness/server.ts";
import { GuardedInput, type Typee } from "../live/input.ts";
import { KeylessInput } from "../live/keyless_input.ts";
import { LaunchedUi } from "../live/launched_ui.ts";
import type { Store } from "../system/store.ts";
import { openPane } from "../terminal/open.ts";
import type { PaneView, Venue } from "../terminal/terminal.ts";
import { assertPinned } from "./pins.ts";

export function launchedUi(store: Store, { origin }: Reset, isTyped = false): LaunchedUi {
  return new LaunchedUi(store, origin.principal ?? "", isTyped);
}

export function venueOf(store: Store, reset: Reset): Venue {
  const { pane } = reset.origin;
  return reset.via || !pane ? launchedUi(store, reset) : openPane(pane);
}

/** The command that clears its harness, where a person could type one. */
export async function clearCommand({ origin: { runtime } }: Reset): Promise<string> {
  return supports(runtime, "pane")
    ? (await partOf(runtime, "pane")).clear
    : "the command for a new session";
}

/** The guarded way in, which proves at each look that the pinned process is still there. */
export async function inputOf(
  ledger: Ledger,
  stow: string,
  server: SessionServer | undefined,
): Promise<GuardedInput> {
  const { store } = ledger;
  const now = (): Reset => ledger.need("reset", stow);
  const reset = now();
  const { runtime, home, session: id, pane } = reset.origin;
  const driver = supports(runtime, "pane") ? await partOf(runtime, "pane") : undefined;
  const shared = {
    session: { home, pid: reset.agent.pid, id },
    verify: (view: PaneView) => assertPinned(now(), view),
  };
  if (!reset.via) {
    return new GuardedInput({ ...shared, terminal: venueOf(store, reset), driver, server });
  }

  const ui = launchedUi(store, reset);
  const watched: Typee = {
    ...shared,
    terminal: ui,
    watch: store.bell,
    activity: () => ui.row.activity?.state ?? "unknown",
  };
  const keys = driver && pane
    ? new GuardedInput({ ...watched, terminal: launchedUi(store, reset, true), driver })
    : undefined;
  if (keys && !(await partOf(runtime, "inbox")).isKeyless) return keys;
  // Once the context is gone, nothing may hold up its continuation.
  return new KeylessInput(watched, ui, {
    keys,
    yields: () => reset.at_mark === true && now().stage === "waiting",
  });
}
