/**
 * Lets an operator close a reset, by reconciling or abandoning it. Nothing here types into a pane.
 */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import type { Receipt } from "../harness/server.ts";
import { refuse } from "../system/refusal.ts";
import { keeperOf, serverOf, transferOf } from "./goal.ts";
import { assertPinned } from "./pins.ts";
import { endedStatus, isIntact, isWorking, routeOf } from "./standing.ts";
import { venueOf } from "./venue.ts";
import { hasWorker, livenessOf } from "./workers.ts";

/** The reset's record, marked as failed or uncertain if its deliverer has died. */
export function asItStands(reset: Reset): Reset {
  return isWorking(reset) && !hasWorker(reset)
    ? { ...reset, status: endedStatus(reset), error: "deliverer_lost" }
    : reset;
}

/** Saves the reset as it stands, so that the death of its deliverer is on record. */
export function finalize(ledger: Ledger, stow: string): Reset {
  return ledger.update("reset", stow, asItStands);
}

/** Gives the goal to the new thread, but only if the admission, the binding and the pane all name it. */
async function finishGoal(ledger: Ledger, reset: Reset, receipt: Receipt): Promise<void> {
  const session = reset.accepted?.session;
  if (session === undefined) {
    throw refuse(
      "reconcile_refused",
      "The hook has admitted no continuation, so no goal is restored. Follow `foreman reset-status`.",
    );
  }
  const view = await venueOf(ledger.store, reset).look();
  await assertPinned(reset, view);
  // A reset through a launcher saves its target only just before the goal is restored.
  const target = receipt.target_thread ?? (reset.via ? session : undefined);
  if ([target, ledger.binding.session, view.hint].some((named) => named !== session)) {
    throw refuse(
      "binding_changed",
      "The pane or the binding is no longer the admitted thread, so no goal is restored. Go back to that thread, or quit the harness and run `foreman reset-abandon`.",
    );
  }
  await using keeper = await keeperOf(ledger.store, reset);
  if (keeper) {
    ledger.update("reset", reset.id, () => ({ host_goal: { ...receipt, target_thread: session } }));
    return await transferOf(keeper, ledger, reset.id).restore();
  }
  await using server = await serverOf(reset);
  if (!server || !(await server.loaded()).includes(session)) {
    throw refuse(
      "binding_changed",
      "The admitted thread is no longer loaded. Resume it in its pane.",
    );
  }
  await transferOf(server, ledger, reset.id).restore();
}

/**
 * Records the outcome that the operator reports, and finishes a goal's transfer that is pending.
 * `replayed` means that this had already been done.
 */
export async function reconcile(
  ledger: Ledger,
  stow: string,
  outcome: "delivered" | "failed",
): Promise<{ reset: Reset; replayed: boolean }> {
  ledger.need("reset", stow);
  using _lock = await ledger.lock();
  const before = ledger.need("reset", stow);
  const reset = finalize(ledger, stow);
  const { status, accepted, host_goal: receipt } = reset;
  const refusal = (why: string): Error =>
    refuse("reconcile_refused", `${why} See \`foreman reset-status --stow ${stow}\`.`);
  if (status === "abandoned") throw refusal("This reset was abandoned.");
  if (isWorking(reset) && (outcome === "failed" || !accepted)) {
    throw refusal("The deliverer is still at work, or cannot be seen from here.");
  }
  if (outcome === "failed") {
    if (accepted || status === "reconciled") {
      throw refusal("The continuation was admitted, so it did not fail.");
    }
    return {
      reset: ledger.put("reset", { ...reset, status: "failed" }),
      replayed: before.status === "failed",
    };
  }
  if (!accepted && isIntact(reset)) {
    throw refusal("Nothing was cleared or sent, so nothing was delivered.");
  }
  // Without a goal to move, an operator's word is enough.
  const pending = receipt !== null && receipt.phase !== "verified" &&
    (accepted !== null || receipt.source_goal !== null);
  if (pending) await finishGoal(ledger, reset, receipt);
  // A deliverer that is still running records its own result, so its status is left alone.
  const final = ledger.update(
    "reset",
    stow,
    (now) =>
      now.status === "failed" || now.status === "interrupted" ? { status: "reconciled" } : {},
  );
  return { reset: final, replayed: !pending && final.status === before.status };
}

/**
 * Closes a reset whose harness is proved gone. `declaredGone` is the operator's word for processes
 * that cannot be seen from here. A goal in transit stays in the receipt.
 */
export async function abandon(
  ledger: Ledger,
  stow: string,
  declaredGone: boolean,
): Promise<{ reset: Reset; replayed: boolean }> {
  ledger.need("reset", stow);
  using _lock = await ledger.lock();
  const reset = finalize(ledger, stow);
  const alive = await livenessOf(reset);
  if (routeOf(reset, ledger.binding, alive) === "done") return { reset, replayed: true };
  if (alive.worker === true || alive.agent === true) {
    const pid = alive.worker === true ? (reset.process ?? reset.scheduler).pid : reset.agent.pid;
    throw refuse(
      "process_still_alive",
      `Process ${pid} still runs, so this reset can go on. Follow \`foreman reset-status --stow ${stow}\`, or end that process first.`,
    );
  }
  if ((alive.worker === "unknown" || alive.agent === "unknown") && !declaredGone) {
    throw refuse(
      "process_still_alive",
      "This reset's processes cannot be seen from here, and may still run. Run this where the foreman ran, outside any sandbox. If they ended with their container, add --gone.",
    );
  }
  return { reset: ledger.put("reset", { ...reset, status: "abandoned" }), replayed: false };
}
