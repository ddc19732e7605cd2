/** Works out how far a reset has got, and what the operator should do next. Pure. */
import type { Binding, Reset } from "../foreman/model.ts";

/** The operator's next step, which `foreman reset-status` puts into words. */
export type Route =
  | "wait"
  | "done"
  | "reset_again"
  | "clear_then_paste"
  | "paste"
  | "reconcile"
  | "abandon"
  | "unknown";

/**
 * Whether a reset's processes still run. Each is "unknown" if the look failed, or if the process
 * cannot be seen from here.
 */
export interface Liveness {
  /** The deliverer, or before its claim the scheduler. */
  worker: boolean | "unknown";
  /** The pinned harness process. */
  agent: boolean | "unknown";
}

/**
 * Whether the old session's goal may have been interrupted or cleared, while the new session is not
 * yet proved to have it.
 */
export function goalInTransit({ host_goal: receipt, error }: Reset): boolean {
  // A goal that its user edited was left where it was, and is no longer this reset's to move.
  if (error === "source_goal_changed" || error === "source_usage_changed") return false;
  if (!receipt?.source_goal || receipt.phase === "verified") return false;
  const untouched = ["prepared", "quiescing"].includes(receipt.phase) &&
    receipt.retiring_turn === null;
  return !untouched || receipt.target_thread !== null;
}

/** Whether the old context is as it was: no clear was typed, and no goal was touched. */
export function isIntact(reset: Reset): boolean {
  return reset.stage === "waiting" && !goalInTransit(reset);
}

export function isWorking({ status }: Reset): boolean {
  return status === "scheduled" || status === "delivering";
}

/** Whether the gate would still admit the reset's continuation, if it were pasted by hand. */
export function awaitsInput(reset: Reset): boolean {
  return reset.accepted === null && !isIntact(reset) &&
    ["delivering", "failed", "interrupted"].includes(reset.status);
}

/** The status that a row gets when its worker ends without success. */
export function endedStatus(reset: Reset): "failed" | "interrupted" {
  return reset.stage === "waiting" ? "failed" : "interrupted";
}

export function routeOf(reset: Reset, binding: Binding, alive: Liveness): Route {
  const { status, accepted, host_goal: receipt, origin } = reset;
  const goalPending = accepted !== null && receipt !== null && receipt.phase !== "verified";
  if (status === "abandoned") return "done";
  if (isWorking(reset) && alive.worker === "unknown") return "unknown";
  if (isWorking(reset) && alive.worker) return goalPending ? "reconcile" : "wait";
  if ((status === "delivered" || status === "reconciled") && !goalPending) return "done";
  if (accepted === null && isIntact(reset)) return "reset_again";
  if (alive.agent === "unknown") return "unknown";
  if (!alive.agent) return "abandon";
  if (accepted !== null) return "reconcile";
  return (receipt?.target_thread ?? binding.session) === origin.session
    ? "clear_then_paste"
    : "paste";
}
