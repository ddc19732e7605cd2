/** How a reset's clear and continuation reach the agent. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { partOf, supports } from "../harness/registry.ts";
import type { SessionServer } from "../harness/server.ts";
import { GuardedInput, type Typee } from "../live/input.ts";
import { KeylessInput } from "../live/keyless_input.ts";
import type { PaneView } from "../terminal/terminal.ts";
import { assertPinned } from "./pins.ts";
import { launchedUi, venueOf } from "./venue.ts";

/**
 * The input for a reset's clear and continuation. Each look checks that the pinned process remains.
 */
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
  // A reset at the mark yields to the person only before the clear. After it, nothing may hold up
  // the continuation.
  return new KeylessInput(watched, ui, {
    keys,
    yields: () => reset.at_mark === true && now().stage === "waiting",
  });
}
