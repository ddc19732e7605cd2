/** Where a reset happens: in a pane alone, or through the agent's launcher. */
import type { Reset } from "../foreman/model.ts";
import { partOf, supports } from "../harness/registry.ts";
import { LaunchedUi } from "../live/launched_ui.ts";
import type { Store } from "../system/store.ts";
import { openPane } from "../terminal/open.ts";
import type { Venue } from "../terminal/terminal.ts";

export function launchedUi(store: Store, { origin }: Reset, isTyped = false): LaunchedUi {
  return new LaunchedUi(store, origin.principal ?? "", isTyped);
}

export function venueOf(store: Store, reset: Reset): Venue {
  const { pane } = reset.origin;
  return reset.via || !pane ? launchedUi(store, reset) : openPane(pane);
}

/** The command that clears the reset's harness, or a description if it has no command to type. */
export async function clearCommand({ origin: { runtime } }: Reset): Promise<string> {
  return supports(runtime, "pane")
    ? (await partOf(runtime, "pane")).clear
    : "the command for a new session";
}
