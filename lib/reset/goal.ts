/** Moves a goal across a reset, and records each step in the reset's receipt. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { partOf } from "../harness/registry.ts";
import type { SessionServer, Transfer } from "../harness/server.ts";
import { refuse } from "../system/refusal.ts";

/** The server that holds the reset's session. Undefined if its harness has none. */
export async function serverOf(
  { origin, host_goal: receipt }: Reset,
): Promise<SessionServer | undefined> {
  return receipt
    ? await (await partOf(origin.runtime, "server")).connect(receipt.server)
    : undefined;
}

/** The transfer, from the receipt as it is saved now. */
export function transferOf(server: SessionServer, ledger: Ledger, stow: string): Transfer {
  const receipt = ledger.need("reset", stow).host_goal;
  if (!receipt) {
    throw refuse("reconcile_refused", "This reset has no goal receipt, so it proves no transfer.");
  }
  return server.transfer(
    receipt,
    (host_goal) => ledger.update("reset", stow, () => ({ host_goal })),
  );
}
