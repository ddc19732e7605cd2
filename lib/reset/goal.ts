/** Moves a goal across a reset, and records each step in the reset's receipt. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { partOf } from "../harness/registry.ts";
import type { GoalKeeper, SessionServer, Transfer } from "../harness/server.ts";
import { environmentOf } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { launchedUi } from "./venue.ts";

/** The server that holds the reset's session. Undefined if it is not reached through one. */
export async function serverOf(
  { origin, host_goal: receipt }: Reset,
): Promise<SessionServer | undefined> {
  return receipt?.server
    ? await (await partOf(origin.runtime, "server")).connect(receipt.server)
    : undefined;
}

/** What moves the goal of a reset that goes through a launcher. Undefined if there is no such goal. */
export async function keeperOf(store: Store, reset: Reset): Promise<GoalKeeper | undefined> {
  if (reset.host_goal?.server !== null) return undefined;
  const ui = launchedUi(store, reset);
  const place = {
    env: environmentOf(ui.row.process?.pid ?? reset.agent.pid),
    cwd: reset.origin.cwd,
  };
  return await (await partOf(reset.origin.runtime, "server")).goalKeeper(
    place,
    () => ui.row.activity?.state !== "idle",
  );
}

/** The goal's transfer, which starts from the saved receipt and saves each step back to it. */
export function transferOf(
  keeper: Pick<GoalKeeper, "transfer">,
  ledger: Ledger,
  stow: string,
): Transfer {
  const receipt = ledger.need("reset", stow).host_goal;
  if (!receipt) {
    throw refuse("reconcile_refused", "This reset has no goal receipt, so it proves no transfer.");
  }
  return keeper.transfer(
    receipt,
    (host_goal) => ledger.update("reset", stow, () => ({ host_goal })),
  );
}

/** Leaves the goal with the session that the agent has now, for a reset that is given up. */
export async function giveGoalBack(ledger: Ledger, reset: Reset): Promise<void> {
  await using keeper = await keeperOf(ledger.store, reset);
  if (!keeper) return;
  await transferOf(keeper, ledger, reset.id).giveBack(
    launchedUi(ledger.store, reset).row.sessionId ?? "",
  );
  ledger.update("reset", reset.id, () => ({ host_goal: null }));
}
